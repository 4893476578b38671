// Gradients through a softmax that weighs a sum. Under a mask of positions, whose blocks are
// skipped, they are those under the same mask given as an operand.
#include "einsum/plan.h"
#include "tests/gradients/support.h"
#include "tests/support/kept.h"

#include <math.h>
#include <stdlib.h>

#define CAUSAL "index(k) <= index(q)"
#define ATTEND(mask) "->qv; sum[k](softmax[k](where(" mask ", sum[d](a * b) / 64, -inf)) * c)"

TestSuite(attention, .fini = release_kept);

// Returns the estimated cost.
static double run(const char *spec, int count, vke_tensor *const operands[],
                  struct outcome *outcome)
{
    vke_plan *plan = gradient_plan(spec, count, operands, (vke_plan_params){0});
    double cost = plan->program->plan.cost;
    MUST(vke_plan_run_gradient(plan, count, operands, operands[0], NULL, &outcome->value,
                               outcome->gradients));
    vke_plan_release(plan);
    return cost;
}

static void expect_same(const struct outcome *found, const struct outcome *wanted)
{
    for (int index = -1; index < 3; index++) {
        element *expected = tensor_elements(index < 0 ? wanted->value : wanted->gradients[index]);
        expect_elements("a result", index < 0 ? found->value : found->gradients[index], expected,
                        2e-5);
        free(expected);
    }
}

// The row of weights that a NaN spoils reaches all of the gradient by `c`, also where it is masked.
Test(attention, causal_attention_does_less_work_for_the_same_gradients)
{
    vke_tensor *operands[4];
    for (int index = 0; index < 3; index++)
        operands[index] = kept_whole(VKE_F32, SHAPE(1024, 64));
    operands[3] = KEPT(vke_einsum, "qd,kd->qk; " CAUSAL, 2, operands);
    for (int has_nan = 0; has_nan < 2; has_nan++) {
        if (has_nan)
            operands[0] = KEPT(vke_einsum, "qd->qd; where(index(q) == 99, nan, a)", 1, operands);
        struct outcome wanted = {0}, found = {0};
        double whole = run("qd,kd,kv,qk" ATTEND("d"), 4, operands, &wanted);
        cr_expect_lt(run("qd,kd,kv" ATTEND(CAUSAL), 3, operands, &found), 0.8 * whole);
        expect_same(&found, &wanted);
        outcome_release(&found);
        outcome_release(&wanted);
    }
}

Test(attention, a_mask_of_low_scores_or_an_added_one_saves_as_much)
{
    static const char *const specs[] = {
        "qd,kd,kv->qv; sum[k](softmax[k](where(" CAUSAL ", sum[d](a * b) / 64, -1e9)) * c)",
        "qd,kd,kv->qv; sum[k](softmax[k](sum[d](a * b) / 64 + where(" CAUSAL ", 0, -inf)) * c)"};
    vke_tensor *operands[3];
    for (int index = 0; index < 3; index++)
        operands[index] = kept_whole(VKE_F32, SHAPE(1024, 64));
    struct outcome wanted = {0};
    double cost = run("qd,kd,kv" ATTEND(CAUSAL), 3, operands, &wanted);
    for (int index = 0; index < COUNT_OF(specs); index++) {
        struct outcome found = {0};
        cr_expect_lt(run(specs[index], 3, operands, &found), 1.05 * cost, "%s", specs[index]);
        expect_same(&found, &wanted);
        outcome_release(&found);
    }
    outcome_release(&wanted);
}

// Key 1 has a score of -inf in row 0, which weighs nothing, and of +inf in row 1. Row 2 hides it.
Test(attention, an_infinite_key_spoils_only_the_rows_that_it_wins)
{
    vke_tensor *operands[] = {
        keep(tensor_of(VKE_F32, SHAPE(3, 2), (element[]){-1, 0, 1, 0, 1, 0})),
        keep(tensor_of(VKE_F32, SHAPE(3, 2), (element[]){0, 0, INFINITY, 0, 0, 1})),
        keep(tensor_of(VKE_F32, SHAPE(3, 2), (element[]){0, 0, 5, 5, -256, 0}))};
    struct outcome found = {0};
    run("qd,kd,kv" ATTEND("index(k) + index(q) != 3"), 3, operands, &found);
    expect_elements("by the queries", found.gradients[0], (element[]){0, 1, NAN, NAN, 0, -1}, 0);
    outcome_release(&found);
}

// The scores do not vary along `l`, so each weight counts twice.
Test(attention, a_softmax_may_repeat_its_weights)
{
    test_require_dtype(VKE_F64);
    uint64_t state = 1;
    vke_tensor *operands[] = {keep(uniform_tensor(VKE_F64, SHAPE(4, 16), -1, 1, &state)),
                              keep(uniform_tensor(VKE_F64, SHAPE(1), -1, 1, &state)),
                              keep(uniform_tensor(VKE_F64, SHAPE(4, 16, 2), -1, 1, &state)),
                              keep(uniform_tensor(VKE_F64, SHAPE(16, 2, 8), -1, 1, &state))};
    const char *spec = "qk,l,qkl,klv->qv; sum[kl](softmax[kl](a + b) * c * d)";
    cr_expect_geq(expect_like_differences(spec, 4, operands), 3);
}
