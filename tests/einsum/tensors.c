// Tensors, their views, and their way to and from the host.
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <string.h>

TestSuite(tensors, .fini = release_kept);

Test(tensors, every_bit_returns_from_the_device_and_new_memory_is_zero)
{
    unsigned char bytes[15 * 16], back[sizeof bytes], zeros[sizeof bytes] = {0};
    for (vke_dtype dtype = 0; dtype_is_valid(dtype); dtype++) {
        if (!test_has_dtype(dtype))
            continue;
        size_t size = 15 * vke_dtype_size(dtype);
        for (size_t index = 0; index < size; index++)
            back[index] = bytes[index] = (unsigned char)(255 - index);
        vke_tensor *tensor =
            KEPT(vke_tensor_from_host, test_device(), dtype, 2, (int64_t[]){3, 5}, back);
        memset(back, 0, sizeof back);
        MUST(vke_tensor_to_host(tensor, back, size));
        cr_expect_arr_eq(back, bytes, size);
        cr_expect(vke_tensor_dtype(tensor) == dtype && vke_tensor_device(tensor) == test_device());
        cr_expect_arr_eq(vke_tensor_strides(tensor), ((int64_t[]){5, 1}), 2 * sizeof(int64_t));

        release_kept(); // The pool hands out the same memory again.
        tensor = KEPT(vke_tensor_create, test_device(), dtype, 2, (int64_t[]){3, 5});
        MUST(vke_tensor_to_host(tensor, back, size));
        cr_expect_arr_eq(back, zeros, size);
    }
}

Test(tensors, scalars_and_empty_tensors_need_no_pointers)
{
    expect_elements("a scalar", KEPT(vke_tensor_create, test_device(), VKE_F32, 0, NULL),
                    (element[]){0}, 0);
    struct shape shape = SHAPE((int64_t)1 << 62, INT64_MAX, 0, (int64_t)1 << 62);
    vke_tensor *empty = KEPT(vke_tensor_from_host, test_device(), VKE_F32, 4, shape.extents, NULL);
    cr_expect_eq(vke_tensor_size(empty), 0);
    MUST(vke_tensor_to_host(empty, NULL, 0));
    expect_shape(KEPT(vke_tensor_create, test_device(), VKE_F32, 4, shape.extents), shape);
    expect_shape(KEPT(vke_einsum, "ijkl->kji", 1, &empty), SHAPE(0, INT64_MAX, (int64_t)1 << 62));
    expect_elements("its sum", KEPT(vke_einsum, "ijkl->", 1, &empty), (element[]){0}, 0);
    EXPECT_REFUSED(vke_einsum("ijkl->i", 1, &empty, next_kept()), VKE_ERROR_LIMIT, "2^58");
    EXPECT_REFUSED(vke_tensor_view(empty, 0, NULL, NULL, 0, next_kept()), VKE_ERROR_SHAPE,
                   "outside");
}

// Whether the positions lie within `size`, and whether two of them are the same.
static bool list_positions(const int64_t *shape, const int64_t *strides, int64_t offset,
                           int64_t size, element *positions, bool *repeats)
{
    bool is_within = true;
    for (int64_t index = 0; index < shape[0] * shape[1]; index++) {
        int64_t position = offset + index / shape[1] * strides[0] + index % shape[1] * strides[1];
        positions[index] = position;
        is_within = is_within && position >= 0 && position < size;
        for (int64_t other = 0; other < index; other++)
            *repeats = *repeats || positions[other] == positions[index];
    }
    return is_within;
}

Test(tensors, a_view_is_accepted_exactly_if_it_stays_within_the_memory)
{
    enum { SIZE = 12, START = 3 };
    vke_tensor *whole = kept_counting(VKE_I32, SHAPE(SIZE), 0);
    vke_tensor *inner = KEPT(vke_tensor_view, whole, 0, NULL, NULL, START);
    uint64_t state = 1;
    for (int round = 0; round < 1000; round++) {
        int64_t shape[] = {random_below(&state, 4), 1 + random_below(&state, 4)};
        int64_t strides[] = {random_below(&state, 9) - 4, random_below(&state, 9) - 4};
        int64_t offset = random_below(&state, SIZE + 2) - 1;
        element positions[12];
        bool repeats = false;
        vke_tensor *view = NULL;
        bool is_within = list_positions(shape, strides, offset, SIZE, positions, &repeats);
        cr_assert_eq(vke_tensor_view(inner, 2, shape, strides, offset - START, &view),
                     is_within ? VKE_OK : VKE_ERROR_SHAPE);
        if (view) {
            expect_elements("a view", view, positions, 0);
            cr_expect(!repeats || tensor_may_overlap_itself(view));
        }
        vke_tensor_release(view);
    }

    // Each of these would wrap round to a place inside.
    static const int64_t wrapping[][3] = {{INT64_MIN, 0, 0},
                                          {(int64_t)1 << 62, (int64_t)1 << 62, 0},
                                          {0, 0, INT64_MAX},
                                          {INT64_MAX, 1, 2},
                                          {0, 0, INT64_MIN}};
    for (int index = 0; index < COUNT_OF(wrapping); index++)
        EXPECT_REFUSED(vke_tensor_view(inner, 2, (int64_t[]){3, 3}, wrapping[index],
                                       wrapping[index][2], next_kept()),
                       VKE_ERROR_SHAPE, "outside");
    expect_elements(
        "the stride of a unit axis means nothing",
        KEPT(vke_tensor_view, inner, 2, (int64_t[]){1, 2}, (int64_t[]){INT64_MIN, -1}, 0),
        (element[]){3, 2}, 0);
}

Test(tensors, handles_may_be_released_in_any_order)
{
    vke_device *device = NULL;
    vke_tensor *whole = NULL, *view = NULL;
    MUST(vke_device_open(NULL, &device));
    MUST(vke_tensor_from_host(device, VKE_F32, 1, (int64_t[]){4}, (float[]){1, 2, 3, 4}, &whole));
    vke_device_release(device);
    MUST(vke_tensor_view(whole, 1, (int64_t[]){2}, (int64_t[]){2}, 1, &view));
    MUST(vke_einsum_into("i->i; -a", 1, &view, view));
    expect_elements("written through a view", whole, (element[]){1, -2, 3, -4}, 0);
    vke_tensor_release(whole);
    vke_tensor_release(vke_tensor_retain(view));
    expect_elements("a view that outlives all else", view, (element[]){-2, -4}, 0);
    vke_tensor_release(view);
}
