#include "runtime/dtype.h"
#include "runtime/features.h"
#include "runtime/memory.h"
#include "runtime/numbers.h"
#include "runtime/processor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_QUEUE_FAMILIES = 32,
    // Mesa 22 ends an invocation's loops silently after this many trips in all. Mesa 26 does not,
    // but the versions between were not measured, so the bound holds for those too.
    LAVAPIPE_LOOP_TRIPS = 65535,
    LAVAPIPE_LONG_LOOPS_SINCE = 26,
    // Loads from an address that all lanes share are slow in Mesa 22 and fast in 26. Later versions
    // than 22 but earlier than this keep the texel loads, which are fair on both.
    LAVAPIPE_UNIFORM_LOADS_SINCE = 26,
    // The most that its subgroups have unless $LP_NATIVE_VECTOR_WIDTH widens them.
    LAVAPIPE_LANES = 8,
    // With more, Mesa 26 aborts on 64-bit types and Mesa 22 does not. Those between are unmeasured.
    LAVAPIPE_WIDE_64_BITS_UNTIL = 22,
    // A smaller result stays in a core's own cache, where a view gains less than its descriptor
    // takes.
    LAVAPIPE_VIEW_BYTES = 1 << 20,
};

// Values of VkDriverId that older headers lack: Mesa's for Apple's GPUs on Linux, and over Metal.
enum { DRIVER_HONEYKRISP = 26, DRIVER_KOSMICKRISP = 28 };

// Windows resets a GPU after two seconds, and some phones sooner. The estimates suit a slow desktop
// GPU, so those that may be slower still get more margin.
#define SUBMIT_NANOSECONDS 1e8
#define INTEGRATED_SUBMIT_NANOSECONDS 2.5e7

static vke_device_kind kind_of(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return VKE_DEVICE_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return VKE_DEVICE_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return VKE_DEVICE_CPU;
    default:
        return VKE_DEVICE_VIRTUAL;
    }
}

bool probe_queue_family(struct candidate *candidate, uint32_t family)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(candidate->handle, &count, families);
    if (family >= count || !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        return false;
    candidate->queue_family = family;
    candidate->timestamp_bits = families[family].timestampValidBits;
    return true;
}

static bool read_features(struct candidate *candidate)
{
    VkPhysicalDeviceVulkan12Features version12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT size_control = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
    if (has_extension(candidate->handle, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        version12.pNext = &size_control;
    VkPhysicalDeviceVulkan11Features version11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &version12};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &version11};
    vkGetPhysicalDeviceFeatures2(candidate->handle, &features);
    candidate->capabilities.float64 = features.features.shaderFloat64;
    candidate->capabilities.int64 = features.features.shaderInt64;
    candidate->capabilities.int16 = features.features.shaderInt16;
    candidate->capabilities.converts_to_f16 = version12.shaderFloat16;
    candidate->capabilities.storage16 = version11.storageBuffer16BitAccess;
    candidate->capabilities.full_subgroups = candidate->can_ask_full_subgroups =
        size_control.computeFullSubgroups;
    return version12.bufferDeviceAddress && version12.timelineSemaphore;
}

