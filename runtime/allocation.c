#include "runtime/allocation.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT
#define COPIED (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define PARAMETER_USAGE                                                                            \
    (VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |                    \
     VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define TENSOR_USAGE                                                                               \
    (COPIED | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |      \
     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
#define HOST_HANDLE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

struct recipe {
    VkBufferUsageFlags usage;
    VkMemoryPropertyFlags preferred, required;
    uint32_t excluded_types;               // bits
    const void *buffer_next, *memory_next; // structs that extend the two requests
};

static struct recipe recipe_for(const struct device *device, enum memory_use use)
{
    if (use == MEMORY_PARAMETERS)
        return (struct recipe){PARAMETER_USAGE, MAPPABLE | LOCAL, MAPPABLE};
    if (use == MEMORY_STAGING)
        return (struct recipe){COPIED, MAPPABLE | CACHED, MAPPABLE};
    if (device_capabilities(device)->host_visible)
        return (struct recipe){TENSOR_USAGE, LOCAL | MAPPABLE | CACHED, MAPPABLE};
    return (struct recipe){TENSOR_USAGE | parts_of(device)->buffer_usage, LOCAL, LOCAL};
}

// Vulkan orders memory types so that the first match is the best one.
static vke_status allocate(struct device *device, struct recipe recipe, VkMemoryPropertyFlags flags,
                           struct allocation *allocation)
{
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device_handle(device), allocation->handle, &requirements);
    VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .pNext = recipe.memory_next,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkPhysicalDeviceMemoryProperties *memory = &parts_of(device)->physical.memory;
    for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
        if (!((requirements.memoryTypeBits & ~recipe.excluded_types) >> type & 1) ||
            (memory->memoryTypes[type].propertyFlags & flags) != flags)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .pNext = recipe.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressable : NULL,
            .allocationSize = requirements.size,
            .memoryTypeIndex = type,
        };
        return VULKAN_MAKE(device, &allocation->memory, vkAllocateMemory, device_handle(device),
                           &info, NULL);
    }
    return fail(VKE_ERROR_UNSUPPORTED, "the device has no suitable type of memory");
}

// Lets shaders reach it.
static vke_status connect(struct device *device, struct allocation *allocation)
{
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = allocation->handle};
    allocation->address = vkGetBufferDeviceAddress(device_handle(device), &address);
    if (!device_capabilities(device)->texel_buffers)
        return VKE_OK;
    VkBufferViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = allocation->handle,
                                   .format = VK_FORMAT_R32G32B32A32_UINT,
                                   .range = VK_WHOLE_SIZE};
    return VULKAN_MAKE(device, &allocation->texels, vkCreateBufferView, device_handle(device),
                       &view, NULL);
}

static vke_status build(struct device *device, struct recipe recipe, int64_t bytes,
                        struct allocation *allocation)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = recipe.buffer_next,
                               .size = (VkDeviceSize)bytes,
                               .usage = recipe.usage};
    TRY(VULKAN_MAKE(device, &allocation->handle, vkCreateBuffer, device_handle(device), &info,
                    NULL));
    vke_status status = allocate(device, recipe, recipe.preferred, allocation);
    if (status != VKE_OK && recipe.required != recipe.preferred && device_check(device) == VKE_OK)
        status = allocate(device, recipe, recipe.required, allocation);
    TRY(status);
    TRY(VULKAN(device, vkBindBufferMemory, device_handle(device), allocation->handle,
               allocation->memory, 0));
    if (recipe.required & MAPPABLE)
        TRY(VULKAN(device, vkMapMemory, device_handle(device), allocation->memory, 0, VK_WHOLE_SIZE,
                   0, (void **)&allocation->mapped));
    return recipe.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? connect(device, allocation)
                                                                    : VKE_OK;
}

vke_status allocation_check_size(const struct device *device, int64_t bytes)
{
    int64_t limit = device_capabilities(device)->max_allocation_bytes;
    if (bytes > limit)
        return fail(VKE_ERROR_LIMIT,
                    "%" PRId64 " bytes are beyond this device's limit of %" PRId64
                    " for one allocation",
                    bytes, limit);
    return VKE_OK;
}

