// The test device's own Vulkan device stands in for the caller's.
#include "einsum/tensor.h"
#include "runtime/features.h"
#include "runtime/pool.h"
#include "tests/support/tensors.h"

#include <vkeinsum_vulkan.h>

Test(adoption, closing_finishes_the_work_on_the_callers_buffers)
{
    const struct parts *host = parts_of(test_device()->runtime);
    vke_tensor *memory = tensor_of(VKE_F32, SCALAR, (element[]){3}), *wrapped = NULL;
    MUST(vke_device_wait(test_device()));
    struct features features;
    features_choose(&host->physical, &features);
    VkDeviceCreateInfo created = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.chain};
    vke_vulkan_device_params params = {.struct_size = sizeof params,
                                       .physical_device = host->physical.handle,
                                       .device = host->handle,
                                       .create_info = &created,
                                       .queue = host->queue.handle,
                                       .queue_family = host->physical.queue_family};
    vke_device *adopted = NULL;
    MUST(vke_vulkan_device_adopt(&params, &adopted));
    struct location at = buffer_locate(memory->storage->buffer);
    vke_vulkan_tensor_params range = {.struct_size = sizeof range,
                                      .buffer = at.allocation->handle,
                                      .offset = (VkDeviceSize)at.offset,
                                      .size = sizeof(float),
                                      .usage = VKE_VULKAN_BUFFER_USAGE,
                                      .dtype = VKE_F32};
    MUST(vke_vulkan_tensor_wrap(adopted, &range, &wrapped));
    MUST(vke_einsum_into("->; a * a", OPERANDS(wrapped), wrapped));
    vke_tensor_release(wrapped);
    vke_device_release(adopted);

    float value = 0;
    MUST(vke_tensor_to_host(memory, &value, sizeof value));
    cr_expect_eq(value, 9);
    vke_tensor_release(memory);
}