static void read_memory(struct candidate *candidate)
{
    const VkMemoryPropertyFlags shared_with_host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                   VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                                   VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    struct capabilities *capabilities = &candidate->capabilities;
    vkGetPhysicalDeviceMemoryProperties(candidate->handle, &candidate->memory);
    for (uint32_t index = 0; index < candidate->memory.memoryTypeCount; index++) {
        VkMemoryType type = candidate->memory.memoryTypes[index];
        if (!(type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            continue;
        int64_t bytes = (int64_t)candidate->memory.memoryHeaps[type.heapIndex].size;
        if (bytes > capabilities->heap_bytes) {
            capabilities->heap_bytes = bytes;
            candidate->heap = type.heapIndex;
        }
        if (capabilities->kind != VKE_DEVICE_DISCRETE &&
            (type.propertyFlags & shared_with_host) == shared_with_host)
            capabilities->host_visible = true;
    }
    candidate->has_budget = has_extension(candidate->handle, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
}

// Mesa 22's lavapipe reports driver version 0.0.1, so its version is read from "Mesa 22.3.6 ...".
static void apply_lavapipe_quirks(const char *driver_info, struct capabilities *capabilities)
{
    const char *version = strstr(driver_info, "Mesa ");
    long major = version ? strtol(version + strlen("Mesa "), NULL, 10) : 0;
    capabilities->fast_loads = major >= LAVAPIPE_UNIFORM_LOADS_SINCE ? LOADS_UNIFORM : LOADS_TEXEL;
    capabilities->truncates_slowly = capabilities->fast_loads == LOADS_UNIFORM;
    if (major < LAVAPIPE_LONG_LOOPS_SINCE)
        capabilities->max_loop_trips = LAVAPIPE_LOOP_TRIPS;
    capabilities->subgroup_size_fixed = capabilities->full_subgroups = true;
    capabilities->full_subgroups_unasked = true;
    capabilities->divides_exactly = capabilities->unpacks_f16_exactly = true;
    capabilities->compiles_when_run = capabilities->has_workers = true;
    if (capabilities->subgroup_size <= LAVAPIPE_LANES)
        return;
    // The kernels written for it then abort or give wrong values, while those for GPUs are right.
    capabilities->fast_loads = LOADS_VECTOR;
    capabilities->texel_buffers = capabilities->subgroup_size_fixed = false;
    if (major > LAVAPIPE_WIDE_64_BITS_UNTIL)
        capabilities->float64 = capabilities->int64 = false;
}

// How many workgroups a device works on at once, which core Vulkan does not report.
static int count_compute_units(const struct candidate *candidate)
{
    // Guessing high costs a little needless splitting, and lengthens submits.
    enum { DISCRETE_GUESS = 64, INTEGRATED_GUESS = 16, PHONE_GUESS = 4 };
    const struct capabilities *capabilities = &candidate->capabilities;
    if (capabilities->kind == VKE_DEVICE_CPU)
        return (int)larger(1, sysconf(_SC_NPROCESSORS_ONLN));
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
    read_extension(candidate->handle, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, &nvidia);
    read_extension(candidate->handle, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, &amd);
    int reported = (int)larger(nvidia.shaderSMCount, amd.activeComputeUnitCount);
    if (reported > 0)
        return reported;
    if (capabilities->kind == VKE_DEVICE_DISCRETE)
        return DISCRETE_GUESS;
    return capabilities->vendor == VENDOR_INTEL || capabilities->vendor == VENDOR_APPLE
               ? INTEGRATED_GUESS
               : PHONE_GUESS;
}

// A device that must be told the same of f32 is told nothing, as that can slow its arithmetic.
static void read_subnormals(const VkPhysicalDeviceVulkan12Properties *version12,
                            struct capabilities *capabilities)
{
    VkShaderFloatControlsIndependence independence = version12->denormBehaviorIndependence;
    capabilities->subnormals_go_together =
        independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
    capabilities->unpacks_f16_exactly = capabilities->float16_subnormals =
        version12->shaderDenormPreserveFloat16 &&
        (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
         (capabilities->subnormals_go_together && version12->shaderDenormPreserveFloat64));
    capabilities->converts_to_f16 &= capabilities->float16_subnormals &&
                                     version12->shaderRoundingModeRTEFloat16 &&
                                     version12->shaderSignedZeroInfNanPreserveFloat16;
}

static void read_view_bounds(const VkPhysicalDeviceLimits *limits,
                             VkSubgroupFeatureFlags operations, struct capabilities *capabilities)
{
    if (capabilities->fast_loads != LOADS_UNIFORM ||
        !(operations & VK_SUBGROUP_FEATURE_BALLOT_BIT) ||
        limits->minStorageBufferOffsetAlignment > BINDING_ALIGNMENT)
        return;
    capabilities->max_view_bytes = smaller(limits->maxStorageBufferRange, GIB);
    capabilities->min_view_bytes = LAVAPIPE_VIEW_BYTES;
}

static void read_properties(struct candidate *candidate)
{
    VkPhysicalDeviceVulkan12Properties version12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties version11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &version12};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              &version11};
    vkGetPhysicalDeviceProperties2(candidate->handle, &properties);
    const VkPhysicalDeviceLimits *limits = &properties.properties.limits;

    struct capabilities *capabilities = &candidate->capabilities;
    // Mesa's driver for Apple's GPUs gives Mesa's vendor ID.
    int driver = (int)version12.driverID;
    capabilities->vendor = driver == DRIVER_HONEYKRISP || driver == DRIVER_KOSMICKRISP
                               ? VENDOR_APPLE
                               : properties.properties.vendorID;
    capabilities->fast_loads = LOADS_VECTOR;
    capabilities->subgroup_shuffle =
        version11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    capabilities->float32_specials = version12.shaderSignedZeroInfNanPreserveFloat32;
    capabilities->float64_specials = version12.shaderSignedZeroInfNanPreserveFloat64;
    capabilities->float16_rounds_to_even = version12.shaderRoundingModeRTEFloat16;
    capabilities->float32_rounds_to_even = version12.shaderRoundingModeRTEFloat32;
    capabilities->float64_rounds_to_even = version12.shaderRoundingModeRTEFloat64;
    read_subnormals(&version12, capabilities);
    capabilities->subgroup_size = (int)version11.subgroupSize;
    capabilities->compute_units = count_compute_units(candidate);
    if (capabilities->kind == VKE_DEVICE_CPU)
        processor_describe(capabilities);
    capabilities->max_workgroup_size =
        smaller(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]);
    capabilities->max_shared_bytes = limits->maxComputeSharedMemorySize;
    capabilities->max_workgroups = limits->maxComputeWorkGroupCount[0];
    capabilities->max_loop_trips = INT32_MAX;
    capabilities->max_span_bytes = 2 * GIB - MIB;
    capabilities->max_submit_cost = capabilities->kind == VKE_DEVICE_INTEGRATED
                                        ? INTEGRATED_SUBMIT_NANOSECONDS
                                        : SUBMIT_NANOSECONDS;

    // Every allocation has one buffer that spans it.
    VkPhysicalDeviceMaintenance4Properties buffers = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES};
    read_extension(candidate->handle, VK_KHR_MAINTENANCE_4_EXTENSION_NAME, &buffers);
    uint64_t allocation = version11.maxMemoryAllocationSize;
    if (buffers.maxBufferSize > 0 && allocation > buffers.maxBufferSize)
        allocation = buffers.maxBufferSize;
    if (allocation > (uint64_t)capabilities->heap_bytes)
        allocation = (uint64_t)capabilities->heap_bytes;
    capabilities->max_allocation_bytes =
        ((int64_t)allocation - BUFFER_SLACK) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
    capabilities->texel_buffers =
        capabilities->kind == VKE_DEVICE_CPU &&
        allocation <= (uint64_t)limits->maxTexelBufferElements * BINDING_ALIGNMENT;
    if (version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
        apply_lavapipe_quirks(version12.driverInfo, capabilities);
    if (version12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY)
        capabilities_apply_nvidia_quirks(capabilities);
    capabilities->int16 &= capabilities->fast_loads == LOADS_UNIFORM;
    read_view_bounds(limits, version11.subgroupSupportedOperations, capabilities);

    candidate->parameter_alignment = (int64_t)limits->minUniformBufferOffsetAlignment;
    candidate->timestamp_period = limits->timestampPeriod;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    // Intel's driver takes a file's read-only pages as writable ones, and can lose the device when
    // they are used. So only CPU drivers import.
    if (capabilities->kind == VKE_DEVICE_CPU)
        read_extension(candidate->handle, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, &host);
    capabilities->import_alignment = (int64_t)host.minImportedHostPointerAlignment;
    (void)snprintf(candidate->info.driver, sizeof candidate->info.driver, "%.250s %.250s",
                   version12.driverName, version12.driverInfo);
}

