// Specs with several outputs. Each result must be what a spec of its own gives.
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"
#include "tests/support/several.h"
#include "tests/support/vectors.h"

#include <math.h>
#include <string.h>

TestSuite(results, .fini = release_kept);

static const struct several extremes = {"ij", {{"i", "min(a)"}, {"i", "argmin(a)"}}};
static const struct several moments = {"ij", {{"j", "mean(a)"}, {"j", "var(a)"}, {".j", "std(a)"}}};
static const struct several range = {"ij", {{"i", "min(a)"}, {"i", "max(a)"}}};
static const struct several sum_and_least = {"ij", {{"i", "min(a)"}, {"i", "sum(a)"}}};

Test(results, are_those_of_single_specs)
{
    static const struct several cases[] = {
        {"ij,j", {{"i"}, {"ji"}, {""}}},
        {"ij,j",
         {{"ij", "e / s"}, {"i", "m + log(s)"}},
         "let m = max[j](a * b); let e = exp(a * b - m); let s = sum[j](e)"},
        {"ij,j", {{"ij", "sum[j](a)"}, {"j", "b"}, {"j", "b"}, {"r", "uniform(1)"}}, "r=3"},
        {"ij,j", {{"iz", "max[j](a)"}, {"(ji)", "a + b"}, {"z", "1"}}, "z=0"},
    };
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(5, 7)), kept_whole(VKE_I32, SHAPE(7))};
    for (int index = 0; index < COUNT_OF(cases); index++)
        expect_like_single_specs(&cases[index], 2, operands, 1e-6);
}

Test(results, have_their_own_dtypes)
{
    if (!test_has_dtype(VKE_F64) || !test_has_dtype(VKE_I64))
        cr_skip_test("no 64-bit arithmetic");
    struct several mixed = {"i", {{"", "max(a)"}, {"", "mean(a)"}, {"", "argmax(a)"}}};
    expect_like_single_specs(&mixed, OPERANDS(kept_whole(VKE_I32, SHAPE(9))), 0);
    mixed = (struct several){"i", {{"i", "a"}, {"", "sum(a)"}}};
    expect_like_single_specs(&mixed, OPERANDS(kept_counting(VKE_U8, SHAPE(9), 200)), 0);
}

Test(results, that_share_a_fold_keep_their_special_values)
{
    const element values[] = {1, NAN, -2, INFINITY, 3, 4, INFINITY, -INFINITY, 0, 5, 5, 7};
    vke_tensor *operand = keep(tensor_of(VKE_F32, SHAPE(4, 3), values));
    expect_like_single_specs(&extremes, 1, &operand, 0);
    expect_like_single_specs(&range, 1, &operand, 0);
    expect_like_single_specs(&sum_and_least, 1, &operand, 0);
    expect_like_single_specs(&(struct several){"ij", {{"i", "var(a)"}, {"i", "mean(a)"}}}, 1,
                             &operand, 1e-6);
}

static vke_plan *plan_of(const struct several *several, int count, vke_tensor *const operands[],
                         vke_plan_params params)
{
    struct text spec = several_spec(several);
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.spec = spec.data;
    params.operand_count = count;
    params.operands = operands;
    MUST(vke_plan_create(test_device(), &params, &plan));
    text_free(&spec);
    return plan;
}

Test(results, that_share_a_pass_take_one)
{
    static const struct several product = {
        "ij", {{"ij", "p"}, {"ij", "relu(p)"}}, "let p = sum[i](a * a)"};
    static const struct several sums = {"ij", {{"i", "mean(a)"}, {"i", "mean(a^2) - mean(a)^2"}}};
    const struct several *cases[] = {&extremes, &moments, &product, &range, &sums, &sum_and_least};
    vke_tensor *operand = kept_whole(VKE_F32, SHAPE(40, 600));
    for (int index = 0; index < COUNT_OF(cases); index++) {
        vke_plan *plan = plan_of(cases[index], 1, &operand, (vke_plan_params){0});
        int readers = 0;
        for (int step = 0; step < vke_plan_get_info(plan)->step_count; step++)
            readers += strncmp(vke_plan_get_step(plan, step)->spec, "ij", 2) == 0;
        cr_expect_eq(readers, 1, "case %d has %d", index, readers);
        vke_plan_release(plan);
        expect_like_single_specs(cases[index], 1, &operand, 1e-5);
    }
}

// Down long columns the mean comes from the variance's pass instead, and small steps take both out.
Test(results, leave_the_folds_of_one_of_them_as_they_are_alone)
{
    static const struct several along = {
        "ij,ij", {{"ij", "(x - mean[j](x)) / std[j](x)"}, {"ij", "x"}}, "let x = a + b"};
    static const struct several down = {"ij", {{"j", "mean[i](a) / std[i](a)"}, {"j", "1"}}};
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(7, 60)), kept_whole(VKE_F32, SHAPE(7, 60))},
               *tall = kept_whole(VKE_F32, SHAPE(33000, 2));
    vke_plan *plan = plan_of(&along, 2, operands, (vke_plan_params){0});
    cr_expect_eq(vke_plan_get_info(plan)->step_count, 2);
    vke_plan_release(plan);
    expect_like_single_specs(&along, 2, operands, 1e-6);
    plan = plan_of(&down, 1, &tall, (vke_plan_params){0});
    cr_expect_str_eq(vke_plan_get_step(plan, 0)->spec, "ij->j; std(a)");
    vke_plan_release(plan);
    expect_like_single_specs(&down, 1, &tall, 1e-6);
}

