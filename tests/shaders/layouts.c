// Steps that are taken apart around a temporary, which lies otherwise than their tensors do.
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(layouts, .fini = release_kept);

Test(layouts, a_nested_product_whose_batch_is_folded)
{
    test_force_tiled("contract");
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(40, 3, 4)),
                              kept_whole(VKE_F32, SHAPE(33, 3, 4))};
    const char *spec = "tgk,fgk->tf; max[g](sum[k](a * b) + index(g))";
    cr_expect(test_reaches_forced_tile(spec, 2, operands));
    expect_like_reference(spec, 2, operands, 0);
}

Test(layouts, a_large_operand_that_lies_across_two_others)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only with uniform loads is it turned first");
    vke_tensor *square = kept_whole(VKE_F16, SHAPE(1024, 1024)),
               *weights = kept_whole(VKE_F32, SHAPE(1024, 1024));
    const char *spec = "ij,ji,ij->i; sum(c * (a - b)^2)";
    cr_expect_gt(test_count_launches(spec, OPERANDS(weights, square, weights)), 1);
    expect_like_reference(spec, OPERANDS(weights, square, weights), 0);
}
