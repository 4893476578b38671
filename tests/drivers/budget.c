// Memory that other programs hold too, and the limit on a buffer.
#include "runtime/features.h"
#include "runtime/parts.h"
#include "tests/drivers/pretence.h"

#include <time.h>

// What the rest of the process uses. Our own use is counted in whole MiB, to leave out the slack.
#define OTHER_USE (10 * MIB)

static vke_device *opened;
static struct device *device;
static int64_t budget_bytes, allocated_bytes;
static VkDeviceSize refused_bytes = UINT64_MAX; // the least that cannot be allocated
static struct {
    VkDeviceMemory memory;
    int64_t bytes;
} allocations[16];

WRAP(vkAllocateMemory, VkResult, VkDevice handle, const VkMemoryAllocateInfo *info,
     const VkAllocationCallbacks *host, VkDeviceMemory *made)
{
    static int count;
    if (info->allocationSize >= refused_bytes)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = __real_vkAllocateMemory(handle, info, host, made);
    if (budget_bytes && result == VK_SUCCESS) {
        cr_assert_lt(count, COUNT_OF(allocations));
        allocations[count].memory = *made;
        allocated_bytes += allocations[count++].bytes = (int64_t)info->allocationSize / MIB * MIB;
    }
    return result;
}

WRAP(vkFreeMemory, void, VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *host)
{
    for (int index = 0; index < COUNT_OF(allocations); index++) {
        if (allocations[index].memory == memory) {
            allocated_bytes -= allocations[index].bytes;
            allocations[index].bytes = 0;
        }
    }
    __real_vkFreeMemory(handle, memory, host);
}

