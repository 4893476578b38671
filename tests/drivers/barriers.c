// The barriers that reach the command buffer. lavapipe runs commands in turn whatever they are, and
// the validation layer cannot follow device addresses, so nothing else would miss one.
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "tests/drivers/wrap.h"
#include "tests/support/tensors.h"

#include <string.h>

enum { LENGTH = 64 };

// D is a dispatch and C a copy. | orders all work before it against all work after it, and H shows
// what was written to the host. ? is a barrier that does neither.
static char encoded[64];

static void note(char command)
{
    if (strlen(encoded) + 1 < sizeof encoded)
        encoded[strlen(encoded)] = command;
}

static bool covers(VkFlags given, VkFlags needed)
{
    return (given & needed) == needed;
}

static char classify(VkFlags earlier, VkFlags later, const VkMemoryBarrier *barrier)
{
    const VkFlags work = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    const VkFlags reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
    if (!barrier || !covers(earlier, work) || !covers(barrier->srcAccessMask, writes))
        return '?';
    if (covers(later, work) && covers(barrier->dstAccessMask, reads | writes))
        return '|';
    return later & VK_PIPELINE_STAGE_HOST_BIT && barrier->dstAccessMask & VK_ACCESS_HOST_READ_BIT
               ? 'H'
               : '?';
}

WRAP(vkCmdPipelineBarrier, void, VkCommandBuffer commands, VkFlags earlier, VkFlags later,
     VkFlags flags, uint32_t count, const VkMemoryBarrier *barriers, uint32_t buffer_count,
     const VkBufferMemoryBarrier *buffers, uint32_t image_count, const VkImageMemoryBarrier *images)
{
    note(classify(earlier, later, count > 0 ? barriers : NULL));
    __real_vkCmdPipelineBarrier(commands, earlier, later, flags, count, barriers, buffer_count,
                                buffers, image_count, images);
}

WRAP(vkCmdDispatch, void, VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    note('D');
    __real_vkCmdDispatch(commands, x, y, z);
}

WRAP(vkCmdCopyBuffer, void, VkCommandBuffer commands, VkBuffer source, VkBuffer target,
     uint32_t count, const VkBufferCopy *regions)
{
    note('C');
    __real_vkCmdCopyBuffer(commands, source, target, count, regions);
}

static void hide_memory(struct capabilities *capabilities)
{
    capabilities->host_visible = false;
}

static vke_tensor *vectors[4];
static float values[LENGTH];

static vke_tensor *upload(void)
{
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_from_host(test_device(), VKE_F32, 1, (int64_t[]){LENGTH}, values, &tensor));
    return tensor;
}

// Submits, and compares what has been encoded since the last call.
static void expect_encoded(const char *expected, const char *what)
{
    MUST(vke_device_wait(test_device()));
    cr_expect_str_eq(encoded, expected, "%s: %s, not %s", what, encoded, expected);
    memset(encoded, 0, sizeof encoded);
}

static void upload_vectors(void)
{
    test_device_narrow(hide_memory);
    for (int index = 0; index < COUNT_OF(vectors); index++)
        vectors[index] = upload();
    expect_encoded("|CCCCH", "independent uploads");
}

static void release_vectors(void)
{
    for (int index = 0; index < COUNT_OF(vectors); index++)
        vke_tensor_release(vectors[index]);
}

TestSuite(barriers, .init = upload_vectors, .fini = release_vectors);

static void map(vke_tensor *source, vke_tensor *target)
{
    MUST(vke_einsum_into("i->i; a + 1", 1, &source, target));
}

Test(barriers, part_dispatches_that_conflict_and_no_others)
{
    // Each follows a dispatch that reads vector 0 and writes vector 1.
    static const struct {
        int source, target;
        const char *expected, *what;
    } seconds[] = {
        {1, 2, "|D|DH", "read after write"},  {2, 0, "|D|DH", "write after read"},
        {2, 1, "|D|DH", "write after write"}, {0, 2, "|DDH", "read after read"},
        {2, 3, "|DDH", "nothing shared"},
    };
    for (int index = 0; index < COUNT_OF(seconds); index++) {
        map(vectors[0], vectors[1]);
        map(vectors[seconds[index].source], vectors[seconds[index].target]);
        expect_encoded(seconds[index].expected, seconds[index].what);
    }
    map(vectors[0], vectors[1]);
    map(vectors[0], vectors[2]);
    map(vectors[1], vectors[3]);
    map(vectors[2], vectors[0]);
    expect_encoded("|DD|DDH", "one barrier for all that came before");
}

Test(barriers, follow_the_ranges_of_views)
{
    vke_tensor *views[3];
    static const int64_t starts[] = {0, LENGTH / 2, LENGTH / 2 - 1};
    for (int index = 0; index < COUNT_OF(views); index++)
        MUST(vke_tensor_view(vectors[0], 1, (int64_t[]){LENGTH / 2}, (int64_t[]){1}, starts[index],
                             &views[index]));
    map(views[0], views[0]);
    map(views[1], views[1]);
    expect_encoded("|DDH", "halves of one tensor");
    map(views[0], views[0]);
    map(views[2], views[2]);
    expect_encoded("|D|DH", "views that share one element");
    for (int index = 0; index < COUNT_OF(views); index++)
        vke_tensor_release(views[index]);
}

Test(barriers, guard_memory_that_is_reused)
{
    uint64_t address = buffer_address(vectors[0]->storage->buffer);
    map(vectors[0], vectors[1]);
    vke_tensor_release(vectors[0]);
    MUST(vke_einsum("i->i; a + 1", 1, &vectors[2], &vectors[0]));
    cr_assert_eq(buffer_address(vectors[0]->storage->buffer), address);
    expect_encoded("|D|DH", "a result in memory that is still read");

    map(vectors[0], vectors[1]);
    vke_tensor_release(vectors[0]);
    vectors[0] = upload();
    cr_assert_eq(buffer_address(vectors[0]->storage->buffer), address);
    expect_encoded("|D|CH", "an upload into memory that is still read");
}

Test(barriers, order_staging_copies_with_dispatches)
{
    vke_tensor *fresh = upload();
    map(fresh, vectors[1]);
    MUST(vke_tensor_to_host(vectors[1], values, sizeof values));
    expect_encoded("|C|D|CH", "up, through a kernel, and down");
    map(fresh, vectors[1]);
    MUST(vke_tensor_to_host(fresh, values, sizeof values));
    expect_encoded("|DCH", "a download of what is only read");
    vke_tensor_release(fresh);
}
