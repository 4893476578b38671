// The life of a logical device.
#include "runtime/features.h"

#include <stdlib.h>
#include <time.h>

enum { CACHED_PIPELINES = 512, CLOSING_ATTEMPTS = 100, CLOSING_PAUSE_NANOSECONDS = 10000000 };

static bool enables_extension(const VkDeviceCreateInfo *info, const char *name)
{
    for (uint32_t index = 0; index < info->enabledExtensionCount; index++)
        if (strcmp(info->ppEnabledExtensionNames[index], name) == 0)
            return true;
    return false;
}

static vke_status create_handle(struct device *device)
{
    struct features features;
    features_choose(&device->physical, &features);
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->physical.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.chain,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = features.extension_count,
                               .ppEnabledExtensionNames = features.extensions};
    TRY(VULKAN_MAKE(device, &device->handle, vkCreateDevice, device->physical.handle, &info, NULL));
    vkGetDeviceQueue(device->handle, device->physical.queue_family, 0, &device->queue);
    device->imports_host_memory =
        enables_extension(&info, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    return VKE_OK;
}

static vke_status create_set_layout(struct device *device, VkDescriptorType type, uint32_t count,
                                    VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[DISPATCH_MAX_BINDINGS];
    for (uint32_t index = 0; index < count; index++)
        bindings[index] =
            (VkDescriptorSetLayoutBinding){index, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo info = {.sType =
                                                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = count,
                                            .pBindings = bindings};
    return VULKAN_MAKE(device, layout, vkCreateDescriptorSetLayout, device->handle, &info, NULL);
}

static vke_status create_layouts(struct device *device)
{
    TRY(create_set_layout(device, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                          &device->parameter_layout));
    TRY(create_set_layout(device, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, DISPATCH_MAX_BINDINGS,
                          &device->texel_layout));
    VkDescriptorSetLayout sets[] = {device->parameter_layout, device->texel_layout};
    VkPushConstantRange first_workgroup = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = COUNT_OF(sets),
                                       .pSetLayouts = sets,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &first_workgroup};
    return VULKAN_MAKE(device, &device->pipeline_layout, vkCreatePipelineLayout, device->handle,
                       &info, NULL);
}

static vke_status create_own(struct device *device, const char *selector)
{
    TRY(instance_create(&device->options, &device->instance));
    TRY(instance_select(&device->instance, selector, &device->physical));
    if (device->options.narrow) {
        device->options.narrow(&device->physical.capabilities);
        device->physical.info.dtypes = dtypes_of(&device->physical.capabilities);
        device->physical.info.memory_bytes = (uint64_t)device->physical.capabilities.heap_bytes;
    }
    return create_handle(device);
}

static vke_status create_objects(struct device *device)
{
    timing_probe(device);
    TRY(create_layouts(device));
    VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                  .pNext = &timeline};
    return VULKAN_MAKE(device, &device->timeline, vkCreateSemaphore, device->handle, &info, NULL);
}

static struct device *allocate(void)
{
    struct device *device = calloc(1, sizeof *device);
    if (device) {
        pthread_mutex_init(&device->lock, NULL);
        log_initialise(&device->log);
        cache_initialise(&device->pipelines, CACHED_PIPELINES);
    }
    return device;
}

// Completes a device that has its handle if `status` says so, and otherwise closes it.
static vke_status complete(struct device *device, vke_status status, struct device **completed)
{
    if (status == VKE_OK)
        status = create_objects(device);
    if (status == VKE_OK)
        *completed = device;
    else
        device_close(device);
    return status;
}

vke_status device_open(const char *selector, const struct device_options *options,
                       struct device **opened)
{
    struct device *device = allocate();
    if (!device)
        return fail_host_memory();
    if (options)
        device->options = *options;
    return complete(device, create_own(device, selector), opened);
}

vke_status device_adopt(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                        struct device **adopted)
{
    struct device *device = allocate();
    if (!device)
        return fail_host_memory();
    device->adoption = *adoption;
    device->handle = adoption->handle;
    device->queue = adoption->queue.handle;
    return complete(device, adoption_probe(adoption, created, &device->physical), adopted);
}

// Not vkQueueWaitIdle(), as the queue may be the caller's. Even waiting can run out of memory.
static bool wait_until_idle(struct device *device)
{
    // What is not yet submitted matters only where it may write to the caller's buffers.
    if (device->adoption.handle && !device->is_lost)
        (void)queue_wait(device);
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &device->timeline,
                                .pValues = &device->submitted};
    for (int attempt = 0; device->completed < device->submitted; attempt++) {
        VkResult result = vkWaitSemaphores(device->handle, &info, UINT64_MAX);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            break;
        if (attempt == CLOSING_ATTEMPTS)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = CLOSING_PAUSE_NANOSECONDS}, NULL);
    }
    return true;
}

void device_close(struct device *device)
{
    if (device->handle) {
        // Leaking everything is better than freeing what the device still uses.
        if (!wait_until_idle(device))
            return;
        for (int index = 0; index < QUEUE_BATCHES; index++)
            batch_destroy(device, device->batches[index]);
        device->completed = UINT64_MAX;
        borrowed_give_back(device);
        memory_shrink_pool(device, 0);
        cache_clear(&device->pipelines);
        vkDestroySemaphore(device->handle, device->timeline, NULL);
        vkDestroyPipelineLayout(device->handle, device->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(device->handle, device->texel_layout, NULL);
        vkDestroyDescriptorSetLayout(device->handle, device->parameter_layout, NULL);
        if (!device->adoption.handle)
            vkDestroyDevice(device->handle, NULL);
    }
    instance_destroy(&device->instance);
    log_destroy(&device->log);
    cache_destroy(&device->pipelines);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const vke_device_info *device_info(const struct device *device)
{
    return &device->physical.info;
}

const struct capabilities *device_capabilities(const struct device *device)
{
    return &device->physical.capabilities;
}

vke_device_statistics device_statistics(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    vke_device_statistics statistics = device->statistics;
    pthread_mutex_unlock(&device->lock);
    return statistics;
}
