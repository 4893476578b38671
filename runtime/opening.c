// The life of a logical device.
#include "runtime/driver_threads.h"
#include "runtime/features.h"
#include "runtime/log.h"
#include "runtime/process.h"
#include "runtime/ring.h"
#include "runtime/selection.h"

#include <stdlib.h>

static vke_status create_handle(void *context)
{
    struct parts *parts = context;
    struct features features;
    features_choose(&parts->physical, &features);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = parts->physical.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.chain,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = features.extension_count,
                               .ppEnabledExtensionNames = features.extensions};
    return instance_create_device(parts->physical.handle, &info, &parts->handle);
}

static vke_status create_own(struct parts *parts, const char *selector)
{
    TRY(select_device(selector, &parts->options, &parts->physical));
    vke_status status = parts->physical.capabilities.has_workers
                            ? create_and_spread_workers(create_handle, parts)
                            : create_handle(parts);
    if (status == VKE_OK)
        vkGetDeviceQueue(parts->handle, parts->physical.queue_family, 0, &parts->queue.handle);
    else
        instance_release(VK_NULL_HANDLE);
    return status;
}

static vke_status create_set_layout(struct parts *parts, const VkDescriptorType *types,
                                    uint32_t count, VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[DISPATCH_VIEWS];
    for (uint32_t index = 0; index < count; index++)
        bindings[index] = (VkDescriptorSetLayoutBinding){index, types[index], 1,
                                                         VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = count, .pBindings = bindings};
    return VULKAN_MAKE(NULL, layout, vkCreateDescriptorSetLayout, parts->handle, &info, NULL);
}

static vke_status create_layouts(struct parts *parts)
{
    const VkDescriptorType parameters = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorType views[DISPATCH_VIEWS];
    for (int index = 0; index < DISPATCH_VIEWS; index++)
        views[index] = index == DISPATCH_RESULT_VIEW ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                     : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    TRY(create_set_layout(parts, &parameters, 1, &parts->parameter_layout));
    TRY(create_set_layout(parts, views, DISPATCH_VIEWS, &parts->view_layout));
    VkDescriptorSetLayout sets[] = {parts->parameter_layout, parts->view_layout};
    VkPushConstantRange first_workgroup = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = COUNT_OF(sets),
                                       .pSetLayouts = sets,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &first_workgroup};
    return VULKAN_MAKE(NULL, &parts->pipeline_layout, vkCreatePipelineLayout, parts->handle, &info,
                       NULL);
}

static vke_status fill_in(struct device *device, struct parts *parts, const char *selector)
{
    if (!parts->is_adopted)
        TRY(create_own(parts, selector));
    if (!(parts->log = log_create()) || !(parts->pool = pool_create()))
        return fail_host_memory();
    TRY(ring_create(device, &parts->ring));
    return create_layouts(parts);
}

static void destroy(struct device *device)
{
    const struct parts *parts = parts_of(device);
    if (parts->ring) {
        // What is not yet submitted matters only where it may write to the caller's buffers.
        if (parts->is_adopted)
            (void)queue_wait(device);
        // Leaking everything is better than freeing what the device still uses.
        if (!ring_destroy(parts->ring))
            return;
        pool_empty(device);
        pipelines_destroy(device);
        vkDestroyPipelineLayout(parts->handle, parts->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(parts->handle, parts->view_layout, NULL);
        vkDestroyDescriptorSetLayout(parts->handle, parts->parameter_layout, NULL);
    }
    if (parts->handle && !parts->is_adopted)
        instance_release(parts->handle);
    free(parts->pool);
    free(parts->log);
    device_free(device);
}

// Makes a device from what `given` has, which is enough for an adopted one.
static vke_status create(const struct parts *given, const char *selector, struct device **created)
{
    TRY(process_begin_driver_call());
    struct parts *parts = NULL;
    struct device *device = device_allocate(given, &parts);
    vke_status status = device ? fill_in(device, parts, selector) : fail_host_memory();
    if (status == VKE_OK) {
        if (!given->is_adopted)
            device_add_to_list(device);
        process_renew_exit_hook();
        *created = device;
    } else if (device) {
        destroy(device);
    }
    process_end_driver_call();
    return status;
}

vke_status device_open(const char *selector, const struct device_options *options,
                       struct device **opened)
{
    return create(&(struct parts){options ? *options : (struct device_options){0}}, selector,
                  opened);
}

vke_status device_adopt(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                        struct device **adopted)
{
    struct parts given = {.handle = adoption->handle,
                          .queue = adoption->queue,
                          .is_adopted = true,
                          .buffer_usage = adoption->buffer_usage};
    TRY(adoption_probe(adoption, created, &given.physical));
    return create(&given, NULL, adopted);
}

void device_close(struct device *device)
{
    if (device_is_abandoned(device))
        return;
    // The owner of an adopted device goes on to destroy it, even at exit.
    if (parts_of(device)->is_adopted) {
        destroy(device);
    } else if (process_begin_driver_call() == VKE_OK) {
        device_remove_from_list(device);
        destroy(device);
        process_end_driver_call();
    }
}
