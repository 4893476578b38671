#include "planner/steps/folds_apart.h"
#include "planner/steps/handover.h"
#include "planner/steps/split.h"
#include "runtime/numbers.h"

#include <math.h>

// How often a contraction would use each element of the `own` tensors: along the kept axes that
// only the `others` have.
static double count_uses(const struct step *step, unsigned own, unsigned others)
{
    double uses = 1;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && !axis_moves(axis, own) && axis_moves(axis, others))
            uses *= (double)axis->extent;
    return uses;
}

static bool can_pair(const struct step *step, int one, int other)
{
    enum value_type type = type_facts[step->tensors[one].type].loaded;
    return type_is_real(type) && tensor_is_strided(&step->tensors[one]) &&
           tensor_is_strided(&step->tensors[other]) &&
           type == type_facts[step->tensors[other].type].loaded;
}

// Bits: the two tensors of the body that make the smallest pair which leaves it a contraction, or
// 0.
static unsigned find_pair(const struct step *step)
{
    enum { LEAST_USES = 8, MOST_TENSORS = 4 };
    unsigned body = formula_tensors(&step->body), best = 0;
    int count = __builtin_popcount(body);
    int64_t strides[STEP_MAX_AXES], least = 0;
    if (step->kind != STEP_FOLD || count < 3 || count > MOST_TENSORS)
        return 0;
    for (int tensor = 1; tensor <= count; tensor++)
        least = larger(least, step_tensor_size(step, tensor));
    for (int one = 1; one <= count; one++) {
        for (int other = one + 1; other <= count; other++) {
            unsigned pair = 1U << one | 1U << other;
            int64_t size = lay_out_like(step, pair, 0, strides);
            if (can_pair(step, one, other) && size <= least &&
                fmin(count_uses(step, pair, body & ~pair), count_uses(step, body & ~pair, pair)) >=
                    LEAST_USES) {
                best = pair;
                least = size;
            }
        }
    }
    return best;
}

// The contraction kernels take two tensors. Two that lie on the same side of the product become the
// parts of one complex tensor, which the body takes apart again.
static void split_pair(const struct step *step, unsigned pair, struct step_parts *parts)
{
    int first = __builtin_ctz(pair), second = 31 - __builtin_clz(pair);
    enum value_type real = type_facts[step->tensors[first].type].loaded,
                    both = real == TYPE_F32 ? TYPE_C64 : TYPE_C128;
    struct handover pairs;
    pairs.tensor = parts_add_temporary(parts, both, lay_out_like(step, pair, 0, pairs.strides));
    struct node joining[] = {
        {NODE_OPERAND, real, .slot = first},
        {NODE_OPERAND, real, .slot = second},
        {NODE_FUNCTION, both, FUNCTION_PAIR, .argument_count = 2, .arguments = {0, 1}}};
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    part_take_formula(part, REGION_FINISH, step, &(struct formula){joining, COUNT_OF(joining)});
    handover_place(map, 0, &pairs);
    drop_repeats(map);

    part = parts_next(parts);
    struct step *fold = part_start(part, step, STEP_FOLD);
    part_take_tensor(part, 0, step, 0);
    handover_read(fold, &part->nodes[part->node_count++], &pairs);
    struct formula *body = part_add_region(part, REGION_BODY, step->body);
    for (struct node *node = body->nodes; node < body->nodes + body->count; node++) {
        for (int place = 0; place < node->argument_count; place++)
            node->arguments[place]++;
        if (node->kind == NODE_OPERAND && pair >> node->slot & 1) {
            *node = (struct node){NODE_FUNCTION, real,
                                  node->slot == first ? FUNCTION_REAL : FUNCTION_IMAG,
                                  .argument_count = 1};
        } else if (node->kind == NODE_OPERAND) {
            part_take_tensor(part, fold->tensor_count, step, node->slot);
            node->slot = fold->tensor_count++;
        }
    }
    *body = (struct formula){part->nodes, body->count + 1};
    part_take_formula(part, REGION_FINISH, step, &step->finish);
}

// Whether a node is a real function of one tensor, which the rest of the body does not read, and
// takes longer for all its `uses` than a copy would. `reads` has the tensors of each node.
static bool maps_one_tensor(const struct step *step, const unsigned *reads, int mapped, double uses)
{
    enum { COPYING_WEIGHT = 32 };
    if (__builtin_popcount(reads[mapped]) != 1 || !type_is_real(step->body.nodes[mapped].type) ||
        !tensor_is_strided(&step->tensors[__builtin_ctz(reads[mapped])]))
        return false;
    for (int index = 0; index < step->body.count; index++) {
        const struct node *node = &step->body.nodes[index];
        for (int place = 0; reads[index] != reads[mapped] && place < node->argument_count; place++)
            if (reads[node->arguments[place]] == reads[mapped] && node->arguments[place] != mapped)
                return false;
    }
    return step_operand_weight(step, __builtin_ctz(reads[mapped])) * uses >= COPYING_WEIGHT;
}

