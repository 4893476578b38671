#include "runtime/matrix_units.h"
#include "runtime/parts.h"
#include "runtime/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEVICES = 64 };

#define AS_GPU ":gpu"

#define INSTALL_ADVICE                                                                             \
    "install your GPU's Vulkan driver, or Mesa's lavapipe to run on the CPU "                      \
    "(Debian, Ubuntu and Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"

static VKAPI_ATTR VkBool32 VKAPI_CALL pass_on_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity;
    (void)type;
    const struct device_options *options = context;
    options->on_validation_message(data->pMessage);
    return VK_FALSE;
}

static vke_status create_handle(const VkInstanceCreateInfo *info, struct instance *instance)
{
    VkResult result = vkCreateInstance(info, NULL, &instance->handle);
    if (result != VK_SUCCESS)
        instance->handle = VK_NULL_HANDLE;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return fail(VKE_ERROR_NO_DEVICE, "no Vulkan driver was found: " INSTALL_ADVICE);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail(VKE_ERROR_UNSUPPORTED, "a requested Vulkan layer is not installed");
    return vulkan_status(NULL, result, "vkCreateInstance");
}

static vke_status create_validated(VkInstanceCreateInfo info, const struct device_options *options,
                                   struct instance *instance)
{
    static const char *const layer = "VK_LAYER_KHRONOS_validation";
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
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
    TRY(create_handle(&info, instance));

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = pass_on_message,
        .pUserData = (void *)options,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance->handle,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    return VULKAN_MAKE(NULL, &instance->messenger, create_messenger, instance->handle, &messenger,
                       NULL);
}

// The loader and some drivers initialise global state here without a lock of their own.
static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;

vke_status instance_create(const struct device_options *options, struct instance *instance)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "vkeinsum",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    pthread_mutex_lock(&loader_lock);
    vke_status status = options && options->on_validation_message
                            ? create_validated(info, options, instance)
                            : create_handle(&info, instance);
    pthread_mutex_unlock(&loader_lock);
    return status;
}

void instance_destroy(const struct instance *instance)
{
    if (instance->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger =
            (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
                instance->handle, "vkDestroyDebugUtilsMessengerEXT");
        destroy_messenger(instance->handle, instance->messenger, NULL);
    }
    pthread_mutex_lock(&loader_lock);
    vkDestroyInstance(instance->handle, NULL);
    pthread_mutex_unlock(&loader_lock);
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

// The caller frees `*found`, which on success holds at least one device.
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
    for (uint32_t index = 0; index < handle_count; index++)
        if (probe_device(handles[index], &candidate) == VKE_OK)
            insert_candidate(*found, (*count)++, candidate);
    if (*count == 0)
        return fail(VKE_ERROR_NO_DEVICE, "no Vulkan device is usable (%s): " INSTALL_ADVICE,
                    error_message());
    return VKE_OK;
}

// By the selector up to its `suffix`.
static vke_status pick(const struct candidate *candidates, int count, const char *selector,
                       const char *suffix, struct candidate *selected)
{
    size_t length = (size_t)(suffix - selector);
    for (int index = 0; index < count; index++) {
        const char *own = candidates[index].info.selector;
        if (strlen(own) == length && memcmp(selector, own, length) == 0) {
            *selected = candidates[index];
            return VKE_OK;
        }
    }
    struct text choices = {0};
    for (int index = 0; index < count; index++)
        text_format(&choices, "%s%s (%s)", index ? ", " : "", candidates[index].info.selector,
                    candidates[index].info.name);
    vke_status status = text_status(&choices);
    if (status == VKE_OK)
        status = fail(VKE_ERROR_NO_DEVICE, "there is no device '%s'; this machine has %s", selector,
                      choices.data);
    text_free(&choices);
    return status;
}

static void pose_as_gpu(struct candidate *candidate)
{
    char *end = strchr(candidate->info.selector, '\0');
    memcpy(end, AS_GPU, sizeof AS_GPU);
    capabilities_pose_as_gpu(&candidate->capabilities);
    candidate_update_info(candidate);
}

vke_status instance_select(const struct instance *instance, const char *selector,
                           struct candidate *selected)
{
    struct candidate *candidates = NULL;
    int count = 0;
    const char *suffix = selector ? selector + strcspn(selector, ":") : "";
    if (*suffix && strcmp(suffix, AS_GPU) != 0)
        return fail(VKE_ERROR_NO_DEVICE,
                    "there is no device '%s': the only suffix is '" AS_GPU "', which has a CPU "
                    "driver treated as a GPU",
                    selector);
    vke_status status = find_candidates(instance, &candidates, &count);
    if (status == VKE_OK && (!selector || *selector == ':'))
        *selected = candidates[0];
    else if (status == VKE_OK)
        status = pick(candidates, count, selector, suffix, selected);
#ifdef VK_KHR_cooperative_matrix
    if (status == VKE_OK)
        matrix_units_probe(instance->handle, selected);
#endif
    if (status == VKE_OK && *suffix && selected->capabilities.kind == VKE_DEVICE_CPU)
        pose_as_gpu(selected);
    free(candidates);
    return status;
}

vke_status device_list(vke_device_info **devices, int *count)
{
    struct instance instance = {0};
    struct candidate *candidates = NULL;
    vke_status status = instance_create(NULL, &instance);
    if (status == VKE_OK)
        status = find_candidates(&instance, &candidates, count);
    if (status == VKE_OK && !(*devices = calloc((size_t)*count, sizeof **devices)))
        status = fail_host_memory();
    for (int index = 0; status == VKE_OK && index < *count; index++)
        (*devices)[index] = candidates[index].info;
    free(candidates);
    instance_destroy(&instance);
    return status;
}
