#include "planner/graph/tally.h"

// One region, which computes `root` and starts from `total`.
struct walk {
    enum region region;
    int root, total;
};

static void add_input(struct tally *tally, const struct walk *walk, int value)
{
    unsigned sharers = tally->passes >> walk->region & 1 ? tally->passes : 0;
    struct slot *input = tally->inputs, *end = input + tally->input_count;
    while (input < end && !(input->value == value && input->regions & sharers))
        input++;
    if (input == tally->inputs + STEP_MAX_TENSORS)
        return;
    tally->input_count += input == end;
    *input = (struct slot){value, input->regions | 1U << walk->region};
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static void tally_value(struct tallier *tallier, const struct walk *walk, int index,
                        struct tally *tally)
{
    if (tallier->visits[index] == tallier->visit)
        return;
    tallier->visits[index] = tallier->visit;
    const struct value *value = &tallier->graph->values[index];
    tally->nodes++;
    tally->constants += value->node.kind == NODE_CONSTANT;
    if (index == walk->total)
        return;
    if (value->is_weight || (value->is_inner && index != walk->root)) {
        for (int inner = 0; inner < tally->landmarks.inner_count; inner++)
            if (tally->landmarks.inner[inner] ==
                (value->is_weight ? value->node.arguments[1] : index))
                tally->inner_regions[inner] |= 1U << walk->region;
    } else if (value->node.kind == NODE_OPERAND || (value->is_stored && index != walk->root)) {
        add_input(tally, walk, index);
    } else {
        for (int place = 0; place < value->node.argument_count; place++)
            tally_value(tallier, walk, value->node.arguments[place], tally);
    }
}

static void tally_region(struct tallier *tallier, struct walk walk, int value, struct tally *tally)
{
    tallier->visit++;
    tally_value(tallier, &walk, value, tally);
}

// A body, unless `fold` is -1, and its finish, which computes `value`.
static void tally_fold(struct tallier *tallier, enum region body, int fold, int value,
                       struct tally *tally)
{
    if (fold >= 0)
        tally_region(tallier, (struct walk){body, -1, -1},
                     tallier->graph->values[fold].node.arguments[0], tally);
    tally_region(tallier, (struct walk){body + 1, value, fold}, value, tally);
}

struct tally tally_step(struct tallier *tallier, int step)
{
    struct tally tally = {graph_landmarks(tallier->graph, step, true)};
    const struct landmarks *landmarks = &tally.landmarks;
    if (landmarks->inner_count > STEP_MAX_INNER)
        return tally;
    bool is_nested = landmarks_are_nested(tallier->graph, landmarks);
    for (enum region region = 0; region < REGION_COUNT; region++)
        tally.passes |= (unsigned)region_is_pass(region, is_nested) << region;
    for (int inner = 0; inner < landmarks->inner_count; inner++)
        tally_fold(tallier, 2 * inner, landmarks->inner_folds[inner], landmarks->inner[inner],
                   &tally);
    tally_fold(tallier, REGION_BODY, landmarks->fold, landmarks->row >= 0 ? landmarks->row : step,
               &tally);
    if (landmarks->row >= 0)
        tally_region(tallier, (struct walk){REGION_BROADCAST, step, landmarks->row}, step, &tally);
    return tally;
}

// The inputs of a part that has only these `regions`, once so many inner folds are `stored`.
static int count_inputs(const struct tally *tally, unsigned regions, int stored)
{
    int count = 0;
    for (int index = 0; index < tally->input_count; index++)
        count += (tally->inputs[index].regions & regions) != 0;
    for (int inner = 0; inner < stored; inner++) {
        unsigned readers = tally->inner_regions[inner] & regions;
        count += ((readers & tally->passes) != 0) + __builtin_popcount(readers & ~tally->passes);
    }
    return count;
}

bool step_fits(struct tallier *tallier, int step)
{
    enum { INNER_FINISHES = 1 << 1 | 1 << 3 };
    struct tally tally = tally_step(tallier, step);
    int inner_count = tally.landmarks.inner_count;
    if (inner_count > STEP_MAX_INNER)
        return false;
    bool fits = tally.nodes < STEP_MAX_NODES && tally.constants <= STEP_MAX_CONSTANTS;
    for (int stored = 0; stored <= inner_count; stored++)
        fits &= count_inputs(&tally, ~0U << 2 * stored, stored) < STEP_MAX_TENSORS;
    // These are handed the total of the region before in one more.
    for (enum region region = REGION_FINISH; region <= REGION_BROADCAST; region++)
        fits &= count_inputs(&tally, 1U << region, inner_count) + 1 < STEP_MAX_TENSORS;
    // A nested value exists only within the step's fold.
    bool is_nested = landmarks_are_nested(tallier->graph, &tally.landmarks);
    for (int inner = 0; is_nested && inner < inner_count; inner++)
        fits &= (tally.inner_regions[inner] & ~(INNER_FINISHES | 1U << REGION_BODY)) == 0;
    return fits;
}
