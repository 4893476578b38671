// A matrix that is held in blocks gives what it does when it is stored whole. Its elements are
// small whole numbers, so that very many of them tie.
#include "einsum/plan.h"
#include "tests/gradients/support.h"
#include "tests/support/kept.h"

#include <stdlib.h>

#define DISTANCES "; let s = sum[d]((a - b)^2); "
#define CHAMFER DISTANCES "sum[i](min[j](s)) * sum[j](max[i](s))"

enum { ROWS = 301, COLUMNS = 97 };

TestSuite(sweeps, .fini = release_kept);

static void expect_like(const char *spec, vke_tensor *found, vke_tensor *wanted, double tolerance)
{
    element *expected = tensor_elements(wanted);
    expect_elements(spec, found, expected, tolerance);
    free(expected);
}

// The limit is a part of one matrix, beside the results.
static vke_plan *plan_in_blocks(const char *spec, vke_tensor *const operands[], int part,
                                vke_plan_params params)
{
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.spec = spec;
    params.operand_count = 2;
    params.operands = operands;
    params.memory_limit += ROWS * COLUMNS * vke_dtype_size(vke_tensor_dtype(operands[0])) / part;
    MUST(vke_plan_create(test_device(), &params, &plan));
    MUST(vke_plan_check(plan));
    cr_expect_gt(plan->program->plan.schedules[0].steps.order.sweep_count, 0, "%s", spec);
    return plan;
}

static void expect_same_value(const char *spec, vke_dtype dtype, int part, double tolerance)
{
    vke_tensor *operands[] = {kept_whole(dtype, SHAPE(ROWS, 2)),
                              kept_whole(dtype, SHAPE(COLUMNS, 2))},
               *found = NULL;
    vke_plan *plan = plan_in_blocks(spec, operands, part, (vke_plan_params){0});
    MUST(vke_plan_run(plan, 2, operands, NULL, &found));
    expect_like(spec, found, KEPT(vke_einsum, spec, 2, operands), tolerance);
    vke_tensor_release(found);
    vke_plan_release(plan);
}

static void expect_same_gradients(const char *spec, vke_tensor *const operands[],
                                  vke_tensor *cotangent, double tolerance)
{
    struct outcome found = {0}, wanted = {0};
    vke_plan *plan = plan_in_blocks(
        spec, operands, 2, (vke_plan_params){.gives_gradients = true, .memory_limit = 32768});
    MUST(vke_plan_run_gradient(plan, 2, operands, cotangent, NULL, &found.value, found.gradients));
    MUST(vke_einsum_gradient(spec, 2, operands, cotangent, NULL, &wanted.value, wanted.gradients));
    expect_like(spec, found.value, wanted.value, tolerance);
    for (int index = 0; index < 2; index++)
        expect_like(spec, found.gradients[index], wanted.gradients[index], tolerance);
    outcome_release(&found);
    outcome_release(&wanted);
    vke_plan_release(plan);
}

// With so little room there are enough blocks to be combined in groups.
Test(sweeps, a_later_sweep_finds_the_elements_of_an_earlier_one)
{
    expect_same_value("id,jd->j" DISTANCES "sum[i]((s == max[ij](s)) * index(i))", VKE_F32, 16, 0);
}

Test(sweeps, a_softmax_along_the_blocks_goes_apart)
{
    expect_same_value("id,jd->j" DISTANCES "sum[i](softmax[i](s / 8) * softmax[j](s / 8))", VKE_F32,
                      2, 2e-6);
}

Test(sweeps, the_widest_totals_are_carried_on)
{
    test_require_dtype(VKE_F64);
    vke_tensor *operands[] = {kept_whole(VKE_F64, SHAPE(ROWS, 2)),
                              kept_whole(VKE_F64, SHAPE(COLUMNS, 2))};
    expect_same_gradients("id,jd->" DISTANCES "sum[j](var[i](s)) * norm[i](max[j](s))", operands,
                          NULL, 1e-13);
}

Test(sweeps, a_result_may_overwrite_an_operand)
{
    const char *spec = "id,jd->id" DISTANCES "sum[j]((s == max[ij](s)) * b)";
    vke_tensor *points = kept_whole(VKE_F32, SHAPE(ROWS, 2)),
               *wanted = KEPT(vke_einsum, spec, OPERANDS(points, points));
    vke_plan *plan =
        plan_in_blocks(spec, (vke_tensor *[]){points, points}, 1, (vke_plan_params){0});
    MUST(vke_plan_run_into(plan, OPERANDS(points, points), NULL, points));
    expect_like(spec, points, wanted, 0);
    vke_plan_release(plan);
}

// Each band of blocks has masked ends of its own, and a later sweep must find the same elements.
Test(sweeps, a_mask_is_skipped_in_each_block)
{
    enum { LONG = 2101, WIDE = 1500, DEPTH = 256 };
    const char *spec = "id,jd->j; let s = where(index(j) <= index(i), sum[d](a * b), -1); "
                       "sum[i](s) + sum[i](s == max[ij](s))";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(LONG, DEPTH)),
                              kept_whole(VKE_F32, SHAPE(WIDE, DEPTH))},
               *found = NULL;
    vke_plan *plan = plan_in_blocks(
        spec, operands, 1, (vke_plan_params){.memory_limit = LONG * WIDE * sizeof(float) / 2});
    cr_expect(plan->program->plan.schedules[0].skips_masked_ends ||
              test_capabilities()->kind != VKE_DEVICE_CPU);
    MUST(vke_plan_run(plan, 2, operands, NULL, &found));
    vke_tensor *stored = KEPT(vke_einsum, "ij->ij; where(index(j) <= index(i), a, -1)",
                              OPERANDS(KEPT(vke_einsum, "id,jd->ij", 2, operands)));
    expect_like(spec, found,
                KEPT(vke_einsum, "ij->j; sum[i](a) + sum[i](a == max[ij](a))", 1, &stored), 0);
    vke_tensor_release(found);
    vke_plan_release(plan);
}

Test(sweeps, ties_share_their_gradient_across_blocks_and_slices)
{
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(8, ROWS, 2)),
                              kept_whole(VKE_F32, SHAPE(8, COLUMNS, 2))};
    expect_same_gradients("nid,njd->n" CHAMFER, operands, kept_whole(VKE_F32, SHAPE(8)), 1e-5);
}

Test(sweeps, the_gradient_of_a_top_k_is_scattered_in_each_block)
{
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(ROWS, 2)),
                              kept_whole(VKE_F32, SHAPE(COLUMNS, 2))};
    expect_same_gradients("id,jd->; k=3" DISTANCES "sum[ik](topk[j->k](s) * index(k))^2", operands,
                          NULL, 0);
}
