#include "runtime/batch.h"

#include "runtime/hazards.h"

#include <stddef.h>
#include <stdlib.h>

#define WORK_STAGES (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT)
#define WORK_WRITES (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)
#define WORK_READS (VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT)

enum { PARAMETER_BYTES = 256 * 1024, QUERIES_PER_COMMAND = 2 };
// A batch keeps its pipelines alive, so a stream of new ones must not fill it.
enum { MAX_NEW_PIPELINES = 16 };

// Commands are kept in this form until they are submitted, so that a failure to encode or submit
// them loses nothing and can be tried again.
struct command {
    bool needs_barrier;
    struct pipeline *pipeline; // null for a copy
    struct timing timing;
    union {
        struct {
            uint32_t parameter_offset, first_workgroup, workgroups;
            VkBufferView texels[DISPATCH_MAX_BINDINGS];
            VkDescriptorBufferInfo result;
            VkBuffer condition; // null if it has none
            VkDeviceSize condition_offset;
        } dispatch;
        struct {
            VkBuffer source, target;
            VkBufferCopy region;
        } copy;
    };
};

struct batch {
    struct device *device;
    VkCommandPool command_pool;
    VkCommandBuffer command_buffer;
    VkDescriptorPool parameter_pool, view_pool;
    VkDescriptorSet parameter_set;
    VkQueryPool timestamps; // made when first needed
    struct allocation parameters, staging;
    int64_t parameter_bytes, staging_bytes; // in use
    uint64_t serial;
    double cost;
    struct hazards hazards;
    int command_count, new_pipelines;
    struct command commands[BATCH_MAX_COMMANDS];
};

// Behind the parameter blocks, each command has room for the size of an indirect dispatch.
static int64_t grid_offset(ptrdiff_t command)
{
    return PARAMETER_BYTES + command * (int64_t)sizeof(VkDispatchIndirectCommand);
}

static vke_status allocate(struct device *device, enum memory_use use, int64_t bytes,
                           struct allocation *allocation)
{
    vke_status status = allocation_create(device, use, bytes, allocation);
    if (status != VKE_ERROR_MEMORY)
        return status;
    pool_shrink(device, 0);
    return allocation_create(device, use, bytes, allocation);
}

static vke_status create_descriptor_pool(struct device *device, uint32_t sets,
                                         const VkDescriptorPoolSize *sizes, uint32_t count,
                                         VkDescriptorPool *pool)
{
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = sets,
                                       .poolSizeCount = count,
                                       .pPoolSizes = sizes};
    return VULKAN_MAKE(device, pool, vkCreateDescriptorPool, device_handle(device), &info, NULL);
}

static vke_status allocate_set(struct device *device, VkDescriptorPool pool,
                               VkDescriptorSetLayout layout, VkDescriptorSet *set)
{
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    return VULKAN_MAKE(device, set, vkAllocateDescriptorSets, device_handle(device), &info);
}

static vke_status create_objects(struct device *device, struct batch *batch)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = parts_of(device)->physical.queue_family};
    TRY(VULKAN_MAKE(device, &batch->command_pool, vkCreateCommandPool, device_handle(device), &pool,
                    NULL));
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = batch->command_pool,
                                          .commandBufferCount = 1};
    TRY(VULKAN_MAKE(device, &batch->command_buffer, vkAllocateCommandBuffers, device_handle(device),
                    &buffer));
    const VkDescriptorPoolSize views[] = {
        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, BATCH_MAX_COMMANDS * DISPATCH_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BATCH_MAX_COMMANDS}};
    TRY(create_descriptor_pool(device, BATCH_MAX_COMMANDS, views, COUNT_OF(views),
                               &batch->view_pool));

    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    TRY(allocate(device, MEMORY_PARAMETERS, grid_offset(BATCH_MAX_COMMANDS), &batch->parameters));
    TRY(create_descriptor_pool(device, 1, &(VkDescriptorPoolSize){type, 1}, 1,
                               &batch->parameter_pool));
    TRY(allocate_set(device, batch->parameter_pool, parts_of(device)->parameter_layout,
                     &batch->parameter_set));
    VkDescriptorBufferInfo window = {batch->parameters.handle, 0, DISPATCH_MAX_PARAMETER_BYTES};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = batch->parameter_set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &window};
    vkUpdateDescriptorSets(device_handle(device), 1, &write, 0, NULL);
    return VKE_OK;
}

