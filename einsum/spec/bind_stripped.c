// A request to strip the exponent: which formulas allow it, and the result that it adds.
#include "einsum/spec/bind_stripped.h"

// Higher powers are not multiplied out, and could leave the range at one step.
enum { MOST_POWER = 6 };

static vke_status check_node(const struct node *node)
{
    const char *name = NULL;
    if (node->kind == NODE_WHOLE_POWER &&
        (node->number.whole > MOST_POWER || node->number.whole < -MOST_POWER))
        return fail_at(
            VKE_ERROR_SPEC, node->span,
            "the exponent cannot be stripped from a power beyond %d: write it as a product",
            MOST_POWER);
    if (node->kind == NODE_REDUCTION &&
        reductions[node->reduction].distributes_over != FUNCTION_MULTIPLY)
        name = reductions[node->reduction].name;
    bool is_arithmetic = node->function >= FUNCTION_ADD && node->function <= FUNCTION_POWER;
    if ((node->kind == NODE_FUNCTION || node->kind == NODE_RANDOM) && !is_arithmetic &&
        !function_scales_along(node->function))
        name = functions[node->function].name;
    return name ? fail_at(
                      VKE_ERROR_SPEC, node->span,
                      "the exponent cannot be stripped, as '%s' is not among the operations that "
                      "can be rescaled: sum, mean, +, -, *, /, whole powers, abs, conj, real and "
                      "imag",
                      name)
                : VKE_OK;
}

static vke_status check_results(const struct bound_spec *bound, const struct layout *exponent)
{
    enum value_type type = formula_root(&bound->problem.formula)->type;
    if (!type_is_floating(type) || dtype_facts[bound->results[0].dtype].kind == KIND_INTEGER)
        return fail(VKE_ERROR_DTYPE,
                    "integers have no exponent to strip: cast an operand to f32 or f64 first");
    if (bound->problem.bracket_count > 0)
        return fail_at(VKE_ERROR_SPEC, bound->problem.brackets->span,
                       "the exponent cannot be stripped from a spec with index expressions");
    if (exponent && (exponent->dtype != VKE_I32 || exponent->rank != 0))
        return fail(VKE_ERROR_ARGUMENT,
                    "the tensor for the exponent must be i32, and have no axes");
    return VKE_OK;
}

vke_status spec_bind_stripped(struct arena *arena, struct spec *spec, const struct request *request,
                              struct bound_spec *bound)
{
    if (spec->output_count > 1)
        return fail_at(VKE_ERROR_SPEC, spec->outputs_span,
                       "the exponent is stripped from one output, but the spec has %d",
                       spec->output_count);
    const struct layout *target = request->targets ? &request->targets[1] : NULL;
    struct problem *problem = &bound->problem;
    struct problem_tensor *results = NULL;
    TRY(spec_bind(arena, spec, request, bound));
    for (int index = 0; index < problem->formula.count; index++)
        TRY(check_node(&problem->formula.nodes[index]));
    TRY(check_results(bound, target));
    // A copy has room for one more.
    TRY(ARENA_COPY(arena, results, problem->results, 1));
    TRY(ARENA_COPY(arena, bound->results, bound->results, 1));
    results[1] = (struct problem_tensor){VKE_I32, target ? target->misalignment : 0};
    bound->results[1] = (struct layout){VKE_I32};
    problem->results = results;
    problem->result_count = 2;
    problem->strips_exponent = true;
    return VKE_OK;
}
