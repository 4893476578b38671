#include "runtime/features.h"

#include <stdlib.h>
#include <string.h>

bool has_extension(VkPhysicalDevice device, const char *name)
{
    uint32_t count = 0;
    if (vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL) != VK_SUCCESS || !count)
        return false;
    VkExtensionProperties *extensions = calloc(count, sizeof *extensions);
    bool is_found = false;
    if (extensions &&
        vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions) >= VK_SUCCESS)
        for (uint32_t index = 0; index < count; index++)
            is_found |= strcmp(extensions[index].extensionName, name) == 0;
    free(extensions);
    return is_found;
}

void features_choose(const struct candidate *candidate, struct features *features)
{
    const struct capabilities *capabilities = &candidate->capabilities;
    *features = (struct features){
        .chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                  .pNext = &features->version11,
                  .features = {.shaderFloat64 = capabilities->float64,
                               .shaderInt64 = capabilities->int64}},
        .version11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                      .pNext = &features->version12,
                      .storageBuffer16BitAccess = capabilities->storage16},
        .version12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                      .bufferDeviceAddress = VK_TRUE,
                      .timelineSemaphore = VK_TRUE},
    };
    if (has_extension(candidate->handle, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        features->extensions[features->extension_count++] =
            VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    matrix_units_enable(candidate, features);
}