// The last node of the body that looks elements up or maps them, and whose values a contraction
// would each use many times, or -1. Sets `*tensors` to those that it reads.
static int find_reused(const struct step *step, unsigned ways, unsigned *tensors)
{
    enum { LEAST_USES = 4 };
    if (step->kind != STEP_FOLD)
        return -1;
    unsigned reads[STEP_MAX_NODES], tables = 0, body = formula_tensors(&step->body);
    formula_find_tensors(&step->body, reads);
    for (const struct node *node = step->body.nodes; node <= formula_root(&step->body); node++)
        tables |= node->function == FUNCTION_LOOK_UP ? reads[node->arguments[0]] : 0;
    for (int index = step->body.count - 1; index >= 0; index--) {
        double uses = count_uses(step, reads[index], body);
        if (step->body.nodes[index].kind != NODE_OPERAND && uses >= LEAST_USES &&
            (reads[index] & tables ||
             (ways & APART_MAPS && maps_one_tensor(step, reads, index, uses)))) {
            *tensors = reads[index];
            return index;
        }
    }
    return -1;
}

// Copies the nodes that `root` needs. Node `cut`, unless that is -1, becomes a NODE_INNER.
static struct formula take_needed(const struct formula *whole, int root, int cut,
                                  struct node *nodes)
{
    int places[STEP_MAX_NODES] = {0}, count = 0;
    places[root] = 1;
    for (int index = root; index >= 0; index--)
        for (int place = 0;
             places[index] && index != cut && place < whole->nodes[index].argument_count; place++)
            places[whole->nodes[index].arguments[place]] = 1;
    for (int index = 0; index <= root; index++) {
        if (!places[index])
            continue;
        struct node *node = &nodes[places[index] = count++];
        *node = index == cut ? (struct node){NODE_INNER} : whole->nodes[index];
        for (int place = 0; place < node->argument_count; place++)
            node->arguments[place] = places[node->arguments[place]];
    }
    return (struct formula){nodes, count};
}

// A map that stores that node, and the fold, which is then a contraction like any other.
static void split_reused(const struct step *step, int reused, unsigned tensors,
                         struct step_parts *parts)
{
    struct handover values;
    values.tensor = parts_add_temporary(parts, step->body.nodes[reused].type,
                                        lay_out_like(step, tensors, 0, values.strides));
    struct node *room = parts->each[MAX_PARTS - 1].nodes;
    struct formula taken = take_needed(&step->body, reused, -1, room);
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    part_take_formula(part, REGION_FINISH, step, &taken);
    handover_place(map, 0, &values);
    drop_repeats(map);

    taken = take_needed(&step->body, step->body.count - 1, reused, room);
    part = parts_next(parts);
    struct step *fold = part_start(part, step, STEP_FOLD);
    part_take_tensor(part, 0, step, 0);
    part_take_formula(part, REGION_BODY, step, &taken);
    for (struct node *node = fold->body.nodes; node <= formula_root(&fold->body); node++)
        if (node->kind == NODE_INNER)
            handover_read(fold, node, &values);
    part_take_formula(part, REGION_FINISH, step, &step->finish);
}

unsigned split_block_sources(const struct step *step, unsigned ways)
{
    unsigned tensors = 0;
    if (step->kind == STEP_NESTED)
        return formula_tensors(&step->inner[0].body) | formula_tensors(&step->inner[0].finish);
    return step->inner_count == 0 && find_reused(step, ways, &tensors) >= 0 ? tensors : 0;
}

// The first way that suits of those that give a kernel longer runs.
static bool split_for_runs(const struct step *step, unsigned ways, struct step_parts *parts)
{
    return (ways & APART_TURNS && split_crosswise(step, false, parts)) ||
           split_short_fold_last(step, parts) || split_spread_input(step, parts) ||
           (ways & APART_LARGE_TURNS && split_crosswise(step, true, parts)) ||
           (ways & APART_VECTORS && split_few_vectors(step, parts)) ||
           (ways & APART_COLUMNS && split_narrow_columns(step, parts));
}

bool split_apart(const struct step *step, unsigned ways, struct step_parts *parts)
{
    unsigned pair = 0, sources = 0;
    int reused = find_reused(step, ways, &sources);
    if (step->inner_count > 0)
        split_inner(step, ways, parts);
    else if (step->kind == STEP_BROADCAST)
        split_broadcast(step, parts);
    else if (reused >= 0)
        split_reused(step, reused, sources, parts);
    else if (step->body.count + step->finish.count < STEP_MAX_NODES && (pair = find_pair(step)))
        split_pair(step, pair, parts);
    else
        split_for_runs(step, ways, parts);
    for (int index = 0; index < parts->count; index++)
        step_normalise(&parts->each[index].step);
    return parts->count > 0;
}
