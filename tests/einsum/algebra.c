// Formulas that the planner rewrites keep their values.
#include "runtime/numbers.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(algebra, .fini = release_kept);

Test(algebra, sums_are_distributed_and_joined)
{
    static const char *const specs[] = {
        "ij,jk,ij,k->ik; sum(a * b - c * b + 2)",
        "ij,jk,ij,k->ik; mean[j](-(a * b + c) * d / 2)",
        "ij,jk,ij,k->ik; sum[j](c * ((a - b)^2 - b * d + 3))",
        "ij,jk,ij,k->i; sum[k](sum[j](a * b) * d)",
        "ij,jk,ij,k->i; mean[k](-mean[j](a * b) * d / 4)",
        "ij,jk,ij,k->i; sum[k]((sum[j](a * b) / 2 + d - sum[j](c * b) + 1) * d)",
        "ij,jk,ij,k->i; max[k](max[j](a + b) + d)",
        "ij,jk,ij,k->ij; sum[k](sum[j](a * b) * d) * c",
        "ij,jk,ij,k->i; sum[jk](sum[j](a * b) * c * d)",
        "ij,jk,ij,k->i; sum[k](sum[j](a * b) * sum[j](c * index(j)) * d)",
        "ij,jk,ij,k->i; sum[k](sum[j](a * b * (uniform[j](1) < 0.5)) * d)",
    };
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(15, 8)), kept_whole(VKE_F32, SHAPE(8, 16)),
                              kept_whole(VKE_F32, SHAPE(15, 8)), kept_whole(VKE_F32, SHAPE(16))};
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_like_reference(specs[index], COUNT_OF(operands), operands, 0);
}

#define SHIFTED "let e = exp(a - max[j](a)); "

// The rows end in an infinity, in NaN and in ordinary numbers, and one is all -inf.
Test(algebra, a_softmax_that_is_spelled_out_keeps_its_special_values)
{
    static const char *const specs[] = {
        "ij,jk->ik; " SHIFTED "sum[j](e * b) / sum[j](e)",
        "ij,jk->ik; " SHIFTED "sum[j](b * (e / sum[j](e)) / 2)",
        "ij,jk->ik; " SHIFTED "sum[j](e * e * b) / sum[j](e) + max[j](e)",
        "ij,jk->ijk; exp(a - logsumexp[j](a)) + b",
        // These are no softmax, or not the same one.
        "ij,jk->ijk; " SHIFTED "e / sum[j](e) + b",
        "ij,jk->ik; " SHIFTED "sum[j](b / e) / sum[j](e)",
        "ij,jk->ik; " SHIFTED "sum[j](exp(a - max[j](a + 1)) * b) / sum[j](e)",
        "ij,jk->jk; " SHIFTED "sum[i](e / sum[j](e) * b)",
    };
    vke_tensor *whole = kept_whole(VKE_F32, SHAPE(6, 9)),
               *weights = kept_whole(VKE_F32, SHAPE(9, 4));
    vke_tensor *special =
        KEPT(vke_einsum,
             "ij->ij; where(index(i) == 0, -inf, where(index(j) == 8 and index(i) < 3, "
             "where(index(i) == 1, inf, nan), a))",
             1, &whole);
    for (int index = 0; index < COUNT_OF(specs); index++)
        expect_like_reference(
            specs[index], OPERANDS(index < COUNT_OF(specs) - 1 ? special : whole, weights), 4e-6);
}

Test(algebra, scaling_in_parentheses_comes_first)
{
    vke_tensor *matrix = kept_full(VKE_F32, SHAPE(8, 8), 1e20),
               *line = kept_full(VKE_F32, SHAPE(8), 1e20);
    expect_like_reference("ij,jk->ik; sum((a * 1e-20) * (b * 1e-20) + (b * 1e-20) * (a * 2e-20))",
                          OPERANDS(matrix, matrix), 1e-6);
    expect_like_reference("ij,jk,k->i; sum[k](sum[j](a * (b * 1e-20)) * (c * 1e-20))",
                          OPERANDS(matrix, matrix, line), 1e-6);
}

Test(algebra, a_squared_difference_does_not_cancel)
{
    vke_tensor *near = kept_full(VKE_F32, SHAPE(40, 64), 10001),
               *far = kept_full(VKE_F32, SHAPE(40, 64), 10000);
    expect_like_reference("nd,kd,d->nk; sum(c * (a - b) * (a - b))",
                          OPERANDS(near, far, kept_whole(VKE_F32, SHAPE(64))), 0);
}

// Each side's own sum would be rounded by more than the result.
Test(algebra, addends_that_cancel_exactly_stay_together)
{
    vke_tensor *near = kept_full(VKE_F32, SHAPE(5, 63), 10000001),
               *far = kept_full(VKE_F32, SHAPE(6, 63), 10000000);
    expect_like_reference("nd,kd->nk; sum(maximum(a, b) - b)", OPERANDS(near, far), 0);
    expect_like_reference("nd,kd->nk; sum((a - b)^2 + (a - b))", OPERANDS(near, far), 0);
}
