// What only C callers of indexing.h meet. tests/nushell/indexing.nu has the operations' values.
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

Test(indexing_operations, take_defaults_and_refuse_what_is_no_argument)
{
    vke_tensor *tensor = tensor_of(VKE_F32, SHAPE(4), (element[]){1, 5, 3, 2});
    vke_tensor *indices = tensor_of(VKE_I32, SHAPE(4), (element[]){0, 0, 1, 1});
    vke_tensor *result = NULL, *other = tensor;
    MUST(vke_pool(tensor, 1, (int64_t[]){2}, VKE_REDUCE_MAX, NULL, &result));
    expect_elements("pool", result, (element[]){5, 3}, 0);
    vke_tensor_release(result);
    MUST(vke_histogram(tensor, tensor, 2, NAN, 3, &result, NULL));
    expect_elements("histogram", result, (element[]){1, 5}, 0);
    vke_tensor_release(result);

    EXPECT_REFUSED(vke_take(tensor, NULL, 0, 0, &result), VKE_ERROR_ARGUMENT, "null");
    EXPECT_REFUSED(vke_take(tensor, indices, 0, 9, &result), VKE_ERROR_ARGUMENT, "vke_border");
    EXPECT_REFUSED(vke_scatter(tensor, indices, 0, 2, 9, false, &result), VKE_ERROR_ARGUMENT,
                   "vke_reduction");
    EXPECT_REFUSED(vke_scatter(tensor, indices, 0, -2, VKE_REDUCE_SUM, false, &result),
                   VKE_ERROR_ARGUMENT, "negative");
    EXPECT_REFUSED(vke_pad(tensor, (int64_t[]){INT64_MAX, 1}, 0, vke_real(0), &result),
                   VKE_ERROR_SHAPE, "widths");
    EXPECT_REFUSED(vke_convolve(tensor, tensor, &(vke_window_params){0}, &result),
                   VKE_ERROR_ARGUMENT, "struct_size");
    EXPECT_REFUSED(vke_top(tensor, 1, 1, false, &result, &other), VKE_ERROR_ARGUMENT, "axis 1");
    cr_expect(!result && !other);
    vke_tensor_release(indices);
    vke_tensor_release(tensor);
}