vke_status batch_create(struct device *device, struct batch **created)
{
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return fail_host_memory();
    batch->device = device;
    vke_status status = create_objects(device, batch);
    if (status == VKE_OK)
        *created = batch;
    else
        batch_destroy(batch);
    return status;
}

static void empty(struct batch *batch)
{
    for (int index = 0; index < batch->command_count; index++)
        pipeline_release(batch->commands[index].pipeline);
    batch->command_count = batch->new_pipelines = batch->hazards.count = 0;
    batch->parameter_bytes = batch->staging_bytes = 0;
    batch->cost = 0;
}

void batch_destroy(struct batch *batch)
{
    if (!batch)
        return;
    struct device *device = batch->device;
    vkDestroyCommandPool(device_handle(device), batch->command_pool, NULL);
    empty(batch);
    vkDestroyDescriptorPool(device_handle(device), batch->parameter_pool, NULL);
    vkDestroyDescriptorPool(device_handle(device), batch->view_pool, NULL);
    vkDestroyQueryPool(device_handle(device), batch->timestamps, NULL);
    allocation_destroy(device, &batch->parameters);
    allocation_destroy(device, &batch->staging);
    free(batch);
}

void batch_begin(struct batch *batch, uint64_t serial)
{
    batch->serial = serial;
}

double batch_cost(const struct batch *batch)
{
    return batch->cost;
}

bool batch_has_new_pipelines(const struct batch *batch)
{
    return batch->new_pipelines > 0;
}

bool batch_has_room(const struct batch *batch, double cost, int64_t staging_bytes)
{
    return batch->command_count < BATCH_MAX_COMMANDS && batch->new_pipelines < MAX_NEW_PIPELINES &&
           batch->parameter_bytes + DISPATCH_MAX_PARAMETER_BYTES <= PARAMETER_BYTES &&
           batch->staging_bytes + staging_bytes <= BATCH_STAGING_BYTES &&
           batch->cost + cost <= device_capabilities(batch->device)->max_submit_cost;
}

static struct command *add_command(struct batch *batch, const struct binding *bindings, int count)
{
    struct access accesses[DISPATCH_MAX_BINDINGS + 1];
    int access_count = 0;
    for (const struct binding *binding = bindings; binding < bindings + count; binding++) {
        if (!binding->buffer)
            continue;
        uint64_t start = buffer_address(binding->buffer) + (uint64_t)binding->offset;
        accesses[access_count++] =
            (struct access){start, start + (uint64_t)binding->bytes, binding->is_written};
        buffer_mark_use(binding->buffer, batch->serial);
    }
    struct command *command = &batch->commands[batch->command_count++];
    *command = (struct command){hazards_add(&batch->hazards, accesses, access_count)};
    return command;
}

