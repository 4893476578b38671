// Inputs that a CPU would convert or map many times over, and so does once, into a copy.
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(widened, .fini = release_kept);

static vke_tensor *reversed(vke_tensor *matrix)
{
    const int64_t *shape = vke_tensor_shape(matrix);
    return KEPT(vke_tensor_view, matrix, 2, shape, (int64_t[]){-shape[1], -1},
                shape[0] * shape[1] - 1);
}

Test(widened, the_columns_of_a_nested_fold)
{
    const char *spec = "id,dj->i; argmin[j](sum[d]((a - b)^2))";
    vke_tensor *operands[] = {kept_whole(VKE_F16, SHAPE(33, 3)),
                              reversed(kept_whole(VKE_F16, SHAPE(3, 21)))};
    test_force_tiled("nested");
    expect_like_reference(spec, 2, operands, 0);
    int plain = test_count_launches(
        spec, OPERANDS(operands[0], reversed(kept_whole(VKE_F32, SHAPE(3, 21)))));
    cr_expect_eq(test_count_launches(spec, 2, operands),
                 plain + (test_capabilities()->fast_loads != LOADS_VECTOR));
}

Test(widened, an_operand_that_windows_overlap_in)
{
    const char *spec = "n[x+u],u->nx";
    vke_tensor *operands[] = {reversed(kept_whole(VKE_BF16, SHAPE(3, 40))),
                              kept_full(VKE_BF16, SHAPE(5), 1)};
    expect_like_reference(spec, 2, operands, 0);
    cr_expect_eq(test_count_launches(spec, 2, operands),
                 test_capabilities()->fast_loads == LOADS_UNIFORM ? 2 : 1);
}

// In the second spec the operand is also read beside its function.
Test(widened, a_function_of_one_operand_of_a_contraction)
{
    vke_tensor *operands[] = {reversed(kept_whole(VKE_F32, SHAPE(150, 101))),
                              kept_whole(VKE_F32, SHAPE(101, 61))};
    const char *spec = "ik,kj->ij; max(clip(a, -1, 2) * clip(b, -2, 1))";
    cr_expect(test_capabilities()->fast_loads != LOADS_UNIFORM ||
              test_count_launches(spec, 2, operands) > 1);
    expect_like_reference(spec, 2, operands, 0);
    expect_like_reference("ik,kj->ij; sum(abs(clip(a, -1, 2) - b) + a * b)", 2, operands, 0);
}
