// Turns a Vulkan result into a status and a message.
#include "runtime/vulkan_state.h"

vke_status vulkan_failure(struct device *device, VkResult result, const char *function)
{
    switch (result) {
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
