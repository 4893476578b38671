#include "tests/support/kept.h"

#include "einsum/shape.h"

#include <stdlib.h>

enum { MAX_KEPT = 4096 };

static vke_tensor *kept[MAX_KEPT];
static int kept_count;
vke_tensor *kept_pending;

vke_tensor **next_kept(void)
{
    cr_assert_lt(kept_count, MAX_KEPT);
    return &kept[kept_count++];
}

vke_tensor *keep(vke_tensor *tensor)
{
    return *next_kept() = tensor;
}

vke_tensor *kept_result(const char *name, vke_status status)
{
    cr_assert(test_passes_or_skips(status), "%s: %s", name, vke_last_error());
    return keep(kept_pending);
}

void release_kept(void)
{
    while (kept_count > 0)
        vke_tensor_release(kept[--kept_count]);
}

vke_tensor *kept_counting(vke_dtype dtype, struct shape shape, int first)
{
    int64_t count = shape_size(shape.rank, shape.extents);
    element *values = calloc((size_t)count + 1, sizeof *values);
    for (int64_t index = 0; values && index < count; index++)
        values[index] = first + index;
    vke_tensor *tensor = tensor_of(dtype, shape, values);
    free(values);
    return keep(tensor);
}

vke_tensor *kept_whole(vke_dtype dtype, struct shape shape)
{
    static uint64_t state = 1;
    return keep(small_whole_tensor(dtype, shape, &state));
}

vke_tensor *kept_full(vke_dtype dtype, struct shape shape, double value)
{
    return KEPT(vke_full, test_device(), dtype, shape.rank, shape.extents, vke_real(value));
}

void expect_shape(const vke_tensor *tensor, struct shape shape)
{
    int rank = vke_tensor_rank(tensor);
    cr_assert(shapes_equal(rank, vke_tensor_shape(tensor), shape.rank, shape.extents),
              "the shape is %s, not %s", shape_text(rank, vke_tensor_shape(tensor)).text,
              shape_text(shape.rank, shape.extents).text);
}
