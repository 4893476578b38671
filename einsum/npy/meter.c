#include "einsum/npy/meter.h"

#include "runtime/numbers.h"

// About a tenth of a second of a slow disk, or of inflating.
#define BYTES_BETWEEN_REPORTS (16 * MIB)

vke_status meter_advance(struct meter *meter, vke_device *device, int64_t bytes)
{
    meter->done += bytes;
    if (meter->done - meter->reported < BYTES_BETWEEN_REPORTS)
        return VKE_OK;
    meter->reported = meter->done;
    struct progress progress = device_progress(device);
    if (progress.function &&
        !progress.function(progress.context, (double)meter->done / (double)meter->total))
        return fail(VKE_ERROR_CANCELLED, "it was cancelled");
    return VKE_OK;
}
