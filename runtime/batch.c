// A batch's Vulkan objects, and encoding its commands into a command buffer.
#include "runtime/vulkan_state.h"

#include <stdlib.h>

#define WORK_STAGES (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT)
#define WORK_WRITES (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)
#define WORK_READS (VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT)

static vke_status create_descriptor_pool(struct device *device, uint32_t sets,
                                         VkDescriptorPoolSize size, VkDescriptorPool *pool)
{
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = sets,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    return VULKAN_MAKE(device, pool, vkCreateDescriptorPool, device->handle, &info, NULL);
}

static vke_status allocate_set(struct device *device, VkDescriptorPool pool,
                               VkDescriptorSetLayout layout, VkDescriptorSet *set)
{
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    return VULKAN_MAKE(device, set, vkAllocateDescriptorSets, device->handle, &info);
}

static vke_status create_parameters(struct device *device, struct batch *batch)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    TRY(allocation_create(device, MEMORY_PARAMETERS, BATCH_PARAMETER_BYTES, &batch->parameters));
    TRY(create_descriptor_pool(device, 1, (VkDescriptorPoolSize){type, 1}, &batch->parameter_pool));
    TRY(allocate_set(device, batch->parameter_pool, device->parameter_layout,
                     &batch->parameter_set));
    VkDescriptorBufferInfo window = {batch->parameters.handle, 0, DISPATCH_MAX_PARAMETER_BYTES};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = batch->parameter_set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &window};
    vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return VKE_OK;
}

static vke_status create_objects(struct device *device, struct batch *batch)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = device->physical.queue_family};
    TRY(VULKAN_MAKE(device, &batch->command_pool, vkCreateCommandPool, device->handle, &pool,
                    NULL));
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = batch->command_pool,
                                          .commandBufferCount = 1};
    TRY(VULKAN_MAKE(device, &batch->command_buffer, vkAllocateCommandBuffers, device->handle,
                    &buffer));
    VkDescriptorPoolSize texels = {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                   BATCH_MAX_COMMANDS * DISPATCH_MAX_BINDINGS};
    TRY(create_descriptor_pool(device, BATCH_MAX_COMMANDS, texels, &batch->texel_pool));
    return create_parameters(device, batch);
}

vke_status batch_create(struct device *device, struct batch **created)
{
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return fail_host_memory();
    vke_status status = create_objects(device, batch);
    if (status == VKE_OK)
        *created = batch;
    else
        batch_destroy(device, batch);
    return status;
}

void batch_empty(struct batch *batch)
{
    for (int index = 0; index < batch->command_count; index++)
        pipeline_release(batch->commands[index].pipeline);
    batch->command_count = 0;
    batch->parameter_bytes = batch->staging_bytes = 0;
    batch->cost = 0;
}

void batch_destroy(struct device *device, struct batch *batch)
{
    if (!batch)
        return;
    vkDestroyCommandPool(device->handle, batch->command_pool, NULL);
    batch_empty(batch);
    vkDestroyDescriptorPool(device->handle, batch->parameter_pool, NULL);
    vkDestroyDescriptorPool(device->handle, batch->texel_pool, NULL);
    vkDestroyQueryPool(device->handle, batch->timestamps, NULL);
    allocation_destroy(device, &batch->parameters);
    allocation_destroy(device, &batch->staging);
    free(batch);
}

static void encode_barrier(VkCommandBuffer commands, VkPipelineStageFlags stages,
                           VkAccessFlags accesses)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = WORK_WRITES,
                               .dstAccessMask = accesses};
    vkCmdPipelineBarrier(commands, WORK_STAGES, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static vke_status encode_texels(struct device *device, struct batch *batch,
                                const VkBufferView *views)
{
    VkDescriptorSet set = VK_NULL_HANDLE;
    TRY(allocate_set(device, batch->texel_pool, device->texel_layout, &set));
    VkWriteDescriptorSet writes[DISPATCH_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t binding = 0; binding < DISPATCH_MAX_BINDINGS; binding++)
        if (views[binding])
            writes[count++] = (VkWriteDescriptorSet){
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstSet = set,
                .dstBinding = binding,
                .descriptorCount = 1,
                .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                .pTexelBufferView = &views[binding],
            };
    vkUpdateDescriptorSets(device->handle, count, writes, 0, NULL);
    vkCmdBindDescriptorSets(batch->command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE,
                            device->pipeline_layout, 1, 1, &set, 0, NULL);
    return VKE_OK;
}

static vke_status encode_dispatch(struct device *device, struct batch *batch,
                                  const struct command *command)
{
    VkCommandBuffer commands = batch->command_buffer;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, command->pipeline->handle);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->pipeline_layout, 0, 1,
                            &batch->parameter_set, 1, &command->dispatch.parameter_offset);
    if (command->pipeline->reads_texels)
        TRY(encode_texels(device, batch, command->dispatch.texels));
    vkCmdPushConstants(commands, device->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(uint32_t), &command->dispatch.first_workgroup);
    vkCmdDispatch(commands, command->dispatch.workgroups, 1, 1);
    return VKE_OK;
}

vke_status batch_encode(struct device *device, struct batch *batch)
{
    VkCommandBuffer commands = batch->command_buffer;
    TRY(VULKAN(device, vkResetCommandPool, device->handle, batch->command_pool, 0));
    TRY(VULKAN(device, vkResetDescriptorPool, device->handle, batch->texel_pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY(VULKAN(device, vkBeginCommandBuffer, commands, &begin));
    for (int index = 0; index < batch->command_count; index++) {
        const struct command *command = &batch->commands[index];
        if (command->needs_barrier || command->timing.total || index == 0)
            encode_barrier(commands, WORK_STAGES, WORK_READS | WORK_WRITES);
        timing_encode(batch, index, false);
        if (command->pipeline)
            TRY(encode_dispatch(device, batch, command));
        else
            vkCmdCopyBuffer(commands, command->copy.source, command->copy.target, 1,
                            &command->copy.region);
        timing_encode(batch, index, true);
    }
    encode_barrier(commands, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    return VULKAN(device, vkEndCommandBuffer, commands);
}
