// How many workgroups a device works on at once, which core Vulkan does not report.
#include "runtime/compute_units.h"

#include "runtime/features.h"

#include <unistd.h>

// Guessing high costs a little needless splitting, and lengthens submits.
enum { DISCRETE_GUESS = 64, INTEGRATED_GUESS = 16, PHONE_GUESS = 4 };

static void read_extension(VkPhysicalDevice handle, const char *name, void *properties)
{
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, properties};
    if (has_extension(handle, name))
        vkGetPhysicalDeviceProperties2(handle, &all);
}

// 0 if no extension tells.
static int reported_units(VkPhysicalDevice handle)
{
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
    read_extension(handle, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, &nvidia);
    read_extension(handle, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, &amd);
    return (int)larger(nvidia.shaderSMCount, amd.activeComputeUnitCount);
}

int count_compute_units(const struct candidate *candidate)
{
    const struct capabilities *capabilities = &candidate->capabilities;
    if (capabilities->kind == VKE_DEVICE_CPU)
        return (int)larger(1, sysconf(_SC_NPROCESSORS_ONLN));
    int reported = reported_units(candidate->handle);
    if (reported > 0)
        return reported;
    if (capabilities->kind == VKE_DEVICE_DISCRETE)
        return DISCRETE_GUESS;
    return capabilities->vendor == VENDOR_INTEL || capabilities->vendor == VENDOR_APPLE
               ? INTEGRATED_GUESS
               : PHONE_GUESS;
}
