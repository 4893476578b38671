#include "tests/faults/injection.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_BLOCKS = 1 << 14, GARBAGE = 0xA5 };

static struct armed {
    bool is_armed;
    enum fault fault;
    long spared;
    const char *struck;
} armed;

// Kept by address, as free() may also be given what the C library allocated.
static void *blocks[MAX_BLOCKS];
static long block_count, object_count;

void fault_arm(enum fault fault, long spared)
{
    armed = (struct armed){true, fault, spared};
}

const char *fault_disarm(void)
{
    armed.is_armed = false;
    return armed.struck;
}

long live_host_blocks(void)
{
    return block_count;
}

long live_vulkan_objects(void)
{
    return object_count;
}

static bool strikes(const char *function, bool can_lose_device)
{
    if (!armed.is_armed || (armed.fault == FAULT_LOSS && !can_lose_device))
        return false;
    if (armed.struck)
        return armed.fault != FAULT_ONCE;
    if (armed.spared-- > 0)
        return false;
    armed.struck = function;
    return true;
}

static void *remember(void *block)
{
    if (block_count == MAX_BLOCKS)
        abort();
    if (block)
        blocks[block_count++] = block;
    return block;
}

static void forget(const void *block)
{
    for (long index = block_count - 1; block && index >= 0; index--) {
        if (blocks[index] == block) {
            blocks[index] = blocks[--block_count];
            return;
        }
    }
}

