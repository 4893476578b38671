// vkeinsum_vulkan.h. The test device's own Vulkan device stands in for the caller's.
#include "einsum/tensor.h"
#include "runtime/features.h"
#include "runtime/pool.h"
#include "tests/support/reference.h"

#include <sys/mman.h>
#include <vkeinsum_vulkan.h>

static int locks, unlocks;

static void count_call(void *counter)
{
    ++*(int *)counter;
}

static void count_unlock(void *context)
{
    (void)context;
    unlocks++;
}

static vke_status try_adopting(void (*change)(struct features *features), vke_device **adopted)
{
    const struct parts *host = parts_of(test_device()->runtime);
    struct features features;
    features_choose(&host->physical, &features);
    if (change)
        change(&features);
    VkDeviceCreateInfo created = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.chain};
    vke_vulkan_device_params params = {sizeof params,
                                       host->physical.handle,
                                       host->handle,
                                       &created,
                                       host->queue.handle,
                                       host->physical.queue_family,
                                       .lock_queue = count_call,
                                       .unlock_queue = count_unlock,
                                       .context = &locks};
    return vke_vulkan_device_adopt(&params, adopted);
}

static vke_device *adopt(void)
{
    vke_device *adopted = NULL;
    MUST(try_adopting(NULL, &adopted));
    return adopted;
}

// For wrapping the memory of a buffer from `skipped` bytes on.
static vke_vulkan_tensor_params params_over(const struct buffer *buffer, int64_t skipped,
                                            const struct shape *shape)
{
    int64_t offset = 0;
    VkBuffer handle = buffer_handle(buffer, &offset);
    return (vke_vulkan_tensor_params){sizeof(vke_vulkan_tensor_params),
                                      handle,
                                      (VkDeviceSize)(offset + skipped),
                                      (VkDeviceSize)(buffer_locate(buffer).bytes - skipped),
                                      VKE_VULKAN_BUFFER_USAGE,
                                      VKE_F32,
                                      shape->rank,
                                      .shape = shape->extents};
}

static vke_tensor *wrap(vke_device *device, const struct buffer *buffer, int64_t skipped,
                        struct shape shape)
{
    vke_vulkan_tensor_params params = params_over(buffer, skipped, &shape);
    vke_tensor *tensor = NULL;
    MUST(vke_vulkan_tensor_wrap(device, &params, &tensor));
    return tensor;
}

static void drop_float64(struct features *features)
{
    features->chain.features.shaderFloat64 = VK_FALSE;
}

static void drop_addresses(struct features *features)
{
    features->version12.bufferDeviceAddress = VK_FALSE;
}

Test(vulkan, features_that_are_off_are_not_used)
{
    vke_device *device = NULL;
    vke_tensor *tensor = NULL;
    cr_expect_eq(try_adopting(drop_addresses, &device), VKE_ERROR_UNSUPPORTED);
    cr_expect_not_null(strstr(vke_last_error(), "bufferDeviceAddress"));
    MUST(try_adopting(drop_float64, &device));
    cr_expect_eq(vke_tensor_create(device, VKE_F64, 0, NULL, &tensor), VKE_ERROR_UNSUPPORTED);
    vke_device_release(device);
}

Test(vulkan, two_wraps_of_one_buffer_are_seen_to_overlap)
{
    enum { LENGTH = 5000 };
    uint64_t state = 1;
    vke_device *device = adopt();
    vke_tensor *memory = small_whole_tensor(VKE_F32, SHAPE(LENGTH + 1), &state);
    element *before = tensor_elements(memory);
    vke_tensor *early = wrap(device, memory->storage->buffer, 0, SHAPE(LENGTH));
    vke_tensor *late = wrap(device, memory->storage->buffer, sizeof(float), SHAPE(LENGTH));
    MUST(vke_einsum_into("i->i", 1, &early, late));
    expect_elements("the shifted copy", late, before, 0);
    cr_expect(locks > 0 && locks == unlocks);

    VkBuffer handle = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    int64_t start = 0;
    MUST(vke_vulkan_tensor_buffer(late, &handle, &offset));
    cr_expect(handle == buffer_handle(memory->storage->buffer, &start));
    cr_expect_eq(offset, (VkDeviceSize)start + sizeof(float));
    free(before);
    vke_tensor_release(early);
    vke_tensor_release(late);
    vke_tensor_release(memory);
    vke_device_release(device);
}