WRAP(vkGetPhysicalDeviceMemoryProperties2, void, VkPhysicalDevice physical,
     VkPhysicalDeviceMemoryProperties2 *properties)
{
    __real_vkGetPhysicalDeviceMemoryProperties2(physical, properties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        find_link(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    for (uint32_t heap = 0; budget && budget_bytes && heap < VK_MAX_MEMORY_HEAPS; heap++) {
        budget->heapBudget[heap] = (VkDeviceSize)budget_bytes;
        budget->heapUsage[heap] = (VkDeviceSize)(OTHER_USE + allocated_bytes);
    }
}

static void open_within(int64_t bytes)
{
    budget_bytes = bytes;
    pretence.added_extension = bytes ? VK_EXT_MEMORY_BUDGET_EXTENSION_NAME : NULL;
    pretence.hidden_extension = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
    opened = open_pretender();
    device = opened->runtime;
}

static void close_device(void)
{
    vke_device_release(opened);
}

TestSuite(budget, .fini = close_device);

static struct buffer *buffer_of(int64_t bytes)
{
    struct buffer *buffer = NULL;
    MUST(buffer_create(device, bytes, &buffer));
    return buffer;
}

static int64_t reserved_bytes(void)
{
    return (int64_t)device_statistics(device).reserved_bytes;
}

Test(budget, less_all_use_but_the_unused_pool_is_available)
{
    open_within(100 * MIB);
    cr_expect_eq(device_available_bytes(device), 90 * MIB);
    struct buffer *large = buffer_of(40 * MIB), *small = buffer_of(MIB);
    cr_expect_eq(device_available_bytes(device), 49 * MIB);
    buffer_destroy(large);
    cr_expect_eq(device_available_bytes(device), 89 * MIB);
    cr_expect_gt(reserved_bytes(), 40 * MIB);
    budget_bytes = 5 * MIB;
    cr_expect_eq(device_available_bytes(device), 0);
    buffer_destroy(small);
}

Test(budget, without_one_the_heap_less_our_buffers_is_available)
{
    open_within(0);
    buffer_destroy(buffer_of(40 * MIB));
    struct buffer *small = buffer_of(MIB);
    cr_expect_eq(device_available_bytes(device), device_capabilities(device)->heap_bytes - MIB);
    buffer_destroy(small);
}

Test(budget, the_pool_is_emptied_before_it_grows_beyond)
{
    open_within(100 * MIB);
    buffer_destroy(buffer_of(20 * MIB));
    buffer_destroy(buffer_of(40 * MIB));
    cr_expect_eq(reserved_bytes(), 60 * MIB);
    buffer_destroy(buffer_of(50 * MIB));
    cr_expect_eq(reserved_bytes(), 50 * MIB);
    buffer_destroy(buffer_of(120 * MIB)); // the budget is an estimate, so the driver decides
}

Test(budget, the_pool_gives_back_what_other_programs_have_taken)
{
    open_within(100 * MIB);
    struct buffer *buffers[] = {buffer_of(20 * MIB), buffer_of(20 * MIB), buffer_of(20 * MIB)};
    buffer_destroy(buffers[0]);
    buffer_destroy(buffers[1]);
    budget_bytes = 60 * MIB;
    cr_expect_eq(device_available_bytes(device), 30 * MIB);
    cr_expect_eq(reserved_bytes(), 40 * MIB);

    budget_bytes = 20 * MIB;
    nanosleep(&(struct timespec){.tv_nsec = 101000000}, NULL); // until the pool looks again
    buffer_destroy(buffers[2]);
    cr_expect_eq(reserved_bytes(), 0);
}

Test(budget, no_buffer_is_beyond_the_drivers_limit)
{
    pretence = (struct pretence){.max_buffer_bytes = 32 * MIB};
    open_within(0);
    if (!has_extension(parts_of(device)->physical.handle, VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
        cr_skip_test("this driver has no such limit");
    struct buffer *buffer = NULL;
    cr_expect_eq(buffer_create(device, 32 * MIB - BUFFER_SLACK + 1, &buffer), VKE_ERROR_LIMIT);
    buffer_destroy(buffer_of(32 * MIB - BUFFER_SLACK));
}

// No order avoids an intermediate of SIDE^3 elements, which is 19 MiB.
enum { SIDE = 170 };
#define CLIQUE "ij,jk,kl,li,ik,jl->"

// Gives the most memory that was in use.
static int64_t count_cliques(bool as_plan)
{
    vke_tensor *ones = NULL, *result = NULL;
    vke_plan *plan = NULL;
    MUST(vke_tensor_create(opened, VKE_I32, 2, (int64_t[]){SIDE, SIDE}, &ones));
    MUST(vke_einsum_into("ij->ij; a + 1", 1, &ones, ones));
    vke_tensor *operands[] = {ones, ones, ones, ones, ones, ones};
    vke_plan_params params = {sizeof params, CLIQUE, .operand_count = 6, .operands = operands};
    if (as_plan)
        MUST(vke_plan_create(opened, &params, &plan));
    MUST(as_plan ? vke_plan_run(plan, 6, operands, NULL, &result)
                 : vke_einsum(CLIQUE, 6, operands, &result));
    int32_t count = 0;
    MUST(vke_tensor_to_host(result, &count, sizeof count));
    cr_expect_eq(count, SIDE * SIDE * SIDE * SIDE);
    vke_plan_release(plan);
    vke_tensor_release(result);
    vke_tensor_release(ones);
    return (int64_t)device_statistics(device).peak_bytes;
}

Test(budget, calls_and_plans_are_sliced_to_what_is_free)
{
    open_within(OTHER_USE + 12 * MIB);
    cr_expect_leq(count_cliques(false), 12 * MIB);
    cr_expect_leq(count_cliques(true), 12 * MIB);
    budget_bytes = 200 * MIB;
    cr_expect_gt(count_cliques(false), 18 * MIB);
}

Test(budget, work_is_planned_again_within_less_when_an_allocation_fails)
{
    open_within(0);
    refused_bytes = 6 * MIB;
    count_cliques(false);
    count_cliques(true);
}
