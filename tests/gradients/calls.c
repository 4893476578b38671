// The C interface: which gradients are given, views, plans, and what is refused.
#include "tests/gradients/support.h"

#define PRODUCT "i,i->"

static vke_tensor *pair_of(vke_dtype dtype, element first, element second)
{
    return tensor_of(dtype, SHAPE(2), (element[]){first, second});
}

Test(calls, gives_the_gradients_that_are_wanted)
{
    vke_tensor *operands[] = {pair_of(VKE_F32, 1, 2), pair_of(VKE_F32, 3, 4)};
    struct outcome outcome = {0};
    MUST(vke_einsum_gradient(PRODUCT, 2, operands, NULL, (bool[]){false, true}, &outcome.value,
                             outcome.gradients));
    expect_elements("the value", outcome.value, (element[]){11}, 0);
    cr_expect_null(outcome.gradients[0]);
    expect_elements("by b", outcome.gradients[1], (element[]){1, 2}, 0);
    outcome_release(&outcome);
    // The same count of results, from the same cache.
    MUST(vke_einsum_gradient(PRODUCT, 2, operands, NULL, (bool[]){true, false}, &outcome.value,
                             outcome.gradients));
    expect_elements("by a", outcome.gradients[0], (element[]){3, 4}, 0);
    outcome_release(&outcome);
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
}

Test(calls, a_plan_takes_any_strides_and_any_cotangent)
{
    vke_tensor *whole = pair_of(VKE_F32, 3, 4), *repeated = NULL, *reversed = NULL;
    vke_tensor *weight = tensor_of(VKE_F32, SCALAR, (element[]){10});
    MUST(vke_tensor_view(whole, 1, (int64_t[]){2}, (int64_t[]){0}, 0, &repeated));
    MUST(vke_tensor_view(whole, 1, (int64_t[]){2}, (int64_t[]){-1}, 1, &reversed));
    vke_plan *plan = gradient_plan(PRODUCT, OPERANDS(whole, whole), (vke_plan_params){0});
    cr_expect_eq(vke_plan_get_info(plan)->result_count, 3);
    struct outcome outcome = {0};
    MUST(vke_plan_run_gradient(plan, OPERANDS(repeated, reversed), weight, NULL, &outcome.value,
                               outcome.gradients));
    expect_elements("the value", outcome.value, (element[]){21}, 0);
    expect_elements("by the repeats", outcome.gradients[0], (element[]){40, 30}, 0);
    expect_elements("by the reversed", outcome.gradients[1], (element[]){30, 30}, 0);
    outcome_release(&outcome);
    EXPECT_REFUSED(vke_plan_run(plan, OPERANDS(whole, whole), NULL, &outcome.value),
                   VKE_ERROR_ARGUMENT, "use vke_plan_run_gradient()");
    vke_plan_release(plan);
    vke_tensor_release(whole);
    vke_tensor_release(repeated);
    vke_tensor_release(reversed);
    vke_tensor_release(weight);
}

struct refusal {
    const char *spec;
    vke_tensor *operand, *cotangent;
    const bool *wanted;
    vke_status status;
    const char *message;
    size_t start, end;
};

Test(calls, refuses_what_has_no_gradient)
{
    vke_tensor *real = pair_of(VKE_F32, 1, 2), *whole = pair_of(VKE_I32, 1, 2),
               *imaginary = pair_of(VKE_C64, 1, 2);
    const struct refusal refusals[] = {
        {"i->", whole, NULL, NULL, VKE_ERROR_DTYPE, "all operands are integers"},
        {"i->", whole, NULL, (bool[]){true}, VKE_ERROR_DTYPE, "operand 0 is i32"},
        {"i->", real, NULL, (bool[]){false}, VKE_ERROR_ARGUMENT, "no operand"},
        {"i->; argmax(a)", real, NULL, NULL, VKE_ERROR_DTYPE, "argmax gives positions", 5, 11},
        {"i->i", real, NULL, NULL, VKE_ERROR_SHAPE, "shape [2], so its gradient needs a cotangent"},
        {"i->", real, real, NULL, VKE_ERROR_SHAPE, "shape [], but the cotangent has shape [2]"},
        {"i->i", real, imaginary, NULL, VKE_ERROR_DTYPE, "must be real, but is c64"},
        {"i->,; min(a), max(a)", real, NULL, NULL, VKE_ERROR_SPEC, "of one output", 3, 4},
        {"i->", NULL, NULL, NULL, VKE_ERROR_ARGUMENT, "operand 0 is null"},
        {NULL, real, NULL, NULL, VKE_ERROR_ARGUMENT, "spec"},
        {0},
    };
    for (const struct refusal *row = refusals; row->message; row++) {
        vke_tensor *value = real, *gradient = real;
        expect_refusal(row->message,
                       vke_einsum_gradient(row->spec, 1, &row->operand, row->cotangent, row->wanted,
                                           &value, &gradient),
                       row->status, row->message, row->start, row->end);
        cr_expect(!value && !gradient);
    }
    vke_plan *plan = NULL;
    struct outcome outcome = {0};
    vke_plan_params params = {sizeof params, "i->", .operand_count = 1, .operands = &real};
    MUST(vke_plan_create(test_device(), &params, &plan));
    EXPECT_REFUSED(
        vke_plan_run_gradient(plan, 1, &real, NULL, NULL, &outcome.value, outcome.gradients),
        VKE_ERROR_ARGUMENT, "set `gives_gradients`");
    vke_plan_release(plan);
    vke_tensor_release(real);
    vke_tensor_release(whole);
    vke_tensor_release(imaginary);
}
