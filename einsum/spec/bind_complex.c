// Types a complex formula, which has two types: abs, real, imag and the like make a part real, and
// literals take the type of what they join. A real operand is complex too, unless it is under a
// function that only takes real numbers.
#include "einsum/spec/binder.h"

// In the order in which they prevail when joined.
enum part { PART_LITERAL, PART_MADE_REAL, PART_PROMOTED, PART_COMPLEX };

// The test of `where` is apart from its values.
static enum part join_arguments(const struct binder *binder, const struct node *node,
                                const enum part *parts)
{
    if (node->kind == NODE_OPERAND)
        return dtype_facts[binder->request.operands[node->slot].dtype].kind == KIND_COMPLEX
                   ? PART_COMPLEX
                   : PART_PROMOTED;
    enum part part = node->kind == NODE_ALL_OPERANDS ? PART_COMPLEX : PART_LITERAL;
    for (int place = node->function == FUNCTION_WHERE; place < node->argument_count; place++)
        if (parts[node->arguments[place]] > part)
            part = parts[node->arguments[place]];
    return part == PART_LITERAL && node->function == FUNCTION_WHERE ? parts[node->arguments[0]]
                                                                    : part;
}

static bool makes_real(const struct node *node)
{
    return node->kind == NODE_REDUCTION ? reductions[node->reduction].makes_real
                                        : functions[node->function].makes_real;
}

static vke_status find_parts(const struct binder *binder, enum part *parts)
{
    const struct formula *formula = &binder->problem->formula;
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        bool takes_complex = node_kinds(node) & KIND_COMPLEX;
        parts[index] = join_arguments(binder, node, parts);
        if (parts[index] == PART_COMPLEX && !takes_complex)
            return fail_at(
                VKE_ERROR_DTYPE, node->span,
                "'%s' does not take complex numbers%s: apply it to abs(x), real(x) or imag(x)",
                node->kind == NODE_REDUCTION ? reductions[node->reduction].name
                                             : functions[node->function].name,
                node->function == FUNCTION_POWER ? " unless the exponent is a whole number" : "");
        if (makes_real(node) || (parts[index] == PART_PROMOTED && !takes_complex))
            parts[index] = PART_MADE_REAL;
    }
    return VKE_OK;
}

vke_status bind_complex_types(struct binder *binder, vke_dtype dtype, vke_dtype *result)
{
    const struct formula *formula = &binder->problem->formula;
    enum part *parts = NULL;
    TRY(ARENA_NEW(binder->arena, parts, formula->count));
    TRY(find_parts(binder, parts));
    *result = parts[formula->count - 1] == PART_MADE_REAL ? dtype_facts[dtype].real : dtype;

    // From the root down, so that sqrt(-1) is imaginary where it joins a complex number.
    for (int index = formula->count - 1; index >= 0; index--) {
        struct node *node = &formula->nodes[index];
        bool is_root_literal = index == formula->count - 1 && parts[index] == PART_LITERAL;
        bool is_complex =
            (parts[index] >= PART_PROMOTED || is_root_literal) && node_kinds(node) & KIND_COMPLEX;
        node->type = type_of_dtype(is_complex ? dtype : dtype_facts[dtype].real);
        for (int place = node->function == FUNCTION_WHERE; place < node->argument_count; place++) {
            enum part *part = &parts[node->arguments[place]];
            if (is_complex && *part == PART_LITERAL)
                *part = PART_COMPLEX;
            else if (!is_complex && *part == PART_PROMOTED && !makes_real(node))
                *part = PART_MADE_REAL;
        }
    }
    return VKE_OK;
}
