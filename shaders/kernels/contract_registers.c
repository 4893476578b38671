// Arranges a step for contract_registers.comp, with pack.comp before it where that pays.
#include "shaders/kernels/contract.h"

#include <math.h>

enum {
    TRIP_INSTRUCTIONS = 5, // for each total
    STORE_INSTRUCTIONS = 12,
    SPARE_REGISTERS = 4,
    NEGLIGIBLE_BYTES = 64 * 1024,
    BLOCK_DEPTH = 256, // summed on its own before it joins the total
    MAX_BLOCKS = 64,
    // Copied by one workgroup, where the operand runs along the depth and where it runs across.
    PACK_LONG_DEPTH = 256,
    PACK_SHORT_DEPTH = 32,
    BAND_BYTES = 256 * 1024, // of the left operand, to stay in a core's own cache
};

// Which operand is the left one, and which are packed.
struct choice {
    bool is_exchanged, packs_left, packs_right;
};

// Gives the axes of a group consecutive strides in one tensor, and returns the stride after them.
static int64_t lay_out(struct group *group, int tensor, int64_t stride)
{
    for (int index = 0; index < group->rank; index++) {
        group->axes[index].strides[tensor] = stride;
        stride *= group->axes[index].extent;
    }
    return stride;
}

// Adds the group to a packing launch, in which the operand is tensor 1 and its copy tensor 0.
static struct group *copy_group(struct launch *pack, const struct group *from, int tensor)
{
    struct group *group = launch_add_group(pack);
    for (; group->rank < from->rank; group->rank++)
        group->axes[group->rank] = (struct step_axis){from->axes[group->rank].extent,
                                                      {0, from->axes[group->rank].strides[tensor]}};
    return group;
}

// Adds a launch that packs an operand of `contraction`, which then reads the panels instead.
static void pack_operand(struct arrangement *arrangement, const struct capabilities *capabilities,
                         struct launch *contraction, int tensor, int width)
{
    const struct rates *rates = rates_of(capabilities);
    struct group *outer = &contraction->groups[tensor == LEFT ? ROWS : COLUMNS];
    struct step_tensor source = contraction->tensors[tensor];
    struct step_tensor panels = {type_facts[source.type].loaded, STORAGE_PANELS - (tensor - LEFT),
                                 0};
    struct node *load = &arrangement->pack_nodes[tensor - LEFT];
    *load = (struct node){.kind = NODE_OPERAND, .type = panels.type, .slot = 1};
    struct step copy;
    copy.formula = (struct formula){load, 1};
    copy.tensor_count = 2;
    copy.tensors[0] = panels;
    copy.tensors[1] = source;

    struct launch *pack = arrangement_add(arrangement, &copy, capabilities, "pack.comp");
    pack->lanes = pack->run = 1;
    pack->early_tensors = 1U << 1;
    struct group *batch = copy_group(pack, &contraction->groups[BATCH], tensor);
    struct group *lines = copy_group(pack, outer, tensor);
    struct group *depth = copy_group(pack, &contraction->groups[DEPTH], tensor);
    int64_t panel_count = divide_up(group_size(outer), width);
    int64_t elements = lay_out(batch, 0, panel_count * lay_out(depth, 0, width));
    for (int group = 0; group < pack->group_count; group++)
        group_close(&pack->groups[group]);
    const struct group *along = axis_is_faster(depth->axes, lines->axes, 1) ? depth : lines;
    depth->width = along == depth ? PACK_LONG_DEPTH : PACK_SHORT_DEPTH;
    launch_define(pack, "WIDTH", width);
    launch_define(pack, "TOGETHER", width % pack->threads == 0 ? 2 : pack->threads);
    pack->numbers[0] = (uint32_t)group_size(depth);
    pack->panel_elements[0] = elements;

    // Neighbouring workgroups read neighbouring elements.
    struct group *order = launch_add_group(pack);
    order->axes[along == depth] = (struct step_axis){panel_count, {1}};
    order->axes[along != depth] = (struct step_axis){group_pieces(depth), {0, 1}};
    order->axes[2] = (struct step_axis){group_size(batch), {0, 0, 1}};
    order->rank = order->padded_rank = 3;
    order->is_virtual = true;
    pack->workgroups = group_size(order);
    double element = access_cost(pack, rates, along, 1U << 1) + rates->store;
    launch_set_cost(pack, capabilities, (double)elements * element, 0);

