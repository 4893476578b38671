// The plain reference for brackets, scans, sorts and scatters.
// NOLINTBEGIN(misc-no-recursion)
#include "planner/labels.h"
#include "tests/support/evaluation.h"

#include <stdlib.h>
#include <uthash.h>

struct known_places {
    element *values;
    UT_hash_handle hh; // keyed by the node and the coordinates of the first place
};

static __int128 position_of(const struct evaluation *evaluation, const struct bracket *bracket)
{
    __int128 position = bracket->constant;
    for (int index = 0; index < bracket->factor_count; index++)
        position += bracket->factors[index].stride *
                    (__int128)evaluation->coordinates[bracket->factors[index].label];
    for (int index = 0; index < bracket->index_count; index++)
        position +=
            (bracket->indices[index].is_subtracted ? -1 : 1) *
            (__int128)creall(read_element(evaluation, bracket->indices[index].operand, VKE_I64));
    return position;
}

static __int128 bring_within(enum border border, __int128 position, int64_t extent)
{
    int64_t period = border == BORDER_WRAP ? extent : extent > 1 ? 2 * extent - 2 : 1;
    if (border == BORDER_WRAP || border == BORDER_REFLECT)
        position = (position % period + period) % period;
    if (border == BORDER_REFLECT && position >= extent)
        return period - position;
    if (border == BORDER_CLAMP)
        return position < 0 ? 0 : position >= extent ? extent - 1 : position;
    return border == BORDER_FROM_END && position < 0 ? position + extent : position;
}

element read_element(const struct evaluation *evaluation, int operand, vke_dtype dtype)
{
    const struct problem_tensor *tensor = &evaluation->problem->operands[operand];
    for (int number = tensor->bracket_count - 1; number >= 0; number--) {
        const struct bracket *bracket = &tensor->brackets[number];
        int64_t extent = evaluation->problem->extents[bracket->label];
        __int128 position = bring_within(bracket->border, position_of(evaluation, bracket), extent);
        evaluation->coordinates[bracket->label] = (int64_t)position;
        if (position >= 0 && position < extent)
            continue;
        cr_assert_eq(bracket->border, BORDER_NUMBER, "the reference would read beyond an axis");
        if (dtype_facts[dtype].kind != KIND_INTEGER)
            return bracket->fill.real;
        return bracket->fill.is_whole   ? bracket->fill.whole
               : bracket->fill.real < 0 ? dtype_facts[dtype].least
                                        : dtype_facts[dtype].greatest;
    }
    return evaluation->operands[operand][offset_in(evaluation, tensor)];
}

struct placed {
    element value;
    int64_t position, cell;
};

static int compare_numbers(long double left, long double right)
{
    return isnan(left) || isnan(right) ? !!isnan(left) - !!isnan(right)
                                       : (left > right) - (left < right);
}

// `direction` is 1 or -1 to sort by value, and 0 to sort by cell.
static int compare_placed(const void *left, const void *right, void *direction)
{
    const struct placed *one = left, *other = right;
    int order = *(int *)direction * compare_numbers(creall(one->value), creall(other->value));
    order = order ? order : compare_numbers(one->cell, other->cell);
    return order ? order : compare_numbers(one->position, other->position);
}

static void scan(struct evaluation *evaluation, const struct node *node, const struct placed *row,
                 int64_t count, element *places)
{
    static const enum reduction_id folds[] = {REDUCTION_SUM, REDUCTION_PROD, REDUCTION_MAX,
                                              REDUCTION_MIN, REDUCTION_LOGSUMEXP};
    struct node fold = *node;
    fold.reduction = folds[node->reduction - REDUCTION_CUMSUM];
    for (int64_t index = 0; index < count; index++)
        places[index] = index == 0
                            ? row->value
                            : reference_fold(evaluation, &fold,
                                             (element[]){places[index - 1], row[index].value}, 2);
}

