// Host memory, imported without a copy.
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "tests/support/tensors.h"

#include <stdio.h>
#include <sys/mman.h>

enum { COUNT = 64 * 1024, BYTES = COUNT * sizeof(float) };

static void count_release(void *context)
{
    ++*(int *)context;
}

// A read-only mapping of a file of ones, followed by slack and then by a page that cannot be read.
static void *map_file_of_ones(int64_t alignment)
{
    FILE *file = tmpfile();
    for (int index = 0; index < COUNT; index++)
        cr_assert(fwrite(&(float){1}, sizeof(float), 1, file) == 1);
    cr_assert(fflush(file) == 0);
    size_t readable = (size_t)round_up(BYTES + BUFFER_SLACK, alignment);
    void *memory = mmap(NULL, readable + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(mprotect(memory, readable, PROT_READ) == 0);
    cr_assert(mmap(memory, BYTES, PROT_READ, MAP_PRIVATE | MAP_FIXED, fileno(file), 0) == memory);
    cr_assert(fclose(file) == 0);
    return memory;
}

Test(borrowed, a_read_only_file_is_computed_with_and_given_back_after_the_work)
{
    struct device *runtime = test_device()->runtime;
    int64_t alignment = buffer_import_alignment(runtime);
    if (alignment == 0)
        cr_skip_test("the device cannot import host memory");
    char *memory = map_file_of_ones(alignment);
    int releases = 0;
    struct on_release on_release = {count_release, &releases};
    struct buffer *buffer = NULL;
    cr_expect_eq(buffer_import(runtime, memory + 4, 4, on_release, &buffer), VKE_ERROR_UNSUPPORTED);
    vke_status status = buffer_import(runtime, memory, BYTES, on_release, &buffer);
    if (status == VKE_ERROR_UNSUPPORTED && test_capabilities()->kind != VKE_DEVICE_CPU)
        cr_skip_test("%s", vke_last_error());
    MUST(status);
    cr_expect_eq(buffer_map(buffer), memory);

    vke_tensor *ones = NULL, *sum = NULL;
    struct layout layout = {VKE_F32, 1, (int64_t[]){COUNT}};
    MUST(tensor_adopt(test_device(), buffer, BYTES, true, &layout, 0, &ones));
    MUST(vke_einsum("i->", OPERANDS(ones), &sum));
    cr_expect_null(buffer_map(buffer), "queued work uses it");
    vke_tensor_release(ones);
    cr_expect_eq(releases, 0);
    float total = 0;
    MUST(vke_tensor_to_host(sum, &total, sizeof total));
    cr_expect_eq(total, COUNT);
    cr_expect_eq(releases, 1);
    vke_tensor_release(sum);
}
