// Arranges a step for small_blocks.comp.
#include "shaders/kernels/permute.h"
#include "shaders/kernels/sectors.h"

enum { BLOCKS, KEPT, FOLDED, FIRST_ORDER };
// The tensors whose strides the template takes for its own ends.
enum { CUT = 5, FIRST_PLACES };

enum {
    MAX_COPIES = 2,
    SHORT_AXIS = 16,
    MAX_FOLD = 32, // which is summed in one level
    // A piece of the cut axis is a multiple of this where it can be, so that blocks start at
    // sectors.
    CUT_GRANULE = 32,
};

struct block_choice {
    int copied[MAX_COPIES]; // inputs, or 0
    uint64_t whole;         // bits: the axes that a block has all of
    int cut;                // the axis that it has `length` of, or -1
    int64_t length;
};

// How many times the whole axes fit the slots: in each copy that has the axis `along`, and in the
// result.
static int64_t room_left(const struct step *step, const struct block_choice *choice, int along,
                         int slots)
{
    int64_t most = 1;
    for (int place = 0; place <= MAX_COPIES; place++) {
        int tensor = place < MAX_COPIES ? choice->copied[place] : 0;
        int64_t size = 1;
        for (int index = 0; index < step->axis_count; index++)
            if (choice->whole >> index & 1 && step->axes[index].strides[tensor] != 0 &&
                step->axes[along].strides[tensor] != 0)
                size *= step->axes[index].extent;
        most = larger(most, size);
    }
    return slots / most;
}

// Takes the short axes that each tensor starts with, and then what fits of the first copy's next.
static void choose_block(const struct step *step, int slots, struct block_choice *choice)
{
    for (int index = 0; index < step->axis_count; index++)
        choice->whole |= (uint64_t)step->axes[index].is_folded << index;
    const int tensors[] = {choice->copied[0], choice->copied[1], 0};
    for (int place = 0; place < COUNT_OF(tensors); place++) {
        int next = 0;
        while ((next = fastest_other_axis(step, tensors[place], choice->whole)) >= 0 &&
               step->axes[next].extent <=
                   smaller(SHORT_AXIS, room_left(step, choice, next, slots) / 2))
            choice->whole |= (uint64_t)1 << next;
    }
    while ((choice->cut = fastest_other_axis(step, choice->copied[0], choice->whole)) >= 0 &&
           step->axes[choice->cut].extent <= room_left(step, choice, choice->cut, slots))
        choice->whole |= (uint64_t)1 << choice->cut;
    int64_t room = choice->cut < 0 ? 1 : room_left(step, choice, choice->cut, slots);
    choice->length = room < CUT_GRANULE ? room : room - room % CUT_GRANULE;
}

// Adds the order of a copy, and gives the axes of the block their strides in it.
static void add_order(struct launch *launch, struct step_axis *block, int count, int tensor,
                      int places)
{
    struct group *order = launch_add_group(launch);
    for (int index = 0; index < count; index++)
        block[index].group = 0;
    axes_sort(block, count, &tensor);
    for (int index = 0; index < count && block[index].strides[tensor] != 0; index++) {
        block[index].strides[places] = group_size(order);
        order->axes[order->rank] = (struct step_axis){block[index].extent};
        order->axes[order->rank++].strides[tensor] = block[index].strides[tensor];
    }
}

static void add_groups(struct launch *launch, const struct block_choice *choice)
{
    const struct step *step = launch->step;
    struct step_axis block[GROUP_MAX_RANK];
    int count = 0;
    struct group *blocks = launch_add_group(launch);
    blocks->axes[blocks->rank++] =
        choice->cut < 0 ? (struct step_axis){1} : step->axes[choice->cut];
    blocks->width = choice->length;
    for (int index = 0; index < step->axis_count; index++) {
        if (choice->whole >> index & 1) {
            block[count++] = step->axes[index];
        } else if (index == choice->cut) {
            block[count] = step->axes[index];
            block[count].extent = choice->length;
            block[count++].strides[CUT] = 1;
        } else {
            blocks->axes[blocks->rank++] = step->axes[index];
        }
    }
    launch_add_group(launch);
    launch_add_group(launch);
    for (int place = 0; place < MAX_COPIES && choice->copied[place] > 0; place++)
        add_order(launch, block, count, choice->copied[place], FIRST_PLACES + place);
    axes_sort(block, count, (const int[]){0});
    for (int index = 0; index < count; index++) {
        struct group *group = &launch->groups[block[index].is_folded ? FOLDED : KEPT];
        group->axes[group->rank++] = block[index];
    }
    for (int group = 0; group < launch->group_count; group++)
        group_close(&launch->groups[group]);
    launch->reaches_as_step = true;
}

static double block_cost(const struct launch *launch, const struct rates *rates,
                         const struct block_choice *choice)
{
    enum { INSTRUCTIONS_TO_SHARE = 4 }; // for an element on its way into shared memory, or out
    const struct group *kept = &launch->groups[KEPT], *folded = &launch->groups[FOLDED];
    double cost = 0, sharing = 0;
    unsigned copied = 0;
    for (int place = 0; FIRST_ORDER + place < launch->group_count; place++) {
        const struct group *order = &launch->groups[FIRST_ORDER + place];
        copied |= 1U << choice->copied[place];
        sharing += INSTRUCTIONS_TO_SHARE * rates->instruction;
        cost += (double)group_size(order) *
                (access_cost(launch, rates, order, 1U << choice->copied[place]) +
                 rates->instruction * INSTRUCTIONS_TO_SHARE * order->rank);
    }
    double each = sharing + instruction_cost(launch, rates, launch->weights.body) +
                  access_cost(launch, rates, kept, launch->early_tensors & ~copied);
    double output = (double)group_size(folded) * each +
                    access_cost(launch, rates, kept, ~launch->early_tensors) +
                    instruction_cost(launch, rates, launch->weights.finish) +
                    locate_cost(launch, rates, kept) / 2;
    return cost + (double)round_up(group_size(kept), launch->threads) * output;
}

bool arrange_small_blocks(const struct step *step, const struct capabilities *capabilities,
                          struct arrangement *arrangement)
{
    int slots = arrangement->tile->threads * arrangement->tile->repeat, largest = 0;
    unsigned early =
        step_folds(step) ? formula_tensors(&step->body) : crossing_inputs(step, &largest);
    struct block_choice choice = {{step_largest_tensor(step, early)}};
    choice.copied[1] = step_largest_tensor(step, early & ~(1U << choice.copied[0]));
    int64_t shared_bytes =
        (int64_t)(slots + slots / 32) * (1 + (choice.copied[1] > 0)) * widest_value_bytes(step);
    if (choice.copied[0] == 0 || step->tensor_count > CUT || step_size(step, true) > MAX_FOLD ||
        step->axis_count >= GROUP_MAX_RANK || shared_bytes > capabilities->max_shared_bytes)
        return false;
    choose_block(step, slots, &choice);

    struct launch *launch = arrangement_add(arrangement, step, capabilities, "small_blocks.comp");
    launch->early_tensors = early;
    add_groups(launch, &choice);
    launch_define(launch, "SLOTS", slots);
    launch_define(launch, "FIRST_INPUT", choice.copied[0]);
    launch_define(launch, "SECOND_INPUT", choice.copied[1]);
    launch->workgroups = group_pieces(&launch->groups[BLOCKS]);
    arrangement->fold_limit = step_folds(step) ? MAX_FOLD : 0;
    launch_set_cost(
        launch, capabilities,
        (double)launch->workgroups * block_cost(launch, rates_of(capabilities), &choice), 0);
    return true;
}