// Reading the budget needs only the physical device to have the extension, so it serves adopted
// devices too.
int64_t allocation_headroom(const struct device *device)
{
    const struct candidate *physical = &parts_of(device)->physical;
    if (!physical->has_budget)
        return physical->capabilities.heap_bytes;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
    vkGetPhysicalDeviceMemoryProperties2(physical->handle, &properties);
    return (int64_t)budget.heapBudget[physical->heap] - (int64_t)budget.heapUsage[physical->heap];
}

static vke_status build_imported(struct device *device, const void *address, int64_t bytes,
                                 struct allocation *allocation)
{
    PFN_vkGetMemoryHostPointerPropertiesEXT get_pointer_properties =
        (PFN_vkGetMemoryHostPointerPropertiesEXT)vkGetDeviceProcAddr(
            device_handle(device), "vkGetMemoryHostPointerPropertiesEXT");
    VkMemoryHostPointerPropertiesEXT properties = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    TRY(VULKAN(device, get_pointer_properties, device_handle(device), HOST_HANDLE, address,
               &properties));
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = HOST_HANDLE};
    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_HANDLE,
        .pHostPointer = (void *)address};
    struct recipe recipe = {.usage = TENSOR_USAGE,
                            .preferred = MAPPABLE,
                            .required = MAPPABLE,
                            .excluded_types = ~properties.memoryTypeBits,
                            .buffer_next = &external,
                            .memory_next = &import};
    return build(device, recipe, bytes, allocation);
}

// lavapipe's own memory has small pages, which are slow to touch for the first time. On Mesa 26 it
// is also a shared mapping of a file, which some builds have the system write to a disk.
static vke_status build_in_huge_pages(struct device *device, int64_t bytes,
                                      struct allocation *allocation)
{
    bytes = round_up(bytes, device_capabilities(device)->import_alignment);
    size_t mapped_bytes = (size_t)bytes + HUGE_PAGE_BYTES;
    char *pages =
        mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return fail(VKE_ERROR_MEMORY, "out of device memory");
    allocation->pages = pages;
    allocation->pages_bytes = mapped_bytes;
    char *start = pages + -(uintptr_t)pages % HUGE_PAGE_BYTES;
    (void)madvise(start, (size_t)bytes, MADV_HUGEPAGE); // the system may have none
    return build_imported(device, start, bytes, allocation);
}

vke_status allocation_create(struct device *device, enum memory_use use, int64_t bytes,
                             struct allocation *allocation)
{
    const struct capabilities *capabilities = device_capabilities(device);
    // Only CPU drivers import.
    bool takes_our_pages = capabilities->host_visible && capabilities->import_alignment > 0;
    vke_status status = use == MEMORY_TENSORS && takes_our_pages
                            ? build_in_huge_pages(device, bytes, allocation)
                            : build(device, recipe_for(device, use), bytes, allocation);
    if (status != VKE_OK)
        allocation_destroy(device, allocation);
    return status;
}

vke_status allocation_import(struct device *device, const void *address, int64_t bytes,
                             struct allocation *allocation)
{
    if (build_imported(device, address, bytes, allocation) == VKE_OK)
        return VKE_OK;
    allocation_destroy(device, allocation);
    TRY(device_check(device));
    // Drivers refuse read-only and file-backed pages with all sorts of results.
    return fail(VKE_ERROR_UNSUPPORTED, "the device cannot import this memory: %s", error_message());
}

void allocation_destroy(struct device *device, struct allocation *allocation)
{
    vkDestroyBufferView(device_handle(device), allocation->texels, NULL);
    if (!allocation->is_callers)
        vkDestroyBuffer(device_handle(device), allocation->handle, NULL);
    vkFreeMemory(device_handle(device), allocation->memory, NULL);
    if (allocation->pages)
        munmap(allocation->pages, allocation->pages_bytes);
    *allocation = (struct allocation){0};
}
