#include "runtime/matrix_units.h"

#include "runtime/compiler.h"
#include "runtime/features.h"
#include "runtime/numbers.h"

#include <string.h>

#ifdef VK_KHR_cooperative_matrix
enum {
    MAX_SHAPES = 256,
    SIDE_MULTIPLE = 8, // kernels move 16 bytes of f16 at a time
    BEST_SIDE = 16,    // what the kernels' tiles are sized for
};

static bool has_features(VkPhysicalDevice handle)
{
    if (!has_extension(handle, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
        return false;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT size_control = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT, &matrices};
    VkPhysicalDeviceVulkan12Features version12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &size_control};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &version12};
    vkGetPhysicalDeviceFeatures2(handle, &features);
    return matrices.cooperativeMatrix && size_control.subgroupSizeControl &&
           version12.shaderFloat16 && version12.vulkanMemoryModel &&
           version12.vulkanMemoryModelDeviceScope;
}

static bool is_usable(const VkCooperativeMatrixPropertiesKHR *shape, VkComponentTypeKHR type)
{
    return shape->AType == type && shape->BType == shape->AType &&
           shape->CType == VK_COMPONENT_TYPE_FLOAT32_KHR && shape->ResultType == shape->CType &&
           shape->scope == VK_SCOPE_SUBGROUP_KHR && !shape->saturatingAccumulation &&
           (shape->MSize | shape->NSize | shape->KSize) % SIDE_MULTIPLE == 0;
}

static int64_t distance_from_best(struct matrix_shape shape)
{
    return magnitude(shape.rows - BEST_SIDE) + magnitude(shape.columns - BEST_SIDE) +
           magnitude(shape.depth - BEST_SIDE);
}

static struct matrix_shape shape_of(const VkCooperativeMatrixPropertiesKHR *shape)
{
    return (struct matrix_shape){(int)shape->MSize, (int)shape->NSize, (int)shape->KSize};
}

static bool takes_bf16(VkPhysicalDevice handle, const VkCooperativeMatrixPropertiesKHR *shapes,
                       uint32_t count, struct matrix_shape chosen)
{
    bool is_listed = false;
#ifdef VK_KHR_shader_bfloat16
    VkPhysicalDeviceShaderBfloat16FeaturesKHR bf16 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &bf16};
    if (!compiler_has_bf16 || !has_extension(handle, VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME))
        return false;
    vkGetPhysicalDeviceFeatures2(handle, &features);
    for (uint32_t index = 0; index < count; index++) {
        struct matrix_shape shape = shape_of(&shapes[index]);
        is_listed |= is_usable(&shapes[index], VK_COMPONENT_TYPE_BFLOAT16_KHR) &&
                     memcmp(&shape, &chosen, sizeof shape) == 0;
    }
    is_listed &= bf16.shaderBFloat16Type && bf16.shaderBFloat16CooperativeMatrix;
#endif
    return is_listed;
}

static void choose_shape(VkInstance instance, VkPhysicalDevice handle,
                         struct capabilities *capabilities)
{
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list =
        (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)vkGetInstanceProcAddr(
            instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    VkCooperativeMatrixPropertiesKHR shapes[MAX_SHAPES];
    uint32_t count = MAX_SHAPES;
    for (uint32_t index = 0; index < count; index++)
        shapes[index] = (VkCooperativeMatrixPropertiesKHR){
            .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    struct matrix_shape best = {0};
    if (!list || list(handle, &count, shapes) < VK_SUCCESS)
        return;
    for (uint32_t index = 0; index < count; index++) {
        struct matrix_shape shape = shape_of(&shapes[index]);
        if (is_usable(&shapes[index], VK_COMPONENT_TYPE_FLOAT16_KHR) &&
            (best.rows == 0 || distance_from_best(shape) < distance_from_best(best)))
            best = shape;
    }
    capabilities->matrix = best;
    capabilities->matrix_takes_bf16 = takes_bf16(handle, shapes, count, best);
}

void matrix_units_probe(VkInstance instance, struct candidate *candidate)
{
    struct capabilities *capabilities = &candidate->capabilities;
    if (!compiler_has_matrices || !capabilities->storage16 || !candidate->can_ask_full_subgroups ||
        !has_features(candidate->handle))
        return;
    VkPhysicalDeviceCooperativeMatrixPropertiesKHR matrices = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT, &matrices};
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                               &sizes};
    read_extension(candidate->handle, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, &driver);
    if (!(matrices.cooperativeMatrixSupportedStages & sizes.requiredSubgroupSizeStages &
          VK_SHADER_STAGE_COMPUTE_BIT))
        return;
    // lavapipe lists them for wider subgroups too, and then crashes.
    if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && capabilities->subgroup_size != 8)
        return;
    choose_shape(instance, candidate->handle, capabilities);
    // As ggml found: AMD's own drivers list matrices without the hardware, and on Intel's GPUs
    // before Xe2, which alone have subgroups of 8, they lose to plain arithmetic.
    capabilities->matrix_is_slow =
        capabilities->kind == VKE_DEVICE_CPU || driver.driverID == VK_DRIVER_ID_AMD_PROPRIETARY ||
        driver.driverID == VK_DRIVER_ID_AMD_OPEN_SOURCE ||
        (capabilities->vendor == VENDOR_INTEL && sizes.minSubgroupSize == 8);
}
#endif