Test(vulkan, a_bad_range_is_refused_and_a_good_one_given_back)
{
    uint64_t state = 1;
    int releases = 0;
    vke_device *device = adopt();
    vke_tensor *memory = small_whole_tensor(VKE_F32, SHAPE(64), &state), *tensor = NULL,
               *view = NULL;
    struct shape shape = SHAPE(63);
    vke_vulkan_tensor_params good = params_over(memory->storage->buffer, sizeof(float), &shape);
    good.on_release = count_call;
    good.context = &releases;
    good.is_read_only = true;
    vke_vulkan_tensor_params bad[] = {good, good, good, good, good, good};
    bad[0].size -= sizeof(float);
    bad[1].offset += 1;
    bad[2].usage = 0;
    bad[3].size = (VkDeviceSize)GIB;
    bad[4].strides = (int64_t[]){-1};
    bad[5].struct_size = 0;
    for (int index = 0; index < COUNT_OF(bad); index++)
        cr_expect_neq(vke_vulkan_tensor_wrap(device, &bad[index], &tensor), VKE_OK, "case %d",
                      index);
    cr_expect_eq(vke_vulkan_tensor_wrap(test_device(), &good, &tensor), VKE_ERROR_ARGUMENT);

    MUST(vke_vulkan_tensor_wrap(device, &good, &tensor));
    cr_expect_eq(vke_tensor_view(tensor, 0, NULL, NULL, -1, &view), VKE_ERROR_SHAPE);
    cr_expect_eq(vke_einsum_into("i->i; 0", 1, &tensor, tensor), VKE_ERROR_ARGUMENT);
    MUST(vke_einsum("i->", 1, &tensor, &view));
    vke_tensor_release(tensor);
    cr_expect_eq(releases, 0);
    MUST(vke_device_wait(device));
    cr_expect_eq(releases, 1);
    vke_tensor_release(view);
    vke_tensor_release(memory);
    vke_device_release(device);
}

Test(vulkan, work_waits_for_a_semaphore_while_the_host_goes_on)
{
    VkDevice handle = device_handle(test_device()->runtime);
    VkSemaphore timeline = VK_NULL_HANDLE;
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    cr_assert_eq(vkCreateSemaphore(handle, &info, NULL, &timeline), VK_SUCCESS);
    vke_device *device = adopt();
    vke_tensor *memory = tensor_of(VKE_F32, SHAPE(3), (element[]){1, 2, 3}), *sum = NULL;
    vke_tensor *wrapped = wrap(device, memory->storage->buffer, 0, SHAPE(3));
    float *mapped = buffer_map(memory->storage->buffer);
    MUST(vke_device_wait(test_device()));

    MUST(vke_vulkan_wait(device, timeline, 1));
    MUST(vke_einsum("i->", 1, &wrapped, &sum));
    MUST(vke_vulkan_signal(device, timeline, 2));
    const uint64_t done = 2, short_while = 50000000;
    VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &done};
    cr_expect_eq(vkWaitSemaphores(handle, &wait, short_while), VK_TIMEOUT);
    cr_expect_eq(device_statistics(device->runtime).waits, 0);
    if (mapped)
        mapped[0] = 11;
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1};
    cr_assert_eq(vkSignalSemaphore(handle, &signal), VK_SUCCESS);
    cr_expect_eq(vkWaitSemaphores(handle, &wait, UINT64_MAX), VK_SUCCESS);
    expect_elements("the sum", sum, (element[]){mapped ? 16 : 6}, 0);

    vke_tensor_release(sum);
    vke_tensor_release(wrapped);
    vke_tensor_release(memory);
    vke_device_release(device);
    vkDestroySemaphore(handle, timeline, NULL);
}

// The tensor ends where unreadable pages begin, so on lavapipe a stray load crashes the test.
Test(vulkan, kernels_stay_within_the_range)
{
    enum { SIDE = 333, BYTES = 512 * 1024, GUARD_BYTES = 64 * 1024 };
    struct device *host = test_device()->runtime;
    if (test_capabilities()->kind != VKE_DEVICE_CPU || buffer_import_alignment(host) == 0)
        cr_skip_test("only a CPU driver reads through the host's page tables");
    float *memory =
        mmap(NULL, BYTES + GUARD_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct buffer *buffer = NULL;
    MUST(buffer_import(host, memory, BYTES, (struct on_release){0}, &buffer));
    for (size_t index = 0; index < BYTES / sizeof *memory; index++)
        memory[index] = (float)(index % 5);
    cr_assert_eq(mprotect(memory + BYTES / sizeof *memory, GUARD_BYTES, PROT_NONE), 0);

    vke_device *device = adopt();
    vke_tensor *matrix =
        wrap(device, buffer, BYTES - (int64_t)sizeof(float) * SIDE * SIDE, SHAPE(SIDE, SIDE));
    vke_tensor *strip =
        wrap(device, buffer, BYTES - (int64_t)sizeof(float) * 12 * SIDE, SHAPE(12, SIDE));
    static const char *const specs[] = {"ij->ij; 2 * a", "ij->ji", "ij->i", "ij->j"};
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_like_reference(specs[index], 1, &matrix, 0);
    expect_like_reference("ik,kj->ij", OPERANDS(strip, matrix), 0);
    // Just past the last row lie the unreadable pages.
    const int32_t rows[] = {SIDE - 1, SIDE, SIDE + 1, -1, INT32_MAX, INT32_MIN};
    vke_tensor *indices = NULL;
    MUST(vke_tensor_from_host(device, VKE_I32, 1, (int64_t[]){COUNT_OF(rows)}, rows, &indices));
    expect_like_reference("[@b|0]j,i->ij", OPERANDS(matrix, indices), 0);
    expect_like_reference("[i+1|reflect][j+1|0]->ij", OPERANDS(matrix), 0);
    vke_tensor_release(indices);
    vke_tensor_release(strip);
    vke_tensor_release(matrix);
    vke_device_release(device);
    buffer_destroy(buffer);
    munmap(memory, BYTES + GUARD_BYTES);
}
