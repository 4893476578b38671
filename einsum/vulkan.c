// The functions of vkeinsum_vulkan.h.
#include "einsum/checks.h"
#include "einsum/shape.h"
#include "runtime/adoption.h"

#include <inttypes.h>
#include <vkeinsum_vulkan.h>

vke_status vke_vulkan_request_features(VkPhysicalDevice physical_device,
                                       VkPhysicalDeviceFeatures *core,
                                       VkPhysicalDeviceVulkan11Features *version11,
                                       VkPhysicalDeviceVulkan12Features *version12)
{
    REQUIRE(physical_device);
    REQUIRE(core);
    REQUIRE(version11);
    REQUIRE(version12);
    return adoption_request_features(physical_device, core, version11, version12);
}

vke_status vke_vulkan_device_adopt(const vke_vulkan_device_params *given, vke_device **device)
{
    REQUIRE(device);
    *device = NULL;
    REQUIRE(given);
    vke_vulkan_device_params params;
    TRY(read_sized_struct(given, &params, sizeof params, "vke_vulkan_device_params"));
    REQUIRE(params.physical_device);
    REQUIRE(params.device);
    REQUIRE(params.create_info);
    REQUIRE(params.queue);
    if (!params.lock_queue != !params.unlock_queue)
        return fail(VKE_ERROR_ARGUMENT, "`lock_queue` and `unlock_queue` go together");
    struct adoption adoption = {
        params.physical_device,
        params.device,
        {params.queue, params.queue_family, params.lock_queue, params.unlock_queue, params.context},
        params.buffer_usage};
    struct device *runtime = NULL;
    TRY(device_adopt(&adoption, params.create_info, &runtime));
    return device_around(runtime, device);
}

static vke_status check_range(const vke_device *device, const vke_vulkan_tensor_params *params)
{
    TRY(device_check_adopted(device->runtime));
    TRY(device_check_dtype(device, params->dtype));
    TRY(shape_check(params->rank, params->shape));
    REQUIRE(params->buffer);
    if ((params->usage & VKE_VULKAN_BUFFER_USAGE) != VKE_VULKAN_BUFFER_USAGE)
        return fail(VKE_ERROR_ARGUMENT,
                    "the buffer's `usage` must include VKE_VULKAN_BUFFER_USAGE");
    if (params->offset > INT64_MAX / 2 || params->size > INT64_MAX / 2)
        return fail(VKE_ERROR_ARGUMENT,
                    "`offset` and `size` must count bytes; VK_WHOLE_SIZE is not taken");
    if (params->offset % vke_dtype_size(params->dtype) != 0)
        return fail(VKE_ERROR_ARGUMENT,
                    "the offset %" PRIu64 " is no multiple of the %zu bytes of an element",
                    (uint64_t)params->offset, vke_dtype_size(params->dtype));
    if (dtype_is_byte(params->dtype) && (params->offset | params->size) % sizeof(uint32_t) != 0)
        return fail(VKE_ERROR_ARGUMENT,
                    "bytes are reached through words, so their `offset` and `size` must be "
                    "multiples of 4; vke_tensor_view() can then start and end anywhere");
    return VKE_OK;
}

vke_status vke_vulkan_tensor_wrap(vke_device *device, const vke_vulkan_tensor_params *given,
                                  vke_tensor **tensor)
{
    REQUIRE(tensor);
    *tensor = NULL;
    REQUIRE(device);
    REQUIRE(given);
    vke_vulkan_tensor_params params;
    TRY(read_sized_struct(given, &params, sizeof params, "vke_vulkan_tensor_params"));
    TRY(check_range(device, &params));

    // The whole range first, and then a view of it, which checks the shape and the strides.
    struct buffer *buffer = NULL;
    vke_tensor *range = NULL;
    int64_t skipped = 0, element_bytes = dtype_facts[params.dtype].bytes, strides[VKE_MAX_RANK];
    TRY(buffer_wrap(device->runtime, params.buffer, (int64_t)params.offset, (int64_t)params.size,
                    &buffer, &skipped));
    TRY(tensor_adopt(device, buffer, skipped + (int64_t)params.size, params.is_read_only,
                     &(struct layout){params.dtype}, skipped / element_bytes, &range));
    range->storage->first_element = range->offset;
    shape_row_major_strides(params.rank, params.shape, strides);
    vke_status status = vke_tensor_view(range, params.rank, params.shape,
                                        params.strides ? params.strides : strides, 0, tensor);
    if (status == VKE_OK)
        buffer_on_release(buffer, (struct on_release){params.on_release, params.context});
    vke_tensor_release(range);
    return status;
}

vke_status vke_vulkan_tensor_buffer(const vke_tensor *tensor, VkBuffer *buffer,
                                    VkDeviceSize *offset)
{
    REQUIRE(tensor);
    REQUIRE(buffer);
    REQUIRE(offset);
    TRY(device_check_adopted(tensor->storage->device->runtime));
    int64_t start = 0;
    *buffer = buffer_handle(tensor->storage->buffer, &start);
    *offset = (VkDeviceSize)(start + tensor->offset * dtype_facts[tensor->dtype].bytes);
    return VKE_OK;
}

vke_status vke_vulkan_wait(vke_device *device, VkSemaphore semaphore, uint64_t value)
{
    REQUIRE(device);
    REQUIRE(semaphore);
    TRY(device_check_adopted(device->runtime));
    return queue_meet(device->runtime, (struct timeline_point){semaphore, value}, true);
}

vke_status vke_vulkan_signal(vke_device *device, VkSemaphore semaphore, uint64_t value)
{
    REQUIRE(device);
    REQUIRE(semaphore);
    TRY(device_check_adopted(device->runtime));
    return queue_meet(device->runtime, (struct timeline_point){semaphore, value}, false);
}
