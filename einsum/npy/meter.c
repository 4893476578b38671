#include "einsum/npy/meter.h"

#include "runtime/clock.h"
#include "runtime/numbers.h"

// A report is due after either. Deflating can be a hundred times slower than reading.
#define BYTES_BETWEEN_REPORTS (16 * MIB)
#define SECONDS_BETWEEN_REPORTS 0.1

vke_status meter_advance(struct meter *meter, vke_device *device, int64_t bytes)
{
    double now = seconds_now();
    if (meter->done == 0)
        meter->reported_at = now;
    meter->done += bytes;
    if (meter->done - meter->reported < BYTES_BETWEEN_REPORTS &&
        now - meter->reported_at < SECONDS_BETWEEN_REPORTS)
        return VKE_OK;
    meter->reported = meter->done;
    meter->reported_at = now;
    struct progress progress = device_progress(device);
    if (progress.function &&
        !progress.function(progress.context, (double)meter->done / (double)meter->total))
        return fail(VKE_ERROR_CANCELLED, "it was cancelled");
    return VKE_OK;
}