void candidate_update_info(struct candidate *candidate)
{
    const struct capabilities *capabilities = &candidate->capabilities;
    candidate->info.kind = capabilities->kind;
    candidate->info.memory_bytes = (uint64_t)capabilities->heap_bytes;
    candidate->info.dtypes = 0;
    for (unsigned dtype = 0; dtype < DTYPE_COUNT; dtype++)
        candidate->info.dtypes |= (uint32_t)capabilities_have_dtype(capabilities, dtype) << dtype;
}

vke_status probe_device(VkPhysicalDevice handle, struct candidate *candidate)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(handle, &properties);
    *candidate = (struct candidate){.handle = handle};
    candidate->capabilities.kind = kind_of(properties.deviceType);
    (void)snprintf(candidate->info.name, sizeof candidate->info.name, "%s", properties.deviceName);

    if (properties.apiVersion < VK_API_VERSION_1_2)
        return fail(VKE_ERROR_UNSUPPORTED, "%s lacks Vulkan 1.2", properties.deviceName);
    for (uint32_t family = 0; !probe_queue_family(candidate, family); family++)
        if (family == MAX_QUEUE_FAMILIES)
            return fail(VKE_ERROR_UNSUPPORTED, "%s lacks a compute queue", properties.deviceName);
    if (!read_features(candidate))
        return fail(VKE_ERROR_UNSUPPORTED, "%s lacks buffer device addresses",
                    properties.deviceName);
    read_memory(candidate);
    read_properties(candidate);
    candidate_update_info(candidate);
    return VKE_OK;
}
