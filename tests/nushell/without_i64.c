// Makes every device deny that it has 64-bit integers. The linker sends the library's calls here.
#include <vulkan/vulkan.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the linker's
void __real_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *found);
void __wrap_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *found);

void __wrap_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *found)
{
    __real_vkGetPhysicalDeviceFeatures2(device, found);
    found->features.shaderInt64 = VK_FALSE;
}
// NOLINTEND(bugprone-reserved-identifier)
