// Finds the dtype that a formula computes in, and types its nodes. That is what its operands are
// promoted to, unless they are integers and the formula needs fractions, or bytes in arithmetic.
#include "einsum/spec/binder.h"

#include <math.h>

static bool needs_fractions(const struct node *node)
{
    double real = node->number.real;
    // A number that is merely too large is refused, rather than taken for a fraction.
    if (node->kind == NODE_CONSTANT)
        return !node->number.is_whole && !(isfinite(real) && fabs(real) >= 0x1p63);
    if (node->kind == NODE_WHOLE_POWER)
        return node->number.whole < 0;
    return node->function != FUNCTION_POWER && !(node_kinds(node) & KIND_INTEGER);
}

static vke_status keep_integers(const struct formula *formula, vke_dtype dtype)
{
    for (struct node *node = formula->nodes; node <= formula_root(formula); node++) {
        if (node->kind == NODE_CONSTANT && !node->number.is_whole)
            return fail_at(VKE_ERROR_DTYPE, node->span, NOT_AN_INTEGER, dtype_facts[dtype].name);
        if (node->function == FUNCTION_POWER)
            node->function = FUNCTION_INTEGER_POWER;
    }
    return VKE_OK;
}

// Integers that are computed in f64 still give 0 for a divisor of 0.
static vke_status keep_whole_divisions(const struct binder *binder)
{
    const struct formula *formula = &binder->problem->formula;
    struct {
        bool has_fractions, reads_operand;
    } *facts = NULL;
    TRY(ARENA_NEW(binder->arena, facts, formula->count));
    for (int index = 0; index < formula->count; index++) {
        struct node *node = &formula->nodes[index];
        facts[index].has_fractions = needs_fractions(node);
        facts[index].reads_operand = node->kind == NODE_OPERAND || node->kind == NODE_ALL_OPERANDS;
        for (int place = 0; place < node->argument_count; place++) {
            facts[index].has_fractions |= facts[node->arguments[place]].has_fractions;
            facts[index].reads_operand |= facts[node->arguments[place]].reads_operand;
        }
        bool is_whole = facts[index].reads_operand && !facts[index].has_fractions;
        if (is_whole && node->function == FUNCTION_FLOOR_DIVIDE)
            node->function = FUNCTION_WHOLE_QUOTIENT;
        else if (is_whole && node->function == FUNCTION_REMAINDER)
            node->function = FUNCTION_WHOLE_REMAINDER;
    }
    return VKE_OK;
}

static vke_dtype promote_operands(const struct binder *binder)
{
    uint32_t dtypes = 0;
    for (int operand = 0; operand < binder->spec->input_count; operand++)
        if (!binder->problem->operands[operand].is_index)
            dtypes |= 1U << binder->request.operands[operand].dtype;
    return dtypes                          ? dtypes_promoted(dtypes)
           : binder->spec->input_count > 0 ? VKE_I64
                                           : binder->request.dtype;
}

// How many operands are no indices, and with `are_bytes`, are bytes too.
static int count_elements(const struct problem *problem, bool are_bytes)
{
    int count = 0;
    for (int operand = 0; operand < problem->operand_count; operand++)
        count += !problem->operands[operand].is_index &&
                 (!are_bytes || dtype_is_byte(problem->operands[operand].dtype));
    return count;
}

// The first border of a number that `dtype` lacks, of an operand that is no index, or null.
// Infinities saturate, unless the dtype is a byte.
static const struct bracket *find_foreign_border(const struct problem *problem, vke_dtype dtype)
{
    for (const struct bracket *bracket = problem->brackets;
         bracket < problem->brackets + problem->bracket_count; bracket++)
        if (bracket->border == BORDER_NUMBER && !problem->operands[bracket->operand].is_index &&
            !number_fits(bracket->fill, dtype) &&
            (!isinf(bracket->fill.real) || dtype_is_byte(dtype)))
            return bracket;
    return NULL;
}

// Whatever the sizes are, each element of the result is one of an operand.
static bool only_moves(const struct binder *binder, vke_dtype dtype)
{
    const struct formula *formula = &binder->problem->formula;
    const struct node *node = formula_root(formula);
    if (node->kind == NODE_REDUCTION &&
        ((node->reduction == REDUCTION_SUM && node->folded.count == 0) ||
         reductions[node->reduction].order == ORDER_SORT))
        node = &formula->nodes[node->arguments[0]];
    return !find_foreign_border(binder->problem, dtype) &&
           (node->kind == NODE_OPERAND
                ? !binder->problem->operands[node->slot].is_index
                : node->kind == NODE_ALL_OPERANDS && count_elements(binder->problem, false) == 1);
}

static vke_status settle_integers(struct binder *binder, vke_dtype *dtype)
{
    const struct formula *formula = &binder->problem->formula;
    for (const struct node *node = formula->nodes; node <= formula_root(formula); node++) {
        if (needs_fractions(node)) {
            *dtype = VKE_F64;
            binder->widenings->for_fractions = (struct widening){true, node->span};
            return keep_whole_divisions(binder);
        }
    }
    const struct bracket *foreign = find_foreign_border(binder->problem, VKE_I64);
    if (foreign && !(fabs(foreign->fill.real) >= 0x1p63)) {
        *dtype = VKE_F64;
        binder->widenings->for_fractions = (struct widening){true, foreign->span};
        return keep_whole_divisions(binder);
    }
    // Without operands, bytes are only what the result is stored as.
    const struct spec *spec = binder->spec;
    int bytes = count_elements(binder->problem, true);
    bool has_only_bytes = bytes > 0 && bytes == count_elements(binder->problem, false);
    if (has_only_bytes && !(dtype_is_byte(*dtype) && only_moves(binder, *dtype))) {
        struct span root = formula_root(formula)->span;
        *dtype = VKE_I64;
        binder->widenings->of_bytes =
            (struct widening){true, root.end > 0 ? root : spec->inputs[0].span};
    }
    vke_dtype compute = dtype_facts[*dtype].compute;
    if ((foreign = find_foreign_border(binder->problem, compute)))
        return fail_at(VKE_ERROR_DTYPE, foreign->span, NOT_AN_INTEGER, dtype_facts[compute].name);
    return keep_integers(formula, compute);
}

vke_status bind_formula_types(struct binder *binder, vke_dtype *dtype, vke_dtype *result)
{
    const struct formula *formula = &binder->problem->formula;
    bool is_ranked = false;
    *dtype = promote_operands(binder);
    if (dtype_facts[*dtype].kind == KIND_INTEGER)
        TRY(settle_integers(binder, dtype));
    for (struct node *node = formula->nodes; node <= formula_root(formula); node++) {
        is_ranked =
            node->kind == NODE_REDUCTION && reduction_gives_positions(&reductions[node->reduction]);
        if (is_ranked && node != formula_root(formula))
            return fail_at(VKE_ERROR_SPEC, node->span,
                           "%s must stand outermost, as it gives positions rather than values",
                           reductions[node->reduction].name);
        node->type = type_of_dtype(dtype_facts[*dtype].compute);
    }
    *result = *dtype;
    if (dtype_facts[*dtype].kind == KIND_COMPLEX)
        TRY(bind_complex_types(binder, *dtype, result));
    if (is_ranked)
        *result = VKE_I64;
    return VKE_OK;
}
