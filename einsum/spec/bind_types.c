// Types a formula, and refuses what its dtype does not take. Only a complex formula has two types:
// abs, real and imag make a part real, and literals take the type of what they join.
#include "einsum/spec/binder.h"

// In the order in which they prevail when joined.
enum part { PART_LITERAL, PART_MADE_REAL, PART_OPERANDS };

// The kinds of number that a node takes, and what to call it.
static unsigned kinds_of(const struct node *node, const char **name)
{
    if (node->kind == NODE_REDUCTION) {
        *name = reductions[node->reduction].name;
        return reductions[node->reduction].kinds;
    }
    *name = functions[node->function].name;
    return node->function ? functions[node->function].kinds : ~0U;
}

static vke_status check_integer(const struct node *node, vke_dtype dtype)
{
    const char *name = NULL, *type = dtype_facts[dtype].name;
    if (node->function == FUNCTION_POWER ||
        (node->kind == NODE_WHOLE_POWER && node->number.whole < 0))
        return fail_at(VKE_ERROR_DTYPE, node->span,
                       "a power of %s needs a whole exponent of 0 or more, written in the formula",
                       type);
    if (!(kinds_of(node, &name) & KIND_INTEGER))
        return fail_at(VKE_ERROR_DTYPE, node->span,
                       "'%s' does not take %s: cast the operands to a floating-point dtype first",
                       name, type);
    if (node->kind == NODE_CONSTANT && !node->number.is_whole)
        return fail_at(VKE_ERROR_DTYPE, node->span, NOT_AN_INTEGER, type);
    return VKE_OK;
}

// The test of `where` is apart from its values.
static enum part join_arguments(const struct node *node, const enum part *parts)
{
    enum part part = node->kind == NODE_OPERAND || node->kind == NODE_ALL_OPERANDS ? PART_OPERANDS
                                                                                   : PART_LITERAL;
    for (int place = node->function == FUNCTION_WHERE; place < node->argument_count; place++)
        if (parts[node->arguments[place]] > part)
            part = parts[node->arguments[place]];
    return part == PART_LITERAL && node->function == FUNCTION_WHERE ? parts[node->arguments[0]]
                                                                    : part;
}

static vke_status type_complex(struct binder *binder, vke_dtype dtype, vke_dtype *result)
{
    const struct formula *formula = &binder->problem->formula;
    const char *name = NULL;
    enum part *parts = NULL;
    TRY(ARENA_NEW(binder->arena, parts, formula->count));
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        parts[index] = join_arguments(node, parts);
        if (parts[index] == PART_OPERANDS && !(kinds_of(node, &name) & KIND_COMPLEX))
            return fail_at(
                VKE_ERROR_DTYPE, node->span,
                "'%s' does not take complex numbers%s: apply it to abs(x), real(x) or imag(x)",
                name,
                node->function == FUNCTION_POWER ? " unless the exponent is a whole number" : "");
        if (node->kind == NODE_REDUCTION ? reductions[node->reduction].makes_real
                                         : functions[node->function].makes_real)
            parts[index] = PART_MADE_REAL;
    }
    *result = parts[formula->count - 1] == PART_MADE_REAL ? dtype_facts[dtype].real : dtype;

    // From the root down, so that sqrt(-1) is imaginary where it joins a complex number.
    for (int index = formula->count - 1; index >= 0; index--) {
        struct node *node = &formula->nodes[index];
        bool is_root_literal = index == formula->count - 1 && parts[index] == PART_LITERAL;
        bool is_complex = (parts[index] == PART_OPERANDS || is_root_literal) &&
                          kinds_of(node, &name) & KIND_COMPLEX;
        node->type = type_of_dtype(is_complex ? dtype : dtype_facts[dtype].real);
        for (int place = node->function == FUNCTION_WHERE;
             is_complex && place < node->argument_count; place++)
            if (parts[node->arguments[place]] == PART_LITERAL)
                parts[node->arguments[place]] = PART_OPERANDS;
    }
    return VKE_OK;
}

vke_status bind_formula_types(struct binder *binder, vke_dtype dtype, vke_dtype *result)
{
    const struct formula *formula = &binder->problem->formula;
    bool is_ranked = false;
    for (int index = 0; index < formula->count; index++) {
        struct node *node = &formula->nodes[index];
        is_ranked = node->kind == NODE_REDUCTION && reductions[node->reduction].form == FORM_RANKED;
        if (is_ranked && node != formula_root(formula))
            return fail_at(VKE_ERROR_SPEC, node->span,
                           "%s must stand outermost, as it gives positions rather than values",
                           reductions[node->reduction].name);
        node->type = type_of_dtype(dtype_facts[dtype].compute);
        if (dtype_facts[dtype].kind == KIND_INTEGER)
            TRY(check_integer(node, dtype));
    }
    *result = dtype;
    if (dtype_facts[dtype].kind == KIND_COMPLEX)
        TRY(type_complex(binder, dtype, result));
    if (is_ranked)
        *result = VKE_I64;
    return VKE_OK;
}
