// Turns brackets as they are written into the problem's, and refuses those that must go wrong.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

#include <inttypes.h>

// Of operands that are read at the values of others. The planner recurses as deep.
enum { MAX_INDEX_DEPTH = 16 };

struct resolver {
    struct binder *binder;
    struct problem_tensor *operands;
    int *depths; // for each operand: 0 until its brackets are begun, then IN_HAND, then from 1
};

enum { IN_HAND = -1 };

static vke_status check_range(const struct binder *binder, const struct bracket *bracket)
{
    int64_t extent = binder->extents[bracket->label];
    bool has_no_place = extent == 0 && bracket->border >= BORDER_WRAP && bracket->operand >= 0;
    if (labels_size(bracket->labels, binder->extents) == 0 ||
        (!has_no_place && (bracket->border != BORDER_NONE || bracket->index_count > 0 ||
                           bracket_stays_within(binder->problem, bracket))))
        return VKE_OK;
    if (has_no_place)
        return fail_at(VKE_ERROR_SHAPE, bracket->span,
                       "axis %d of operand %d is empty, so this border has no element to take",
                       bracket->axis, bracket->operand);
    int64_t position = bracket->low < 0 ? bracket->low : bracket->high;
    if (bracket->operand < 0)
        return fail_at(VKE_ERROR_SHAPE, bracket->span,
                       "this scatters to position %" PRId64 ", but %s has the size %" PRId64
                       ": to skip such positions, end the bracket with '|drop'",
                       position, describe_label(binder, bracket->label).text, extent);
    return fail_at(VKE_ERROR_SHAPE, bracket->span,
                   "this reads operand %d at position %" PRId64
                   ", but its axis %d has the size %" PRId64
                   ": to read beyond it, give a border, as in [i-1|0]",
                   bracket->operand, position, bracket->axis, extent);
}

static vke_status resolve_factors(const struct binder *binder, struct bracket *bracket)
{
    struct labelled_axis *factors = NULL;
    int *labels = NULL;
    TRY(bracket_range(binder, bracket, -1, &bracket->low, &bracket->high));
    TRY(ARENA_COPY(binder->arena, factors, bracket->factors, bracket->factor_count));
    TRY(ARENA_NEW(binder->arena, labels, bracket->factor_count));
    for (int index = 0; index < bracket->factor_count; index++)
        labels[index] = factors[index].label = labels_find(binder->names, factors[index].label);
    bracket->factors = factors;
    bracket->labels = labels_from(labels, bracket->factor_count);
    return VKE_OK;
}