vke_status batch_add_dispatch(struct batch *batch, const struct dispatch *dispatch,
                              struct timing timing)
{
    struct device *device = batch->device;
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = QUERIES_PER_COMMAND * BATCH_MAX_COMMANDS};
    if (timing.total && !batch->timestamps)
        TRY(VULKAN_MAKE(device, &batch->timestamps, vkCreateQueryPool, device_handle(device),
                        &queries, NULL));
    struct binding touched[DISPATCH_MAX_BINDINGS + 1] = {
        {dispatch->condition, 0, sizeof(uint32_t)}};
    memcpy(touched + 1, dispatch->bindings, sizeof dispatch->bindings);
    struct command *command = add_command(batch, touched, dispatch->binding_count + 1);
    command->pipeline = pipeline_retain(dispatch->pipeline);
    command->timing = timing;
    batch->new_pipelines += !pipeline_was_queued(dispatch->pipeline);
    pipeline_mark_queued(dispatch->pipeline);
    command->dispatch.parameter_offset = (uint32_t)batch->parameter_bytes;
    command->dispatch.first_workgroup = dispatch->first_workgroup;
    command->dispatch.workgroups = dispatch->workgroups;
    if (dispatch->condition) {
        struct location at = buffer_locate(dispatch->condition);
        command->dispatch.condition = at.allocation->handle;
        command->dispatch.condition_offset = (VkDeviceSize)at.offset;
    }

    unsigned char *parameters = batch->parameters.mapped + batch->parameter_bytes;
    memcpy(parameters, dispatch->parameters, dispatch->parameter_bytes);
    for (int index = 0; index < dispatch->binding_count; index++) {
        if (!dispatch->bindings[index].buffer)
            continue;
        struct location at = buffer_locate(dispatch->bindings[index].buffer);
        uint64_t offset = (uint64_t)(at.offset + dispatch->bindings[index].offset);
        struct binding_address address = {.address = at.allocation->address + offset,
                                          .texel = (uint32_t)(offset / BINDING_ALIGNMENT)};
        memcpy(parameters + (size_t)index * sizeof address, &address, sizeof address);
        command->dispatch.texels[index] = at.allocation->texels;
        if (index == 0)
            command->dispatch.result = (VkDescriptorBufferInfo){
                at.allocation->handle, offset, (VkDeviceSize)dispatch->bindings[0].bytes};
    }
    batch->parameter_bytes += round_up((int64_t)dispatch->parameter_bytes,
                                       parts_of(device)->physical.parameter_alignment);
    batch->cost += dispatch->cost;
    device_counts(device)->dispatches++;
    return VKE_OK;
}

vke_status batch_add_copy(struct batch *batch, struct binding range, unsigned char **staged)
{
    if (!batch->staging.handle)
        TRY(allocate(batch->device, MEMORY_STAGING, BATCH_STAGING_BYTES, &batch->staging));
    struct location at = buffer_locate(range.buffer);
    VkDeviceSize in_tensors = (VkDeviceSize)(at.offset + range.offset);
    VkDeviceSize in_staging = (VkDeviceSize)batch->staging_bytes;
    struct command *command = add_command(batch, &range, 1);
    command->copy.source = range.is_written ? batch->staging.handle : at.allocation->handle;
    command->copy.target = range.is_written ? at.allocation->handle : batch->staging.handle;
    command->copy.region = (VkBufferCopy){.srcOffset = range.is_written ? in_staging : in_tensors,
                                          .dstOffset = range.is_written ? in_tensors : in_staging,
                                          .size = (VkDeviceSize)range.bytes};
    *staged = batch->staging.mapped + in_staging;
    batch->staging_bytes += round_up(range.bytes, BINDING_ALIGNMENT);
    return VKE_OK;
}

void batch_forget_timings(struct batch *batch, const void *thread)
{
    for (int index = 0; batch && index < batch->command_count; index++)
        if (batch->commands[index].timing.thread == thread)
            batch->commands[index].timing = (struct timing){0};
}

static void encode_barrier(VkCommandBuffer commands, VkPipelineStageFlags stages,
                           VkAccessFlags accesses)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = WORK_WRITES,
                               .dstAccessMask = accesses};
    vkCmdPipelineBarrier(commands, WORK_STAGES, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static vke_status encode_views(struct device *device, struct batch *batch, enum views views,
                               const struct command *command)
{
    VkDescriptorSet set = VK_NULL_HANDLE;
    TRY(allocate_set(device, batch->view_pool, parts_of(device)->view_layout, &set));
    VkWriteDescriptorSet writes[DISPATCH_VIEWS];
    uint32_t count = 0;
    for (uint32_t binding = 0; binding < DISPATCH_MAX_BINDINGS; binding++)
        if (views == VIEWS_OF_TEXELS && command->dispatch.texels[binding])
            writes[count++] = (VkWriteDescriptorSet){
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstSet = set,
                .dstBinding = binding,
                .descriptorCount = 1,
                .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                .pTexelBufferView = &command->dispatch.texels[binding],
            };
    if (views == VIEW_OF_RESULT)
        writes[count++] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = DISPATCH_RESULT_VIEW,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &command->dispatch.result,
        };
    vkUpdateDescriptorSets(device_handle(device), count, writes, 0, NULL);
    vkCmdBindDescriptorSets(batch->command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE,
                            parts_of(device)->pipeline_layout, 1, 1, &set, 0, NULL);
    return VKE_OK;
}

