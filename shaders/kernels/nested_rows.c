// Arranges a step for nested_rows.comp.
#include "shaders/kernels/nested.h"

enum { KEPT, FOLDED, WIDTH, FIRST_DEPTH };

enum {
    BLOCK = 96,        // a multiple of each tile's `depth`
    MAX_BLOCKS = 192,  // so that neither level of the sum is long enough to lose accuracy
    MAX_UNROLLED = 64, // of a depth or the width
    MAX_GPU_REGISTERS = 160,
};

// A loop with more than this part of the longest code no longer fits the cache of instructions.
#define LONG_CODE_SHARE 3
#define LONG_CODE_SPEED 0.6
#define CROWDED_SPEED 0.5

// The lead axis is the one along which the rows share most of what they load as they go.
static void add_groups(struct launch *launch, struct step *step, unsigned fixed)
{
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        axis->group = axis->is_folded ? FOLDED : nested_axis_is_width(step, axis) ? WIDTH : KEPT;
    unsigned moving = step_folded_tensors(step) & ~fixed;
    axes_sort(step->axes, step->axis_count, (const int[]){0, step_largest_tensor(step, moving), 0});
    launch_add_named_groups(launch, FIRST_DEPTH + step->inner_count);
    for (int inner = 0; inner < step->inner_count; inner++) {
        launch->groups[FIRST_DEPTH + inner].axes[0] = step->depths[inner];
        launch->groups[FIRST_DEPTH + inner].rank = 1;
    }
    for (int group = 0; group < launch->group_count; group++)
        group_close(&launch->groups[group]);

    struct group *kept = &launch->groups[KEPT];
    kept->width = (int64_t)launch->lanes * launch->run;
    double best = 0;
    for (struct step_axis *axis = kept->axes; axis < kept->axes + kept->rank; axis++) {
        double score = (double)axis->extent / (double)round_up(axis->extent, kept->width);
        for (int tensor = 1; tensor < step->tensor_count; tensor++)
            if (moving >> tensor & 1 && axis->strides[tensor] != 0 &&
                tensor_has_memory(&step->tensors[tensor]))
                score /= (double)kept->width;
        if (score > best) {
            struct step_axis lead = *axis;
            *axis = kept->axes[0];
            kept->axes[0] = lead;
            best = score;
        }
    }
    launch->groups[FOLDED].width = BLOCK;
}

// What one row takes: for each folded element, and once.
struct row_work {
    double each, once;
    int instructions, registers;
};

// The further instructions for each place of a width or a depth that goes across a tensor's lines,
// and so has an address and a line of the cache for each. Those of a depth count only beside a
// width, and most where the lines are a round number of bytes apart, and so compete for a few of
// the cache's sets.
static double crossing_instructions(const struct launch *launch, const struct group *along,
                                    int tensor)
{
    enum { NEAR_DEPTH = 8, ROUND_BYTES = 1024 };
    const double of_width = 5, of_depth = 0.5, of_round_depth = 1.5;
    const struct group *width = &launch->groups[WIDTH];
    int64_t apart =
        along->axes[0].strides[tensor] * type_facts[launch->step->tensors[tensor].type].bytes;
    if (group_size(width) == 1)
        return 0;
    if (along == width)
        return of_width;
    if (group_size(along) <= NEAR_DEPTH || apart == 0)
        return 0;
    return apart % ROUND_BYTES == 0 ? of_round_depth : of_depth;
}

// Adds a region that runs `times` for each folded element, along the lead axis of `along`.
static void add_work(struct launch *launch, const struct rates *rates, const struct formula *region,
                     int weight, const struct group *along, unsigned fixed, struct row_work *work)
{
    unsigned tensors = formula_tensors(region);
    int times = along ? (int)along->axes[0].extent : 1;
    const struct group *kept = &launch->groups[KEPT];
    // Uniform loads of one element are a plain broadcast, and not the dear ones that the rates
    // have.
    unsigned broadcast = 0;
    for (int tensor = 1; tensor < launch->step->tensor_count; tensor++) {
        bool is_read = tensors >> tensor & 1;
        launch->unit_tensors |= (unsigned)(is_read && along && along->axes[0].strides[tensor] == 1)
                                << tensor;
        broadcast |= (unsigned)(launch->lanes > 1 && launch->access[tensor] == RUN_REPEATED)
                     << tensor;
    }
    work->each += times * (instruction_cost(launch, rates, weight) +
                           access_cost(launch, rates, kept, tensors & ~fixed & ~broadcast) +
                           rates->instruction * __builtin_popcount(tensors & ~fixed & broadcast) /
                               launch->run);
    for (int tensor = 1; along && tensor < launch->step->tensor_count; tensor++)
        if ((tensors & ~fixed & broadcast & ~launch->unit_tensors) >> tensor & 1)
            work->each += times * rates->instruction * crossing_instructions(launch, along, tensor);
    work->once += times * access_cost(launch, rates, kept, tensors & fixed);
    work->instructions += times * (weight + 1);
    work->registers += times * __builtin_popcount(tensors & fixed);
}