// The indices' own brackets are resolved.
static vke_status resolve_bracket(const struct binder *binder, struct bracket *bracket)
{
    TRY(resolve_factors(binder, bracket));
    for (int index = 0; index < bracket->index_count; index++) {
        int operand = bracket->indices[index].operand;
        const struct problem_tensor *tensor = &binder->problem->operands[operand];
        if (dtype_facts[tensor->dtype].kind != KIND_INTEGER)
            return fail_at(VKE_ERROR_DTYPE, bracket->span,
                           "operand %d gives positions, so it must hold integers, but it is %s: "
                           "cast it to i64 first",
                           operand, dtype_facts[tensor->dtype].name);
        struct label_set labels;
        TRY(problem_read_labels(binder->arena, tensor, true, &labels));
        TRY(labels_union(binder->arena, bracket->labels, labels, &bracket->labels));
    }
    if (bracket->operand >= 0 && bracket->border == BORDER_NONE && bracket_is_lone_index(bracket))
        bracket->border = BORDER_FROM_END;
    if (bracket->operand >= 0 && binder->problem->operands[bracket->operand].is_index &&
        bracket->border == BORDER_NUMBER && !bracket->fill.is_whole)
        return fail_at(VKE_ERROR_DTYPE, bracket->span,
                       "operand %d gives positions, so its border must be a whole number",
                       bracket->operand);
    return check_range(binder, bracket);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_INDEX_DEPTH
static vke_status resolve_operand(struct resolver *resolver, int operand, int above)
{
    struct binder *binder = resolver->binder;
    const struct problem_tensor *tensor = &resolver->operands[operand];
    int depth = 1;
    if (resolver->depths[operand] > 0)
        return VKE_OK;
    resolver->depths[operand] = IN_HAND;
    term_named_rank(&binder->spec->inputs[operand], &binder->reads_ellipsis[operand]);
    for (int number = 0; number < tensor->bracket_count; number++) {
        struct bracket *bracket = &binder->brackets[tensor->brackets - binder->brackets + number];
        for (int index = 0; index < bracket->index_count; index++) {
            int source = bracket->indices[index].operand;
            if (resolver->depths[source] == IN_HAND)
                return fail_at(VKE_ERROR_SPEC, bracket->span,
                               "operand %d would be read at positions that it gives itself",
                               source);
            if (above + larger(resolver->depths[source], 1) >= MAX_INDEX_DEPTH)
                return fail_at(VKE_ERROR_LIMIT, bracket->span,
                               "the indices are nested beyond the limit of %d operands",
                               MAX_INDEX_DEPTH);
            TRY(resolve_operand(resolver, source, above + 1));
            depth = (int)larger(depth, resolver->depths[source] + 1);
            binder->reads_ellipsis[operand] |= binder->reads_ellipsis[source];
        }
        TRY(resolve_bracket(binder, bracket));
    }
    resolver->depths[operand] = depth;
    return VKE_OK;
}

// Gives a tensor the next of the problem's brackets, still as they are written.
static struct bracket *take_brackets(struct binder *binder, const struct term *term, int operand,
                                     struct problem_tensor *tensor)
{
    struct bracket *first = &binder->brackets[binder->problem->bracket_count];
    tensor->brackets = first;
    tensor->bracket_count = term->bracket_count;
    binder->problem->bracket_count += term->bracket_count;
    for (int number = 0; number < term->bracket_count; number++) {
        first[number] = term->brackets[number];
        first[number].operand = operand;
    }
    return first;
}

// Returns how many brackets the terms have.
static int mark_indices(const struct term *terms, int count, struct problem_tensor *operands)
{
    int brackets = 0;
    for (const struct term *term = terms; term && term < terms + count; term++)
        for (int number = 0; number < term->bracket_count; number++, brackets++)
            for (int index = 0; index < term->brackets[number].index_count; index++)
                operands[term->brackets[number].indices[index].operand].is_index = true;
    return brackets;
}

vke_status bind_operand_brackets(struct binder *binder, struct problem_tensor *operands)
{
    const struct spec *spec = binder->spec;
    struct resolver resolver = {binder, operands};
    TRY(ARENA_NEW(binder->arena, binder->brackets,
                  mark_indices(spec->inputs, spec->input_count, operands) +
                      mark_indices(spec->outputs, spec->output_count, operands)));
    TRY(ARENA_NEW(binder->arena, binder->reads_ellipsis, spec->input_count));
    TRY(ARENA_NEW(binder->arena, resolver.depths, spec->input_count));
    binder->problem->brackets = binder->brackets;
    for (int operand = 0, label = binder->names.count + binder->ellipsis_rank;
         operand < spec->input_count; operand++) {
        const struct term *term = &spec->inputs[operand];
        struct bracket *own = take_brackets(binder, term, operand, &operands[operand]);
        for (int number = 0; number < term->bracket_count; number++) {
            own[number].label = label++;
            own[number].axis =
                term_bracket_axis(term, binder->request.operands[operand].rank, number);
        }
    }
    for (int operand = 0; operand < spec->input_count; operand++)
        TRY(resolve_operand(&resolver, operand, 0));
    return VKE_OK;
}

vke_status bind_result_brackets(struct binder *binder, struct problem_tensor *result)
{
    struct bracket *own = take_brackets(binder, binder->output, -1, result);
    int rank = term_named_rank(binder->output, NULL) + binder->ellipsis_rank;
    for (int number = 0; number < result->bracket_count; number++) {
        own[number].label = labels_find(binder->names, own[number].label);
        own[number].axis = term_bracket_axis(binder->output, rank, number);
        TRY(resolve_bracket(binder, &own[number]));
    }
    return VKE_OK;
}

vke_status bind_bracket_positions(struct binder *binder)
{
    struct problem *problem = binder->problem;
    for (int number = 0; number < problem->bracket_count; number++) {
        struct bracket *bracket = &binder->brackets[number];
        TRY(ARENA_GROW(binder->arena, binder->positions, problem->positions_count));
        binder->positions[bracket->positions = problem->positions_count++] =
            (struct problem_tensor){.axis_count = bracket->factor_count, .axes = bracket->factors};
        problem->positions = binder->positions;
    }
    return VKE_OK;
}