// Vulkan leaves the outputs of a failed call undefined.
static VkResult spoil(void *output, size_t bytes)
{
    memset(output, GARBAGE, bytes);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult count_object(VkResult result)
{
    object_count += result == VK_SUCCESS;
    return result;
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
// clang-format off

// Starts the definition of a function's wrapper. CMakeLists.txt reads the lines that start with WRAP.
#define WRAP(function, type, ...) \
    __typeof__(function) __real_##function, __wrap_##function; \
    type __wrap_##function(__VA_ARGS__)

#define WRAP_CALL(function, arguments, ...) \
    WRAP(function, VkResult, __VA_ARGS__) { \
        return strikes(#function, false) ? VK_ERROR_OUT_OF_HOST_MEMORY : __real_##function arguments; \
    }

// `made` receives something that is freed along with its parent.
#define WRAP_OBTAIN(function, arguments, ...) \
    WRAP(function, VkResult, __VA_ARGS__) { \
        return strikes(#function, false) ? spoil(made, sizeof *made) : __real_##function arguments; \
    }

#define WRAP_MAKE(function, arguments, ...) \
    WRAP(function, VkResult, __VA_ARGS__) { \
        return strikes(#function, false) ? spoil(made, sizeof *made) \
                                         : count_object(__real_##function arguments); \
    }

#define WRAP_CREATE(function, Info, Handle) \
    WRAP_MAKE(function, (device, info, host, made), \
              VkDevice device, const Info *info, const VkAllocationCallbacks *host, Handle *made)

#define WRAP_DESTROY(function, Handle) \
    WRAP(function, void, VkDevice device, Handle handle, const VkAllocationCallbacks *host) { \
        object_count -= handle != VK_NULL_HANDLE; \
        __real_##function(device, handle, host); \
    }

#define WRAP_DESTROY_PARENT(function, Handle) \
    WRAP(function, void, Handle handle, const VkAllocationCallbacks *host) { \
        object_count -= handle != VK_NULL_HANDLE; \
        __real_##function(handle, host); \
    }

// A device that is really lost no longer touches its memory, so this one is left to finish first.
#define WRAP_LOSABLE(function, arguments, ...) \
    WRAP(function, VkResult, __VA_ARGS__) { \
        if (!strikes(#function, true)) \
            return __real_##function arguments; \
        return armed.fault == FAULT_LOSS ? lose_device() : VK_ERROR_OUT_OF_HOST_MEMORY; \
    }

static VkDevice last_device;

static VkResult lose_device(void)
{
    (void)vkDeviceWaitIdle(last_device);
    return VK_ERROR_DEVICE_LOST;
}

WRAP(malloc, void *, size_t bytes)
{
    return strikes("malloc", false) ? NULL : remember(__real_malloc(bytes));
}

WRAP(calloc, void *, size_t count, size_t bytes)
{
    return strikes("calloc", false) ? NULL : remember(__real_calloc(count, bytes));
}

WRAP(realloc, void *, void *block, size_t bytes)
{
    if (strikes("realloc", false))
        return NULL;
    forget(block);
    return remember(__real_realloc(block, bytes));
}

WRAP(free, void, void *block)
{
    forget(block);
    __real_free(block);
}

WRAP(vkGetDeviceQueue, void, VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    last_device = device;
    __real_vkGetDeviceQueue(device, family, index, queue);
}

WRAP_MAKE(vkCreateInstance, (info, host, made),
          const VkInstanceCreateInfo *info, const VkAllocationCallbacks *host, VkInstance *made)
WRAP_MAKE(vkCreateDevice, (physical, info, host, made), VkPhysicalDevice physical,
          const VkDeviceCreateInfo *info, const VkAllocationCallbacks *host, VkDevice *made)
WRAP_MAKE(vkCreateComputePipelines, (device, cache, count, info, host, made),
          VkDevice device, VkPipelineCache cache, uint32_t count,
          const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *host, VkPipeline *made)
WRAP_CREATE(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
WRAP_CREATE(vkCreateBuffer, VkBufferCreateInfo, VkBuffer)
WRAP_CREATE(vkCreateBufferView, VkBufferViewCreateInfo, VkBufferView)
WRAP_CREATE(vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool)
WRAP_CREATE(vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool)
WRAP_CREATE(vkCreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout)
WRAP_CREATE(vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout)
WRAP_CREATE(vkCreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool)
WRAP_CREATE(vkCreateSemaphore, VkSemaphoreCreateInfo, VkSemaphore)
WRAP_CREATE(vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)

WRAP_DESTROY_PARENT(vkDestroyInstance, VkInstance)
WRAP_DESTROY_PARENT(vkDestroyDevice, VkDevice)
WRAP_DESTROY(vkDestroyPipeline, VkPipeline)
WRAP_DESTROY(vkFreeMemory, VkDeviceMemory)
WRAP_DESTROY(vkDestroyBuffer, VkBuffer)
WRAP_DESTROY(vkDestroyBufferView, VkBufferView)
WRAP_DESTROY(vkDestroyCommandPool, VkCommandPool)
WRAP_DESTROY(vkDestroyDescriptorPool, VkDescriptorPool)
WRAP_DESTROY(vkDestroyDescriptorSetLayout, VkDescriptorSetLayout)
WRAP_DESTROY(vkDestroyPipelineLayout, VkPipelineLayout)
WRAP_DESTROY(vkDestroyQueryPool, VkQueryPool)
WRAP_DESTROY(vkDestroySemaphore, VkSemaphore)
WRAP_DESTROY(vkDestroyShaderModule, VkShaderModule)

WRAP_OBTAIN(vkAllocateCommandBuffers, (device, info, made),
            VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made)
WRAP_OBTAIN(vkAllocateDescriptorSets, (device, info, made),
            VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *made)
WRAP_OBTAIN(vkMapMemory, (device, memory, offset, size, flags, made), VkDevice device,
            VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size, VkFlags flags, void **made)
WRAP_OBTAIN(vkEnumeratePhysicalDevices, (instance, made, devices),
            VkInstance instance, uint32_t *made, VkPhysicalDevice *devices)
WRAP_OBTAIN(vkEnumerateDeviceExtensionProperties, (physical, layer, made, extensions),
            VkPhysicalDevice physical, const char *layer, uint32_t *made,
            VkExtensionProperties *extensions)

WRAP_CALL(vkBindBufferMemory, (device, buffer, memory, offset),
          VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
WRAP_CALL(vkBeginCommandBuffer, (commands, info),
          VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
WRAP_CALL(vkEndCommandBuffer, (commands), VkCommandBuffer commands)
WRAP_CALL(vkResetCommandPool, (device, pool, flags), VkDevice device, VkCommandPool pool, VkFlags flags)
WRAP_CALL(vkResetDescriptorPool, (device, pool, flags),
          VkDevice device, VkDescriptorPool pool, VkFlags flags)

WRAP_LOSABLE(vkQueueSubmit, (queue, count, info, fence),
             VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence)
WRAP_LOSABLE(vkQueueWaitIdle, (queue), VkQueue queue)
WRAP_LOSABLE(vkWaitSemaphores, (device, info, timeout),
             VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
WRAP_LOSABLE(vkGetSemaphoreCounterValue, (device, semaphore, value),
             VkDevice device, VkSemaphore semaphore, uint64_t *value)
WRAP_LOSABLE(vkGetQueryPoolResults, (device, pool, first, count, bytes, data, stride, flags),
             VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t bytes,
             void *data, VkDeviceSize stride, VkFlags flags)

// clang-format on
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