// Whether the totals leave a CPU no registers to spare. Where it has few, a vector of doubles takes
// two. Even many leave a wide tile no room for a running softmax.
static bool is_crowded(const struct launch *launch, const struct capabilities *capabilities,
                       int totals)
{
    enum { FEW_REGISTERS = 16, NARROW_RUN = 2 };
    bool has_few = capabilities->vector_registers <= FEW_REGISTERS;
    if (launch->lanes == 1)
        return false;
    if (launch->run > NARROW_RUN)
        return has_few || launch->step->weighs_by_softmax;
    return has_few && launch->step->inner[0].finish.nodes[0].type == TYPE_F64 &&
           2 * launch->run * totals >= FEW_REGISTERS;
}

bool arrange_nested_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement)
{
    _Static_assert(STEP_MAX_INNER == 2, "the template has a DEPTH_ for each inner fold");
    const struct rates *rates = rates_of(capabilities);
    const struct weights *weights = &arrangement->weights;
    struct step *own = part_copy(parts_next(&arrangement->parts), step);
    struct launch *launch = arrangement_add(arrangement, own, capabilities, "nested_rows.comp");
    unsigned fixed = nested_fixed_tensors(step);
    add_groups(launch, own, fixed);
    for (int group = WIDTH; group < launch->group_count; group++)
        if (launch->groups[group].rank > 1 || group_size(&launch->groups[group]) > MAX_UNROLLED)
            return false;
    const struct group *kept = &launch->groups[KEPT], *folded = &launch->groups[FOLDED];
    launch_choose_access(launch, kept, ALL_TENSORS);

    int width = (int)group_size(&launch->groups[WIDTH]), together = arrangement->tile->depth;
    struct row_work work = {.registers = 2 * width + together};
    for (int inner = 0; inner < step->inner_count; inner++) {
        const struct group *depth = &launch->groups[FIRST_DEPTH + inner];
        launch_define(launch, inner == 0 ? "DEPTH_0" : "DEPTH_1", (int)group_size(depth));
        add_work(launch, rates, &step->inner[inner].body, weights->inner_bodies[inner], depth,
                 fixed, &work);
        add_work(launch, rates, &step->inner[inner].finish,
                 inner == 0 ? weights->inner_finishes : 0, NULL, fixed, &work);
    }
    add_work(launch, rates, &step->body, weights->body, &launch->groups[WIDTH], fixed, &work);
    launch->unrolled = launch->run * ((together + 1) * work.instructions + width * weights->finish);
    if (launch->unrolled > rates->code_limit ||
        (launch->loading == &vector_loading &&
         launch->run * work.registers * widest_value_bytes(step) / 4 > MAX_GPU_REGISTERS))
        return false;
    launch_define(launch, "WIDTH", width);
    launch_define(launch, "TOGETHER", together);
    launch_define(launch, "FOLD_REMAINDER", folded->axes[0].extent % together != 0);
    launch_define(launch, "FIXED_TENSORS", (int)fixed);
    nested_define_softmax(launch);

    int64_t teams = launch->threads / launch->lanes, fold_size = group_size(folded);
    launch->workgroups = divide_up(group_pieces(kept), teams);
    launch->keeps_many_totals = true;
    arrangement->fold_limit = MAX_BLOCKS * smaller(folded->axes[0].extent, BLOCK);
    unsigned late = ~(launch->early_tensors | step_inner_tensors(step));
    double speed = tile_speed(arrangement->tile) *
                   (launch->unrolled > rates->code_limit / LONG_CODE_SHARE ? LONG_CODE_SPEED : 1);
    if (is_crowded(launch, capabilities, (int)larger(width, together)))
        speed *= CROWDED_SPEED;
    double row = (double)fold_size * work.each / speed + work.once +
                 width * (access_cost(launch, rates, kept, late) +
                          instruction_cost(launch, rates, weights->finish));
    launch_set_cost(launch, capabilities, (double)(launch->workgroups * teams * kept->width) * row,
                    step->weighs_by_softmax ? 0 : fold_size);
    return true;
}
