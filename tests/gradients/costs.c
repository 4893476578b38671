// The work and the memory of plans with gradients, and that slices give what the whole does.
#include "einsum/plan.h"
#include "planner/steps/split.h"
#include "runtime/numbers.h"
#include "tests/gradients/support.h"

#include <stdlib.h>

#define ATTENTION "qd,kd,kv->qv; sum(softmax[k](sum[d](a * b) / 8) * c)"
// No label of it can be sliced.
#define KERNEL_NORM "id,jd,j->; sqrt(sum[i](sum[j](exp(-sum[d]((a - b)^2)) * c)^2))"

static vke_plan_info figures_of(vke_plan_params params, bool gives_gradients)
{
    vke_plan *plan = NULL;
    params.gives_gradients = gives_gradients;
    MUST(vke_plan_create(test_device(), &params, &plan));
    MUST(vke_plan_check(plan));
    vke_plan_info info = *vke_plan_get_info(plan);
    vke_plan_release(plan);
    return info;
}

static double work_ratio(vke_plan_params params)
{
    return figures_of(params, true).multiply_adds / figures_of(params, false).multiply_adds;
}

Test(costs, a_network_takes_three_times_its_value_and_a_little)
{
    static const char *const formulas[] = {NULL, "max(add(...))", "logsumexp(add(...))"};
    static struct lattice lattice;
    for (int index = 0; index < COUNT_OF(formulas); index++) {
        cr_expect_lt(work_ratio(lattice_params(&lattice, 2, formulas[index])), 3.2);
        cr_expect_lt(work_ratio(lattice_params(&lattice, 12, formulas[index])), 3.2);
    }
}

// How far the step's largest input goes on unbroken, in all its tensors, from its fastest axis.
static int64_t lead_extent(const struct step *listed)
{
    static struct part room;
    struct step *step = part_copy(&room, listed);
    step_normalise(step);
    int input = step_largest_tensor(step, ~0U);
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].strides[input] == 1)
            return step->axes[index].extent;
    return 1;
}

Test(costs, both_passes_over_a_lattice_have_long_runs)
{
    static struct lattice lattice;
    vke_plan_params params = lattice_params(&lattice, 12, NULL);
    vke_plan *plan = NULL;
    params.gives_gradients = true;
    MUST(vke_plan_create(test_device(), &params, &plan));
    const struct step_list *steps = &plan->program->plan.schedules[0].steps;
    double in_runs = 0;
    for (const struct listed_step *own = steps->each; own < steps->each + steps->count; own++)
        in_runs += lead_extent(&own->step) >= 16 ? own->multiply_adds : 0;
    cr_expect_gt(in_runs / steps->multiply_adds, 0.8, "%g", in_runs / steps->multiply_adds);
    vke_plan_release(plan);
}

static vke_plan_params params_of(const char *spec, const int *ranks, const int64_t *const *shapes)
{
    return (vke_plan_params){sizeof(vke_plan_params), spec,
                             .operand_count = 3,      .ranks = ranks,
                             .shapes = shapes,        .dtype = VKE_F32};
}

Test(costs, attention_never_stores_its_matrix)
{
    const int64_t shape[] = {8192, 64};
    vke_plan_params params =
        params_of(ATTENTION, (int[]){2, 2, 2}, (const int64_t *[]){shape, shape, shape});
    cr_expect_lt(work_ratio(params), 3.2);
    cr_expect_leq(figures_of(params, true).peak_memory, 40 << 20);
    params.memory_limit = VKE_NO_MEMORY_LIMIT;
    cr_expect_leq(figures_of(params, true).peak_memory, 40 << 20);
    params.memory_limit = 14 << 20;
    cr_expect_leq(figures_of(params, true).peak_memory, 14 << 20);
}

Test(costs, distances_that_cannot_be_sliced_are_recomputed)
{
    const int64_t shape[] = {20000, 3};
    vke_plan_info info = figures_of(
        params_of(KERNEL_NORM, (int[]){2, 2, 1}, (const int64_t *[]){shape, shape, shape}), true);
    cr_expect_eq(info.largest_intermediate, 20000 * 3);
}

Test(costs, distances_that_are_compared_are_held_in_blocks)
{
    static const char *const specs[] = {
        "id,jd,->; let s = c * sum[d]((a - b)^2); mean[i](min[j](s)) + mean[j](min[i](s))",
        "id,jd,->; sqrt(sum[i](min[j](c * sum[d]((a - b)^2))))",
        "id,jd,->; k=8; sqrt(sum[ik](topk[j->k](c * sum[d]((a - b)^2))))",
        "id,jd,->; sqrt(sum[ij](sort[j](c * sum[d]((a - b)^2)) * index(j)))"};
    const int64_t shape[] = {200000, 3};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        vke_plan_params params =
            params_of(specs[index], (int[]){2, 2, 0}, (const int64_t *[]){shape, shape, shape});
        cr_expect_leq(figures_of(params, true).peak_memory, 40 << 20, "%s", specs[index]);
    }
}