static void scatter(struct evaluation *evaluation, const struct node *node, struct placed *row,
                    int64_t count, element *places, int64_t place_count)
{
    element *landed = NULL;
    MUST(ARENA_NEW(evaluation->arena, landed, count));
    qsort_r(row, (size_t)count, sizeof *row, compare_placed, &(int){0});
    for (int64_t cell = 0, next = 0; landed && cell < place_count; cell++) {
        int64_t landed_count = 0;
        for (; next < count && row[next].cell == cell; next++)
            landed[landed_count++] = row[next].value;
        places[cell] = reference_fold(evaluation, node, landed, landed_count);
    }
}

// Where the element in hand lands, or INT64_MAX.
static int64_t cell_of(const struct evaluation *evaluation, const struct problem_tensor *result)
{
    int64_t cell = 0;
    for (int number = 0; number < result->bracket_count; number++) {
        __int128 position = position_of(evaluation, &result->brackets[number]);
        int64_t extent = evaluation->problem->extents[result->brackets[number].label];
        if (position < 0 || position >= extent)
            return INT64_MAX;
        cell = cell * extent + (int64_t)position;
    }
    return cell;
}

static void find_places(struct evaluation *evaluation, const struct node *node, element *places,
                        int64_t place_count)
{
    const struct reduction *reduction = &reductions[node->reduction];
    int64_t count = (int64_t)labels_size(node->folded, evaluation->problem->extents);
    struct placed *row = NULL;
    MUST(ARENA_NEW(evaluation->arena, row, count));
    for (int64_t index = 0; row && index < count; index++) {
        move_to(evaluation, node->folded, index);
        row[index] = (struct placed){
            evaluate(evaluation, &evaluation->problem->formula.nodes[node->arguments[0]]), index,
            node->kind == NODE_SCATTER
                ? cell_of(evaluation, &evaluation->problem->results[node->slot])
                : 0};
    }
    if (node->kind == NODE_SCATTER)
        scatter(evaluation, node, row, count, places, place_count);
    else if (reduction->order == ORDER_SCAN)
        scan(evaluation, node, row, count, places);
    else
        qsort_r(row, (size_t)count, sizeof *row, compare_placed,
                &(int){reduction->descends ? -1 : 1});
    for (int64_t index = 0; row && reduction->order == ORDER_SORT && index < place_count; index++)
        places[index] =
            reduction_gives_positions(reduction) ? row[index].position : row[index].value;
}

element evaluate_place(struct evaluation *evaluation, const struct node *node)
{
    const struct problem *problem = evaluation->problem;
    const struct problem_tensor *result =
        node->kind == NODE_SCATTER ? &problem->results[node->slot] : NULL;
    int64_t *outer = evaluation->coordinates, *key = NULL, place = 0, count = 1;
    size_t bytes = (size_t)(problem->label_count + 1) * sizeof *key;
    MUST(ARENA_COPY(evaluation->arena, key, outer, problem->label_count));
    key[problem->label_count] = node - problem->formula.nodes;
    for (int index = 0; index < node->folded.count; index++)
        key[node->folded.labels[index]] = 0;
    for (int number = 0; number < problem->bracket_count; number++)
        key[problem->brackets[number].label] *= problem->brackets[number].operand < 0;
    for (int number = 0; number < (result ? result->bracket_count : 1); number++) {
        int label = result ? result->brackets[number].label : node->onto;
        place = place * problem->extents[label] + outer[label];
        count *= problem->extents[label];
        key[label] = 0;
    }
    struct known_places *known = NULL;
    HASH_FIND(hh, evaluation->known, key, bytes, known);
    if (known)
        return known->values[place];
    MUST(ARENA_NEW(evaluation->arena, known, 1));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): MUST has ended the test
    MUST(ARENA_NEW(evaluation->arena, known->values, count));
    MUST(ARENA_COPY(evaluation->arena, evaluation->coordinates, outer, problem->label_count));
    find_places(evaluation, node, known->values, count);
    evaluation->coordinates = outer;
    HASH_ADD_KEYPTR(hh, evaluation->known, key, bytes, known);
    return known->values[place];
}

void forget_places(struct evaluation *evaluation)
{
    HASH_CLEAR(hh, evaluation->known);
}
// NOLINTEND(misc-no-recursion)
