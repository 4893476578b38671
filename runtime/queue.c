#include "runtime/process.h"
#include "runtime/ring.h"

// A batch that holds this share of a full submit starts at once instead of waiting for more.
enum { EAGER_SHARE = 100 };

// The device on which this thread times its dispatches, if any.
static _Thread_local const struct device *timed_device;
static _Thread_local struct timing timing;

static vke_status add_dispatch(struct device *device, const struct dispatch *dispatch)
{
    struct batch *batch = NULL;
    TRY(ring_open_batch(parts_of(device)->ring, dispatch->cost, 0, true, &batch));
    if (device_capabilities(device)->compiles_when_run && !pipeline_was_queued(dispatch->pipeline))
        TRY(process_check_not_exiting());
    TRY(batch_add_dispatch(batch, dispatch, timed_device == device ? timing : (struct timing){0}));
    // Work on a condition is queued in place of a wait, so it spares the submits, of which too many
    // would bring one about. If this fails the work stays queued, and whoever next needs it
    // submitted hears why.
    if (!dispatch->condition &&
        batch_cost(batch) * EAGER_SHARE >= device_capabilities(device)->max_submit_cost)
        (void)ring_submit(parts_of(device)->ring);
    return VKE_OK;
}

vke_status queue_dispatch(struct device *device, const struct dispatch *dispatch)
{
    TRY(device_lock(device));
    return device_unlock(device, add_dispatch(device, dispatch));
}

vke_status queue_meet(struct device *device, struct timeline_point point, bool is_wait)
{
    TRY(device_lock(device));
    return device_unlock(device, ring_meet(parts_of(device)->ring, point, is_wait));
}

vke_status queue_wait(struct device *device)
{
    TRY(device_lock(device));
    return device_unlock(device, ring_wait(parts_of(device)->ring, ALL_WORK, true));
}

vke_status queue_start_timing(struct device *device, double *nanoseconds)
{
    if (parts_of(device)->physical.timestamp_bits == 0)
        return fail(VKE_ERROR_UNSUPPORTED, "device %s (%s) has no timestamps to time work with",
                    device_info(device)->selector, device_info(device)->name);
    timed_device = device;
    timing = (struct timing){nanoseconds, &timing};
    return VKE_OK;
}

vke_status queue_stop_timing(struct device *device)
{
    timed_device = NULL;
    TRY(device_lock(device));
    vke_status status = ring_wait(parts_of(device)->ring, ALL_WORK, true);
    ring_forget_timings(parts_of(device)->ring, &timing);
    return device_unlock(device, status);
}
