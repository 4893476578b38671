// The pool, and transfers with and without staging.
#include "runtime/memory.h"
#include "runtime/numbers.h"
#include "tests/support/tensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SMALL_HEAP (64 * MIB)

static struct buffer *buffer_of(int64_t bytes)
{
    struct buffer *buffer = NULL;
    MUST(buffer_create(test_device()->runtime, bytes, &buffer));
    return buffer;
}

static vke_device_statistics statistics(void)
{
    return device_statistics(test_device()->runtime);
}

static void shrink_heap(struct capabilities *capabilities)
{
    capabilities->heap_bytes = capabilities->max_allocation_bytes = SMALL_HEAP;
}

static void hide_memory(struct capabilities *capabilities)
{
    capabilities->host_visible = false;
}

Test(pool, small_buffers_share_a_slab_that_is_whole_again_once_they_are_gone)
{
    enum { SLOTS = 64, MAX_BYTES = 4000 };
    struct buffer *buffers[SLOTS] = {0};
    int64_t sizes[SLOTS] = {0};
    uint64_t state = 1;
    for (int round = 0; round < 1000; round++) {
        int slot = (int)random_below(&state, SLOTS);
        unsigned char mark[MAX_BYTES], found[MAX_BYTES];
        memset(mark, slot, sizeof mark);
        if (buffers[slot]) {
            MUST(buffer_read(buffers[slot], 0, found, sizes[slot]));
            cr_assert(memcmp(found, mark, (size_t)sizes[slot]) == 0, "buffers overlap");
        }
        buffer_destroy(buffers[slot]);
        sizes[slot] = random_below(&state, MAX_BYTES);
        buffers[slot] = buffer_of(sizes[slot]);
        MUST(buffer_write(buffers[slot], 0, mark, sizes[slot]));
    }
    cr_expect_eq(statistics().allocations, 1);
    for (int slot = 0; slot < SLOTS; slot++)
        buffer_destroy(buffers[slot]);
    cr_expect_eq(statistics().used_bytes, 0);
    MUST(vke_device_trim(test_device()));
    cr_expect_eq(statistics().reserved_bytes, 0);
}

// Whether the process has the address in a mapping of its own that belongs to no file.
static bool is_anonymous(const void *address)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert_not_null(maps);
    char line[1024];
    bool is_found = false;
    while (fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (start <= (uintptr_t)address && (uintptr_t)address < end)
            is_found = strstr(rest, " rw-p ") && !strchr(rest, '/');
    }
    fclose(maps);
    return is_found;
}

Test(pool, of_a_cpu_lies_in_huge_pages_of_no_file_and_gives_them_back)
{
    if (test_capabilities()->kind != VKE_DEVICE_CPU || test_capabilities()->import_alignment == 0)
        cr_skip_test("the device's memory is its own");
    struct buffer *buffer = buffer_of(SMALL_HEAP);
    const char *start = buffer_map(buffer);
    cr_expect_eq((uintptr_t)start % (2 * MIB), 0);
    cr_expect(is_anonymous(start) && is_anonymous(start + SMALL_HEAP + BUFFER_SLACK - 1));
    buffer_destroy(buffer);
    MUST(vke_device_trim(test_device()));
    cr_expect_not(is_anonymous(start));
}

Test(pool, keeps_a_bounded_amount_and_gives_it_back_before_running_out)
{
    test_device_narrow(shrink_heap);
    buffer_destroy(buffer_of(10 * MIB));
    buffer_destroy(buffer_of(10 * MIB));
    cr_expect_eq(statistics().allocations, 1);
    cr_expect_eq(statistics().reserved_bytes, 10 * MIB);
    buffer_destroy(buffer_of(SMALL_HEAP));
    cr_expect_leq(statistics().reserved_bytes, SMALL_HEAP / 4);
}

Test(pool, the_end_of_a_large_slab_is_used_before_running_out)
{
    test_device_narrow(shrink_heap);
    buffer_destroy(buffer_of(16 * MIB));
    struct buffer *buffers[] = {buffer_of(13 * MIB), NULL, NULL};
    buffers[1] = buffer_of(SMALL_HEAP - 16 * MIB);
    buffers[2] = buffer_of(3 * MIB);
    cr_expect_eq(statistics().used_bytes, SMALL_HEAP);
    for (int index = 0; index < COUNT_OF(buffers); index++)
        buffer_destroy(buffers[index]);
}

Test(pool, after_running_out_tensors_are_intact_and_the_device_works)
{
    test_device_narrow(shrink_heap);
    vke_tensor *kept = tensor_of(VKE_F32, SHAPE(2), (element[]){1, 2}), *result = NULL;
    struct buffer *most = buffer_of(SMALL_HEAP - 8 * MIB);
    const char *widen = "i->ij; j=1048576";
    cr_expect_eq(vke_einsum(widen, OPERANDS(kept), &result), VKE_ERROR_MEMORY);
    cr_expect_not_null(strstr(vke_last_error(), "out of device memory: 8388608 bytes"), "%s",
                       vke_last_error());
    buffer_destroy(most);
    MUST(vke_einsum(widen, OPERANDS(kept), &result));
    float values[2];
    MUST(vke_tensor_to_host(kept, values, sizeof values));
    cr_expect(values[0] == 1 && values[1] == 2);
    vke_tensor_release(result);
    vke_tensor_release(kept);
}

// Each tensor is written while queued work still reads the one that had its memory before.
static void check_transfers(void)
{
    static const int64_t sizes[] = {3, 1000, 9 * MIB + 5}; // the last goes round the staging areas
    for (int round = 0; round < COUNT_OF(sizes); round++) {
        size_t bytes = (size_t)sizes[round] * sizeof(int32_t);
        int32_t *values = malloc(bytes);
        vke_tensor *sums[2];
        for (int32_t pass = 0; pass < 2; pass++) {
            vke_tensor *tensor = NULL;
            for (int32_t index = 0; index < sizes[round]; index++)
                values[index] = index + pass;
            MUST(vke_tensor_from_host(test_device(), VKE_I32, 1, &sizes[round], values, &tensor));
            memset(values, 0, bytes);
            MUST(vke_einsum("i->i; a + 7", OPERANDS(tensor), &sums[pass]));
            vke_tensor_release(tensor);
        }
        for (int32_t pass = 0; pass < 2; pass++) {
            MUST(vke_tensor_to_host(sums[pass], values, bytes));
            int wrong = 0;
            for (int32_t index = 0; index < sizes[round]; index++)
                wrong += values[index] != index + pass + 7;
            cr_expect_eq(wrong, 0);
            vke_tensor_release(sums[pass]);
        }
        free(values);
    }
}

Test(transfers, are_ordered_with_queued_work)
{
    check_transfers();
}

Test(transfers, are_staged_where_the_host_cannot_see_the_memory)
{
    test_device_narrow(hide_memory);
    struct buffer *buffer = buffer_of(1);
    cr_expect_null(buffer_map(buffer));
    buffer_destroy(buffer);
    check_transfers();
}