// The condition becomes the depth of the grid of workgroups.
static void encode_on_condition(const struct batch *batch, const struct command *command)
{
    VkCommandBuffer commands = batch->command_buffer;
    VkDeviceSize offset = (VkDeviceSize)grid_offset(command - batch->commands);
    VkDispatchIndirectCommand grid = {command->dispatch.workgroups, 1};
    memcpy(batch->parameters.mapped + offset, &grid, sizeof grid);
    VkBufferCopy depth = {.srcOffset = command->dispatch.condition_offset,
                          .dstOffset = offset + offsetof(VkDispatchIndirectCommand, z),
                          .size = sizeof grid.z};
    vkCmdCopyBuffer(commands, command->dispatch.condition, batch->parameters.handle, 1, &depth);
    encode_barrier(commands, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    vkCmdDispatchIndirect(commands, batch->parameters.handle, offset);
}

static vke_status encode_dispatch(struct device *device, struct batch *batch,
                                  const struct command *command)
{
    VkCommandBuffer commands = batch->command_buffer;
    enum views views = pipeline_bind(command->pipeline, commands);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                            parts_of(device)->pipeline_layout, 0, 1, &batch->parameter_set, 1,
                            &command->dispatch.parameter_offset);
    if (views != VIEWS_NONE)
        TRY(encode_views(device, batch, views, command));
    vkCmdPushConstants(commands, parts_of(device)->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(uint32_t), &command->dispatch.first_workgroup);
    if (command->dispatch.condition)
        encode_on_condition(batch, command);
    else
        vkCmdDispatch(commands, command->dispatch.workgroups, 1, 1);
    return VKE_OK;
}

// A timed dispatch lies between two timestamps of its own, so that neither the gaps between submits
// nor the work of other threads is counted.
static void encode_timestamp(const struct batch *batch, int command, bool is_end)
{
    if (!batch->commands[command].timing.total)
        return;
    uint32_t first = QUERIES_PER_COMMAND * (uint32_t)command;
    if (!is_end)
        vkCmdResetQueryPool(batch->command_buffer, batch->timestamps, first, QUERIES_PER_COMMAND);
    vkCmdWriteTimestamp(batch->command_buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                        batch->timestamps, first + is_end);
}

vke_status batch_encode(struct batch *batch, VkCommandBuffer *encoded)
{
    struct device *device = batch->device;
    VkCommandBuffer commands = *encoded = batch->command_buffer;
    TRY(VULKAN(device, vkResetCommandPool, device_handle(device), batch->command_pool, 0));
    TRY(VULKAN(device, vkResetDescriptorPool, device_handle(device), batch->view_pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY(VULKAN(device, vkBeginCommandBuffer, commands, &begin));
    for (int index = 0; index < batch->command_count; index++) {
        const struct command *command = &batch->commands[index];
        if (command->needs_barrier || command->timing.total || index == 0)
            encode_barrier(commands, WORK_STAGES, WORK_READS | WORK_WRITES);
        encode_timestamp(batch, index, false);
        if (command->pipeline)
            TRY(encode_dispatch(device, batch, command));
        else
            vkCmdCopyBuffer(commands, command->copy.source, command->copy.target, 1,
                            &command->copy.region);
        encode_timestamp(batch, index, true);
    }
    encode_barrier(commands, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    return VULKAN(device, vkEndCommandBuffer, commands);
}

vke_status batch_retire(struct batch *batch)
{
    struct device *device = batch->device;
    const struct candidate *physical = &parts_of(device)->physical;
    for (int index = 0; index < batch->command_count; index++) {
        struct timing *timing = &batch->commands[index].timing;
        if (!timing->total)
            continue;
        uint64_t ticks[QUERIES_PER_COMMAND], mask = UINT64_MAX >> (64 - physical->timestamp_bits);
        TRY(VULKAN(device, vkGetQueryPoolResults, device_handle(device), batch->timestamps,
                   QUERIES_PER_COMMAND * (uint32_t)index, QUERIES_PER_COMMAND, sizeof ticks, ticks,
                   sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        *timing->total += (double)((ticks[1] - ticks[0]) & mask) * physical->timestamp_period;
        *timing = (struct timing){0};
    }
    empty(batch);
    return VKE_OK;
}