static void run_planned(const char *spec, int count, vke_tensor *const operands[],
                        vke_tensor *cotangent, int64_t min_slices, struct outcome *outcome)
{
    vke_plan *plan =
        gradient_plan(spec, count, operands, (vke_plan_params){.min_slices = min_slices});
    cr_expect_geq(vke_plan_get_info(plan)->slices, min_slices, "%s", spec);
    MUST(vke_plan_run_gradient(plan, count, operands, cotangent, NULL, &outcome->value,
                               outcome->gradients));
    vke_plan_release(plan);
}

// The elements are whole numbers, so that every order of summing gives the same.
Test(costs, slices_add_up_to_the_whole)
{
    const char *spec = "iij,jk,k->i; mean(a * b * c)";
    uint64_t state = 1;
    vke_tensor *operands[] = {small_whole_tensor(VKE_F32, SHAPE(4, 4, 8), &state),
                              small_whole_tensor(VKE_F16, SHAPE(8, 4), &state),
                              small_whole_tensor(VKE_F32, SHAPE(1), &state)},
               *cotangent = small_whole_tensor(VKE_F32, SHAPE(4), &state);
    struct outcome whole = {0}, sliced = {0};
    run_planned(spec, 3, operands, cotangent, 1, &whole);
    run_planned(spec, 3, operands, cotangent, 128, &sliced);
    for (int index = -1; index < 3; index++) {
        element *expected = tensor_elements(index < 0 ? whole.value : whole.gradients[index]);
        expect_elements(spec, index < 0 ? sliced.value : sliced.gradients[index], expected, 0);
        vke_tensor_release(index < 0 ? cotangent : operands[index]);
        free(expected);
    }
    outcome_release(&whole);
    outcome_release(&sliced);
}

// The cotangent is a table that no slice changes.
Test(costs, slices_of_a_scatter_look_up_one_cotangent)
{
    vke_tensor *operands[] = {tensor_of(VKE_F32, SHAPE(4), (element[]){1, 2, 3, 4}),
                              tensor_of(VKE_I32, SHAPE(4), (element[]){1, 0, 0, 1})},
               *cotangent = tensor_of(VKE_F32, SHAPE(2), (element[]){5, 7});
    struct outcome outcome = {0};
    run_planned("n,n->[k=@b]; k=2", 2, operands, cotangent, 2, &outcome);
    expect_elements("by the elements", outcome.gradients[0], (element[]){7, 5, 5, 7}, 0);
    outcome_release(&outcome);
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
    vke_tensor_release(cotangent);
}

Test(recomputed, distances_give_the_right_gradients)
{
    test_require_dtype(VKE_F64);
    uint64_t state = 1;
    vke_tensor *operands[] = {uniform_tensor(VKE_F64, SHAPE(190, 2), -1, 1, &state),
                              uniform_tensor(VKE_F64, SHAPE(180, 2), -1, 1, &state),
                              uniform_tensor(VKE_F64, SHAPE(180), -1, 1, &state)};
    vke_plan *plan = gradient_plan(KERNEL_NORM, 3, operands, (vke_plan_params){0});
    cr_expect_eq(vke_plan_get_info(plan)->largest_intermediate, 190 * 2);
    cr_expect_eq(expect_like_differences(KERNEL_NORM, 3, operands), 3);
    vke_plan_release(plan);
    for (int index = 0; index < 3; index++)
        vke_tensor_release(operands[index]);
}

// The elements that are scattered back would be nine times as many as the image's.
Test(costs, a_convolution_does_not_store_its_unfolded_image)
{
    vke_plan_params params = {
        sizeof params,
        "nc[y+u-1|0][x+v-1|0],ocuv->noyx",
        .operand_count = 2,
        .ranks = (int[]){4, 4},
        .shapes = (const int64_t *[]){(int64_t[]){8, 64, 56, 56}, (int64_t[]){64, 64, 3, 3}},
        .dtype = VKE_F32};
    cr_expect_leq(figures_of(params, true).largest_intermediate, 8 * 64 * 56 * 56);
    cr_expect_lt(work_ratio(params), 3.2);
}

// The deviation of a row is stored, so what is scaled by it is light, and is computed where needed.
Test(costs, a_layer_norm_stores_nothing_as_large_as_its_rows)
{
    vke_plan_params params = {
        sizeof params,
        "td,d,d->td; (a - mean[d](a)) * rsqrt(var[d](a) + 1e-5) * b + c",
        .operand_count = 3,
        .ranks = (int[]){2, 1, 1},
        .shapes = (const int64_t *[]){(int64_t[]){3000, 768}, (int64_t[]){768}, (int64_t[]){768}},
        .dtype = VKE_F32};
    const double value_and_gradient = 2 * 3000 * 768 * sizeof(float);
    cr_expect_lt(figures_of(params, true).peak_memory, 1.25 * value_and_gradient);
}