    contraction->tensors[tensor] = panels;
    contraction->panel_elements[tensor] = elements;
    lay_out(outer, tensor, 0);
    lay_out(&contraction->groups[BATCH], tensor,
            panel_count * lay_out(&contraction->groups[DEPTH], tensor, width));
}

// For one element of the left operand, shared by a row of the tile.
static double left_cost(const struct launch *launch, const struct rates *rates, bool is_packed)
{
    const struct group *rows = &launch->groups[ROWS], *depth = &launch->groups[DEPTH];
    if (launch->loads == LOADS_TEXEL)
        return launch->access[LEFT] == RUN_WIDE ? access_cost(launch, rates, depth, 1U << LEFT)
                                                : rates->load;
    if (is_packed)
        return 0;
    bool is_near = magnitude(depth->axes[0].strides[LEFT]) == 1;
    return is_near ? rates->wide_byte
                   : rates->missed_line / (rows->axes[0].strides[LEFT] == 1 ? 16 : 4);
}

static void estimate(const struct arrangement *arrangement, const struct capabilities *capabilities,
                     struct choice choice, struct launch *launch)
{
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    const struct group *depth = &launch->groups[DEPTH];
    int columns = launch->threads * launch->run;
    double outputs = tile->rows * columns;
    double folding =
        outputs * instruction_cost(launch, rates, formula_body_weight(&launch->formula));
    // Uniform loads pay off only while the totals stay in registers, which with 32 of them are
    // twice as wide too.
    int registers = capabilities->vector_registers,
        words = widest_value_bytes(&launch->formula) / 4;
    if (launch->loads == LOADS_UNIFORM &&
        tile->rows * tile->run * (registers > 16 ? (words + 1) / 2 : words) >
            registers - SPARE_REGISTERS)
        folding *= 2;
    double right = launch->loads == LOADS_TEXEL
                       ? rates->wide_byte * type_facts[launch->tensors[RIGHT].type].bytes * columns
                       : 0;
    if (!choice.packs_right)
        right += rates->missed_line / 2;
    double one_depth = folding / tile_speed(tile) +
                       tile->rows * left_cost(launch, rates, choice.packs_left) + right;
    // Each trip of a loop, and each block, moves all the totals through memory.
    int64_t lead = depth->axes[0].extent, lines = group_size(depth) / lead;
    int64_t trips = lines * (lead / tile->depth + lead % tile->depth) + group_pieces(depth);
    double trip =
        TRIP_INSTRUCTIONS * outputs * rates->instruction * widest_value_bytes(&launch->formula) / 4;
    const struct group *stored =
        axis_is_faster(launch->groups[ROWS].axes, launch->groups[COLUMNS].axes, 0)
            ? &launch->groups[ROWS]
            : &launch->groups[COLUMNS];
    double finishing =
        outputs * (access_cost(launch, rates, stored, ~launch->early_tensors) +
                   instruction_cost(launch, rates, formula_finish_weight(&launch->formula)));
    launch_set_cost(launch, capabilities,
                    (double)launch->workgroups *
                        ((double)group_size(depth) * one_depth + (double)trips * trip + finishing),
                    group_size(depth));
}

// Scratch memory stays within the size of the operands and the result.
static bool panels_fit(const struct step *step, const struct capabilities *capabilities,
                       const struct launch *launch)
{
    double room = -(double)step->partial_bytes, taken = 0;
    for (int tensor = step->partial_bytes > 0; tensor <= RIGHT; tensor++) {
        int64_t bytes =
            launch->panel_elements[tensor] * type_facts[launch->tensors[tensor].type].bytes;
        if (bytes > smaller(capabilities->max_span_bytes, capabilities->max_allocation_bytes))
            return false;
        taken += (double)bytes;
        room +=
            (double)step_tensor_size(step, tensor) * type_facts[step->tensors[tensor].type].bytes;
    }
    return taken <= fmax(room, NEGLIGIBLE_BYTES);
}

static int unrolled_instructions(const struct step *step, const struct tile *tile)
{
    return tile->rows * tile->run *
           ((tile->depth + 2) * formula_body_weight(&step->formula) +
            formula_finish_weight(&step->formula) + STORE_INSTRUCTIONS);
}

