#include "einsum/device.h"

#include "einsum/tuning/file.h"
#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <stdlib.h>
#include <string.h>

#define CACHED_PROGRAM_BYTES (32 * MIB)

struct vke_device_list {
    vke_device_info *devices;
    int count;
};

vke_status vke_device_list_create(vke_device_list **list)
{
    REQUIRE(list);
    if (!(*list = calloc(1, sizeof **list)))
        return fail_host_memory();
    vke_status status = device_list(&(*list)->devices, &(*list)->count);
    if (status != VKE_OK) {
        free(*list);
        *list = NULL;
    }
    return status;
}

int vke_device_list_count(const vke_device_list *list)
{
    return list ? list->count : 0;
}

const vke_device_info *vke_device_list_get(const vke_device_list *list, int index)
{
    return list && index >= 0 && index < list->count ? &list->devices[index] : NULL;
}

void vke_device_list_release(vke_device_list *list)
{
    if (list)
        free(list->devices);
    free(list);
}

static void destroy_device(struct shared *object)
{
    vke_device *device = (vke_device *)object;
    // Submitted work holds references to its pipelines, so these are not destroyed while in use.
    cache_destroy(&device->programs);
    device_close(device->runtime);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

vke_status device_around(struct device *runtime, vke_device **made)
{
    vke_device *device = calloc(1, sizeof *device);
    if (!device) {
        device_close(runtime);
        return fail_host_memory();
    }
    device->runtime = runtime;
    shared_initialise(&device->shared, destroy_device);
    cache_initialise(&device->programs, CACHED_PROGRAM_BYTES);
    pthread_mutex_init(&device->lock, NULL);
    tuning_load(device->runtime, &device->tuning);
    device->kernel_options.tuning = &device->tuning;
    *made = device;
    return VKE_OK;
}

vke_status device_open_with(const char *selector, const struct device_options *options,
                            vke_device **opened)
{
    *opened = NULL;
    const char *from_environment = getenv("VKE_DEVICE");
    bool is_from_environment = !selector && from_environment && *from_environment;
    struct device *runtime = NULL;
    vke_status status =
        device_open(is_from_environment ? from_environment : selector, options, &runtime);
    if (status == VKE_ERROR_NO_DEVICE && is_from_environment)
        return fail(status, "$VKE_DEVICE is set, but %s", error_message());
    TRY(status);
    return device_around(runtime, opened);
}

vke_status vke_device_open(const char *selector, vke_device **device)
{
    REQUIRE(device);
    return device_open_with(selector, NULL, device);
}

vke_status vke_device_wait(vke_device *device)
{
    REQUIRE(device);
    return queue_wait(device->runtime);
}

void vke_device_release(vke_device *device)
{
    shared_release((struct shared *)device);
}

const vke_device_info *vke_device_get_info(const vke_device *device)
{
    return device ? device_info(device->runtime) : NULL;
}

vke_status vke_device_get_statistics(vke_device *device, vke_device_statistics *statistics)
{
    REQUIRE(device);
    REQUIRE(statistics);
    TRY(device_check_process(device->runtime));
    if (statistics->struct_size < sizeof statistics->struct_size)
        return fail(VKE_ERROR_ARGUMENT, "set `struct_size` to sizeof(vke_device_statistics)");
    vke_device_statistics all = device_statistics(device->runtime);
    all.struct_size = statistics->struct_size;
    memset(statistics, 0, all.struct_size);
    memcpy(statistics, &all, all.struct_size < sizeof all ? all.struct_size : sizeof all);
    return VKE_OK;
}

vke_status vke_device_trim(vke_device *device)
{
    REQUIRE(device);
    return device_trim(device->runtime);
}

vke_status vke_device_set_progress(vke_device *device, vke_progress_function progress,
                                   void *context)
{
    REQUIRE(device);
    TRY(device_check_process(device->runtime));
    pthread_mutex_lock(&device->lock);
    device->progress = (struct progress){progress, context};
    pthread_mutex_unlock(&device->lock);
    return VKE_OK;
}

vke_status vke_device_set_log(vke_device *device, uint32_t topics, vke_log_function log,
                              void *context)
{
    REQUIRE(device);
    TRY(device_check_process(device->runtime));
    log_set(device->runtime, topics, log, context);
    return VKE_OK;
}

struct progress device_progress(vke_device *device)
{
    if (device_check_process(device->runtime) != VKE_OK)
        return (struct progress){0};
    pthread_mutex_lock(&device->lock);
    struct progress progress = device->progress;
    pthread_mutex_unlock(&device->lock);
    return progress;
}

vke_status device_check_dtype(const vke_device *device, vke_dtype dtype)
{
    if (!dtype_is_valid(dtype))
        return fail(VKE_ERROR_DTYPE, "%d is not a dtype", (int)dtype);
    const vke_device_info *info = device_info(device->runtime);
    if (!(info->dtypes >> dtype & 1))
        return fail(VKE_ERROR_UNSUPPORTED,
                    "device %s (%s) cannot compute with %s: use %s, or another device",
                    info->selector, info->name, dtype_facts[dtype].name,
                    dtype == VKE_I64    ? "i32"
                    : dtype == VKE_C128 ? "c64"
                                        : "f32");
    return VKE_OK;
}