Test(results, are_described_and_counted_by_a_plan)
{
    vke_tensor *operand = kept_whole(VKE_F32, SHAPE(3, 4096)), *made[3] = {0};
    vke_plan *plan = plan_of(&moments, 1, &operand, (vke_plan_params){0});
    const vke_plan_info *info = vke_plan_get_info(plan);
    const vke_plan_result *last = vke_plan_get_result(plan, 2);
    cr_expect(info->result_count == 3 && info->rank == 1 && info->shape[0] == 4096);
    cr_expect(last->dtype == VKE_F32 && last->rank == 2 && last->shape[1] == 4096);
    cr_expect(!vke_plan_get_result(plan, 3) && !vke_plan_get_result(plan, -1));
    cr_expect_geq(info->peak_memory, 3 * 4096 * 4);
    EXPECT_REFUSED(vke_plan_run(plan, 1, &operand, NULL, made), VKE_ERROR_ARGUMENT,
                   "the plan has 3 results, but this call gives 1");
    vke_plan_release(plan);
}

Test(results, are_sliced_along_the_labels_that_all_have)
{
    static const struct several both = {
        "ik,kj", {{"i", "argmax[j](p)"}, {"ji", "p"}}, "let p = sum[k](a * b)"};
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(37, 4)), kept_whole(VKE_F32, SHAPE(4, 6))};
    vke_tensor *made[2] = {0};
    vke_plan *plan = plan_of(&both, 2, operands, (vke_plan_params){.min_slices = 2});
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_assert(info->slices == 2 && info->sliced_labels[0] == 'i');
    MUST(vke_plan_run_many(plan, 2, operands, NULL, 2, made));
    expect_single_results(&both, 2, operands, made, 0);

    // What a range of slices does not reach is 0, in every result.
    vke_run_params none = {sizeof none, .first_slice = 2};
    MUST(vke_plan_run_many_into(plan, 2, operands, &none, 2, made));
    for (int index = 0; index < 2; index++)
        expect_elements("no slices", keep(made[index]), (element[37 * 6]){0}, 0);
    vke_plan_release(plan);
}

Test(results, go_into_interleaved_views_and_are_cast)
{
    vke_tensor *operand = kept_whole(VKE_F32, SHAPE(5, 7));
    vke_tensor *table = kept_full(VKE_F16, SHAPE(5, 2), 9);
    vke_tensor *columns[] = {KEPT(vke_select, table, 1, 0), KEPT(vke_select, table, 1, 1)};
    MUST(vke_einsum_many_into("ij->i,i; min(a), argmin(a)", 1, &operand, 2, columns));
    for (int index = 0; index < 2; index++) {
        element *expected =
            reference_einsum(index ? "ij->i; argmin(a)" : "ij->i; min(a)", 1, &operand);
        expect_elements("a column", columns[index], expected, 0);
        free(expected);
    }
}

Test(results, may_overwrite_the_operands)
{
    vke_tensor *pair[] = {kept_counting(VKE_F32, SHAPE(3), 1),
                          kept_counting(VKE_F32, SHAPE(3), 10)};
    MUST(vke_einsum_many_into("i,i->i,i; a + b, a - b", 2, pair, 2, pair));
    expect_elements("the sum", pair[0], (element[]){11, 13, 15}, 0);
    expect_elements("the difference", pair[1], (element[]){-9, -9, -9}, 0);
}

Test(results, without_operands_take_the_dtypes_of_their_targets)
{
    vke_tensor *targets[] = {kept_full(VKE_F32, SHAPE(2), 0), kept_full(VKE_I32, SHAPE(2), 0)};
    MUST(vke_einsum_many_into("->i,i; i=2; index(i) / 2, index(i) * 3 // 2 + 16777217", 0, NULL, 2,
                              targets));
    expect_elements("halves", targets[0], (element[]){0, 0.5}, 0);
    expect_elements("whole numbers", targets[1], (element[]){16777217, 16777218}, 0);
}

Test(results, refuse_bad_arguments)
{
    const char *spec = "i->i,i; a, -a";
    vke_tensor *operand = kept_whole(VKE_F32, SHAPE(3)), *other = kept_whole(VKE_F32, SHAPE(4));
    vke_tensor *target = kept_whole(VKE_F32, SHAPE(3)), *made[3] = {operand, operand, operand};
    expect_refusal(spec, vke_einsum_many(spec, 1, &operand, 3, made), VKE_ERROR_SPEC,
                   "the spec has 2 outputs, but this call gives 3 results", 3, 6);
    cr_expect(!made[0] && !made[1] && !made[2]);
    EXPECT_REFUSED(vke_einsum_many(spec, 1, &operand, 0, made), VKE_ERROR_ARGUMENT,
                   "must be 1 or more");
    EXPECT_REFUSED(vke_einsum_many(spec, 1, &operand, 65, made), VKE_ERROR_LIMIT, "limit of 64");
    EXPECT_REFUSED(vke_einsum_many(spec, 1, &operand, 2, NULL), VKE_ERROR_ARGUMENT,
                   "results is null");
    EXPECT_REFUSED(vke_einsum_many_into(spec, 1, &operand, 2, (vke_tensor *[]){target, NULL}),
                   VKE_ERROR_ARGUMENT, "result 1 is null");
    EXPECT_REFUSED(vke_einsum_many_into(spec, 1, &operand, 2, (vke_tensor *[]){target, target}),
                   VKE_ERROR_ARGUMENT, "the same memory");
    EXPECT_REFUSED(vke_einsum_many_into(spec, 1, &operand, 2, (vke_tensor *[]){target, other}),
                   VKE_ERROR_SHAPE, "has shape [3]");

    // Nor does a program that is cached for the right count serve a wrong one.
    MUST(vke_einsum_many(spec, 1, &operand, 2, made));
    keep(made[0]);
    keep(made[1]);
    expect_refusal(spec, vke_einsum(spec, 1, &operand, made), VKE_ERROR_SPEC,
                   "use vke_einsum_many()", 3, 6);
}