static bool arrange_as(const struct step *step, const struct capabilities *capabilities,
                       struct choice choice, struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct step exchanged;
    if (choice.is_exchanged) {
        contraction_exchange(step, arrangement->nodes, &exchanged);
        step = &exchanged;
    }
    // The contraction runs last, but the packing launches are derived from it.
    arrangement->launch_count = choice.packs_left + choice.packs_right;
    struct launch *launch =
        arrangement_add(arrangement, step, capabilities, "contract_registers.comp");
    int launch_count = arrangement->launch_count, columns = launch->threads * launch->run;
    bool left_leads_depth = step->axes[fastest_axis(step, LEFT)].is_folded;
    const int by[] = {0, left_leads_depth || choice.packs_left ? 0 : LEFT,
                      choice.packs_right ? 0 : RIGHT,
                      left_leads_depth || !choice.packs_left ? LEFT : RIGHT};
    contraction_add_groups(launch, step, by);
    arrangement->launch_count = 0;
    if (choice.packs_left)
        pack_operand(arrangement, capabilities, launch, LEFT, tile->rows);
    if (choice.packs_right)
        pack_operand(arrangement, capabilities, launch, RIGHT, columns);
    arrangement->launch_count = launch_count;
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    if (!panels_fit(step, capabilities, launch))
        return false;

    struct group *column_axes = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    if (!choice.packs_right && !launch_allows_wide(launch, column_axes, RIGHT))
        return false;
    launch->access[RIGHT] = RUN_WIDE;
    if (launch->loads == LOADS_TEXEL && tile->depth % launch->run == 0)
        launch->access[LEFT] = launch_allows_wide(launch, depth, LEFT) ? RUN_WIDE : RUN_STRIDED;
    column_axes->width = choice.packs_right ? 1 : columns;
    depth->width = BLOCK_DEPTH;
    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "DEPTH", tile->depth);
    launch_define(launch, "DEPTH_REMAINDER", depth->axes[0].extent % tile->depth != 0);
    launch_define(launch, "ONE_BLOCK", group_pieces(depth) == 1);
    launch_define(launch, "LEFT_PACKED", choice.packs_left);
    launch_define(launch, "LEFT_WIDE", launch->access[LEFT] == RUN_WIDE);
    launch_define(launch, "LEFT_DEPTH_STRIDE",
                  choice.packs_left ? tile->rows : depth->axes[0].strides[LEFT] == 1);
    launch_define(launch, "RIGHT_PACKED", choice.packs_right);

    int64_t panel_bytes =
        group_size(depth) * tile->rows * type_facts[launch->tensors[LEFT].type].bytes;
    contraction_set_tiles(launch, divide_up(group_size(&launch->groups[ROWS]), tile->rows),
                          divide_up(group_pieces(column_axes), columns / column_axes->width),
                          BAND_BYTES / panel_bytes);
    launch->numbers[3] = (uint32_t)group_size(depth);
    arrangement->fold_limit = MAX_BLOCKS * smaller(depth->axes[0].extent, BLOCK_DEPTH);
    launch->unrolled = unrolled_instructions(step, tile);
    estimate(arrangement, capabilities, choice, launch);
    return true;
}

bool arrange_contract_registers(const struct step *step, const struct capabilities *capabilities,
                                struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    bool is_texel = arrangement->kernel->loads == LOADS_TEXEL;
    if (!is_contraction(step) || (is_texel && tile->rows % capabilities->subgroup_size != 0) ||
        unrolled_instructions(step, tile) > rates_of(capabilities)->code_limit)
        return false;

    struct choice best = {0};
    double best_cost = INFINITY;
    // With texel loads each lane reads rows of its own, and packing them gains nothing.
    for (int bits = 0; bits < (is_texel ? 4 : 8); bits++) {
        struct choice choice = {bits & 1, .packs_right = bits & 2, .packs_left = bits & 4};
        if (arrange_as(step, capabilities, choice, arrangement) &&
            arrangement_cost(arrangement, capabilities) < best_cost) {
            best = choice;
            best_cost = arrangement_cost(arrangement, capabilities);
        }
    }
    return best_cost < INFINITY && arrange_as(step, capabilities, best, arrangement);
}
