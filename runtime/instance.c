#include "runtime/instance.h"

#include "runtime/matrix_units.h"
#include "runtime/parts.h"
#include "runtime/process.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

enum { MAX_DEVICES = 64 };

#define INSTALL_ADVICE                                                                             \
    "install your GPU's Vulkan driver, or Mesa's lavapipe to run on the CPU "                      \
    "(Debian, Ubuntu and Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"

struct instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    void (*on_validation_message)(const char *message);
};

// Guards all below, and every call that makes or destroys an instance or a device.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct instance plain, validated; // only tests ask for the second
static int holders;
static bool parent_had_one;

static VKAPI_ATTR VkBool32 VKAPI_CALL pass_on_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity;
    (void)type;
    const struct instance *instance = context;
    instance->on_validation_message(data->pMessage);
    return VK_FALSE;
}

// Portability enumeration, without which MoltenVK is not listed, is the last of the extensions.
// Older loaders lack it, and asking whether they do would load every driver once more.
static vke_status create_handle(VkInstanceCreateInfo info, struct instance *instance)
{
    VkResult result = vkCreateInstance(&info, NULL, &instance->handle);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        info.flags = 0;
        info.enabledExtensionCount--;
        result = vkCreateInstance(&info, NULL, &instance->handle);
    }
    if (result != VK_SUCCESS)
        instance->handle = VK_NULL_HANDLE;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail(VKE_ERROR_NO_DEVICE, "no Vulkan driver was found: " INSTALL_ADVICE);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail(VKE_ERROR_UNSUPPORTED, "a requested Vulkan layer is not installed");
    return vulkan_status(NULL, result, "vkCreateInstance");
}

static vke_status create_validated(VkInstanceCreateInfo info, struct instance *instance)
{
    static const char *const layer = "VK_LAYER_KHRONOS_validation";
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME,
                                             VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME};
    static const VkValidationFeatureEnableEXT synchronisation =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &synchronisation};
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount = COUNT_OF(extensions);
    info.ppEnabledExtensionNames = extensions;
    TRY(create_handle(info, instance));

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = pass_on_message,
        .pUserData = instance,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance->handle,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    return VULKAN_MAKE(NULL, &instance->messenger, create_messenger, instance->handle, &messenger,
                       NULL);
}

static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    parent_had_one |= plain.handle || validated.handle;
    plain = validated = (struct instance){0};
    holders = 0;
}

EARLY_CONSTRUCTOR static void watch_forks(void)
{
    (void)pthread_atfork(NULL, NULL, forget_in_child);
}

// A program that has no device open leaves its children no half of a driver. Registered anew for
// each instance, this comes before the driver's own handlers. It unloads drivers, on which older
// versions of glibc deadlock during a fork.
static void arrange_to_destroy_before_fork(void)
{
#ifdef __GLIBC__
    if (strverscmp(gnu_get_libc_version(), "2.36") < 0)
        return;
#endif
    (void)pthread_atfork(instance_destroy_if_idle, NULL, NULL);
}

static vke_status create(struct instance *instance)
{
    if (parent_had_one)
        process_retire_dead_threads();
    static const char *const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "vkeinsum",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &portability};
    return instance == &validated ? create_validated(info, instance)
                                  : create_handle(info, instance);
}

static void destroy(struct instance *instance)
{
    if (instance->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger =
            (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
                instance->handle, "vkDestroyDebugUtilsMessengerEXT");
        destroy_messenger(instance->handle, instance->messenger, NULL);
    }
    if (instance->handle)
        vkDestroyInstance(instance->handle, NULL);
    *instance = (struct instance){0};
}

// Keeps the candidates ordered by kind and, within a kind, as Vulkan lists them.
static void insert_candidate(struct candidate *candidates, int count, struct candidate candidate)
{
    static const char letters[] = "divc";
    int place = 0, same_kind = 0;
    for (; place < count && candidates[place].info.kind <= candidate.info.kind; place++)
        same_kind += candidates[place].info.kind == candidate.info.kind;
    (void)snprintf(candidate.info.selector, sizeof candidate.info.selector, "%c%d",
                   letters[candidate.info.kind], same_kind);
    memmove(&candidates[place + 1], &candidates[place], (size_t)(count - place) * sizeof candidate);
    candidates[place] = candidate;
}

static vke_status find_candidates(const struct instance *instance, struct candidate **found,
                                  int *count)
{
    VkPhysicalDevice handles[MAX_DEVICES];
    uint32_t handle_count = MAX_DEVICES;
    VkResult result = vkEnumeratePhysicalDevices(instance->handle, &handle_count, handles);
    // This is what the loader says when none of the installed drivers has a device.
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && handle_count == 0))
        return fail(VKE_ERROR_NO_DEVICE, "no Vulkan device was found: " INSTALL_ADVICE);
    TRY(vulkan_status(NULL, result, "vkEnumeratePhysicalDevices"));
    if (!(*found = calloc(handle_count, sizeof **found)))
        return fail_host_memory();

    struct candidate candidate = {0};
    *count = 0;
    for (uint32_t index = 0; index < handle_count; index++) {
        if (probe_device(handles[index], &candidate) != VKE_OK)
            continue;
#ifdef VK_KHR_cooperative_matrix
        matrix_units_probe(instance->handle, &candidate);
#endif
        insert_candidate(*found, (*count)++, candidate);
    }
    if (*count == 0)
        return fail(VKE_ERROR_NO_DEVICE, "no Vulkan device is usable (%s): " INSTALL_ADVICE,
                    error_message());
    return VKE_OK;
}

vke_status instance_hold(const struct device_options *options, struct candidate **found, int *count)
{
    struct instance *instance = options && options->on_validation_message ? &validated : &plain;
    TRY(process_begin_driver_call());
    pthread_mutex_lock(&lock);
    bool is_new = !instance->handle;
    if (is_new && options)
        instance->on_validation_message = options->on_validation_message;
    vke_status status = is_new ? create(instance) : VKE_OK;
    if (status == VKE_OK)
        status = find_candidates(instance, found, count);
    // An instance knows only the drivers that it was made with, and one may yet be installed.
    if (status != VKE_OK && is_new)
        destroy(instance);
    holders += status == VKE_OK;
    pthread_mutex_unlock(&lock);
    if (status == VKE_OK && is_new) {
        arrange_to_destroy_before_fork();
        process_renew_exit_hook();
    }
    process_end_driver_call();
    return status;
}

vke_status instance_create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  VkDevice *device)
{
    pthread_mutex_lock(&lock);
    vke_status status = VULKAN_MAKE(NULL, device, vkCreateDevice, physical, info, NULL);
    pthread_mutex_unlock(&lock);
    return status;
}

void instance_release(VkDevice device)
{
    pthread_mutex_lock(&lock);
    vkDestroyDevice(device, NULL);
    holders--;
    pthread_mutex_unlock(&lock);
}

void instance_destroy_if_idle(void)
{
    pthread_mutex_lock(&lock);
    if (holders == 0) {
        destroy(&plain);
        destroy(&validated);
    }
    pthread_mutex_unlock(&lock);
}

INSTANCE_DESTRUCTOR static void destroy_on_unloading(void)
{
    if (process_is_unloading())
        instance_destroy_if_idle();
}
