// What becomes of devices that are still open when the process exits or the library is unloaded.
// Adopted ones are left alone, as their owner may have destroyed them.
#include "runtime/process.h"
#include "runtime/ring.h"

// A driver's threads must be idle before exit() destroys its globals. The device stays open for
// other threads and for later exit handlers, which may still read their results.
static void finish_work(struct device *device)
{
    if (device_lock(device) == VKE_OK)
        device_unlock(device, ring_wait(parts_of(device)->ring, ALL_WORK, false));
}

static void finish_all_work(void)
{
    device_for_each_listed(finish_work);
}

EARLY_CONSTRUCTOR static void watch_exit(void)
{
    process_on_exit(finish_all_work);
}

DEVICES_DESTRUCTOR static void close_devices(void)
{
    if (process_is_unloading())
        device_for_each_listed(device_close);
}
