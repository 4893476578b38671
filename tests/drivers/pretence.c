#include "tests/drivers/pretence.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXTENSIONS = 512 };

struct pretence pretence;
bool enables_added_extension;

vke_device *open_pretender(void)
{
    vke_device *device = NULL;
    MUST(vke_device_open(NULL, &device));
    return device;
}

WRAP(vkGetPhysicalDeviceProperties, void, VkPhysicalDevice physical,
     VkPhysicalDeviceProperties *properties)
{
    __real_vkGetPhysicalDeviceProperties(physical, properties);
    if (pretence.type)
        properties->deviceType = pretence.type;
}

WRAP(vkGetPhysicalDeviceProperties2, void, VkPhysicalDevice physical,
     VkPhysicalDeviceProperties2 *properties)
{
    __real_vkGetPhysicalDeviceProperties2(physical, properties);
    VkPhysicalDeviceVulkan11Properties *version11 =
        find_link(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    VkPhysicalDeviceVulkan12Properties *version12 =
        find_link(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    VkPhysicalDeviceMaintenance4Properties *buffers =
        find_link(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    if (buffers && pretence.max_buffer_bytes)
        buffers->maxBufferSize = pretence.max_buffer_bytes;
    if (version11 && pretence.subgroup_size)
        version11->subgroupSize = pretence.subgroup_size;
    if (version12 && pretence.driver)
        version12->driverID = pretence.driver;
    if (version12 && pretence.driver_info)
        snprintf(version12->driverInfo, sizeof version12->driverInfo, "%s", pretence.driver_info);
}

WRAP(vkEnumerateDeviceExtensionProperties, VkResult, VkPhysicalDevice physical, const char *layer,
     uint32_t *count, VkExtensionProperties *extensions)
{
    VkExtensionProperties *all = malloc((MAX_EXTENSIONS + 1) * sizeof *all);
    cr_assert_not_null(all);
    uint32_t total = MAX_EXTENSIONS;
    VkResult result = __real_vkEnumerateDeviceExtensionProperties(physical, layer, &total, all);
    for (uint32_t index = 0; pretence.hidden_extension && index < total; index++)
        if (strcmp(all[index].extensionName, pretence.hidden_extension) == 0)
            all[index] = all[--total];
    if (pretence.added_extension)
        snprintf(all[total++].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s",
                 pretence.added_extension);
    if (extensions)
        memcpy(extensions, all, total * sizeof *all);
    *count = total;
    free(all);
    return result;
}
