// What all parts of a device share.
#include "runtime/parts.h"
#include "runtime/process.h"

#include <stdlib.h>
#include <utlist.h>

enum { CACHED_PIPELINES = 256 };

struct device {
    struct parts parts;
    struct cache pipelines;
    unsigned forks; // when it was opened
    atomic_bool is_lost;
    pthread_mutex_t lock;
    vke_device_statistics statistics;
    struct device *prev, *next; // in the list; named as utlist requires
};

// Recursive, as what is done for each listed device may take it off the list.
static pthread_mutex_t list_lock;
static struct device *listed, *inherited;

static void initialise_lock(pthread_mutex_t *lock, int type)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static void lock_list(void)
{
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&list_lock);
}

// A parent's devices are never freed, so they are kept where a leak checker finds them.
static void start_list(void)
{
    initialise_lock(&list_lock, PTHREAD_MUTEX_RECURSIVE);
    DL_CONCAT(inherited, listed);
    listed = NULL;
}

EARLY_CONSTRUCTOR static void watch_forks(void)
{
    start_list();
    (void)pthread_atfork(lock_list, unlock_list, start_list);
}

void device_add_to_list(struct device *device)
{
    lock_list();
    DL_APPEND(listed, device);
    unlock_list();
}

void device_remove_from_list(struct device *device)
{
    lock_list();
    DL_DELETE(listed, device);
    unlock_list();
}

void device_for_each_listed(void (*function)(struct device *device))
{
    struct device *device = NULL, *following = NULL;
    lock_list();
    DL_FOREACH_SAFE(listed, device, following)
        function(device);
    unlock_list();
}

struct device *device_allocate(const struct parts *given, struct parts **parts)
{
    struct device *device = malloc(sizeof *device);
    if (device) {
        *device = (struct device){*given, .forks = process_forks()};
        initialise_lock(&device->lock, PTHREAD_MUTEX_ERRORCHECK);
        cache_initialise(&device->pipelines, CACHED_PIPELINES);
        device->pipelines.keeps_what_is_held = true;
        device->parts.pipelines = &device->pipelines;
        *parts = &device->parts;
    }
    return device;
}

void device_free(struct device *device)
{
    cache_destroy(&device->pipelines);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const struct parts *parts_of(const struct device *device)
{
    return &device->parts;
}

VkDevice device_handle(const struct device *device)
{
    return device->parts.handle;
}

const vke_device_info *device_info(const struct device *device)
{
    return &device->parts.physical.info;
}

const struct capabilities *device_capabilities(const struct device *device)
{
    return &device->parts.physical.capabilities;
}

vke_status device_check_process(const struct device *device)
{
    if (device->forks != process_forks())
        return fail(VKE_ERROR_DEVICE,
                    "the device was opened before a fork, and only the parent process can use it "
                    "and its tensors: open another in the child");
    return VKE_OK;
}

bool device_is_abandoned(const struct device *device)
{
    return device->forks != process_forks() || (process_is_exiting() && !device->parts.is_adopted);
}

vke_status device_lock(struct device *device)
{
    TRY(device_check_process(device));
    // Such as from a signal handler that exits.
    if (pthread_mutex_lock(&device->lock) != 0)
        return fail(VKE_ERROR_ARGUMENT, "the device was used from within a call on it");
    return VKE_OK;
}

vke_status device_unlock(struct device *device, vke_status status)
{
    pthread_mutex_unlock(&device->lock);
    return status;
}

vke_device_statistics *device_counts(struct device *device)
{
    return &device->statistics;
}

vke_device_statistics device_statistics(struct device *device)
{
    if (device_lock(device) != VKE_OK)
        return (vke_device_statistics){0};
    vke_device_statistics statistics = device->statistics;
    pthread_mutex_unlock(&device->lock);
    return statistics;
}

vke_status device_check(const struct device *device)
{
    return device->is_lost ? fail(VKE_ERROR_DEVICE,
                                  "the device was lost, and its tensors with it: open it again")
                           : VKE_OK;
}

vke_status vulkan_status(struct device *device, VkResult result, const char *function)
{
    switch (result < VK_SUCCESS ? result : VK_SUCCESS) {
    case VK_SUCCESS:
        return VKE_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return fail(VKE_ERROR_MEMORY, "out of host memory (in %s)", function);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return fail(VKE_ERROR_MEMORY, "out of device memory (in %s)", function);
    case VK_ERROR_DEVICE_LOST:
        if (device)
            device->is_lost = true;
        return fail(VKE_ERROR_DEVICE,
                    "the device was lost (in %s), and its tensors with it: open it again",
                    function);
    default:
        return fail(VKE_ERROR_DEVICE, "the Vulkan driver failed in %s, with VkResult %d", function,
                    (int)result);
    }
}
