#include "shaders/kernels/lavapipe/pack.h"
#include "shaders/kernels/lavapipe/result_view.h"

#include "shaders/kernels/lavapipe/traffic.h"

#include <math.h>

enum {
    // Copied by one workgroup, where the operand runs along the depth and where it runs across.
    PACK_LONG_DEPTH = 256,
    PACK_SHORT_DEPTH = 32,
    PACK_NARROW_DEPTH = 128, // in place of that, for a panel of less than a vector
};

// The groups of the templates.
enum { PACK_BATCH, PACK_LINES, PACK_DEPTH, PACK_GROUPS };

// Gives the axes of a group consecutive strides in one tensor, and returns the stride after them.
static int64_t lay_out(struct step *step, int group, int tensor, int64_t stride)
{
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++) {
        if (axis->group == group) {
            axis->strides[tensor] = stride;
            stride *= axis->extent;
        }
    }
    return stride;
}

static void pack_operand(struct step_parts *parts, struct part *part, struct step *contraction,
                         int tensor, int width)
{
    int lines = tensor == LEFT ? ROWS : COLUMNS;
    struct step *pack = part_start(part, contraction, STEP_PACK);
    part_read(part, REGION_FINISH, contraction->tensors[tensor]);
    part_take_tensor(part, 1, contraction, tensor);

    // A line's place in its panel, and its panel's place, follow from its number and not its axes.
    int64_t panel_count = divide_up(lay_out(contraction, lines, tensor, 1), width);
    lay_out(contraction, lines, tensor, 0);
    int64_t elements = lay_out(contraction, BATCH, tensor,
                               panel_count * lay_out(contraction, DEPTH, tensor, width));
    contraction->tensors[tensor] = parts_add_temporary(parts, pack->finish.nodes[0].type, elements);
    contraction->tensors[tensor].panel_elements = elements;
    part_take_tensor(part, 0, contraction, tensor);

    pack->axis_count = 0;
    for (int index = 0; index < contraction->axis_count; index++) {
        struct step_axis axis = pack->axes[index];
        if (axis.group == ROWS + COLUMNS - lines)
            continue;
        axis.group = axis.group == BATCH   ? PACK_BATCH
                     : axis.group == DEPTH ? PACK_DEPTH
                                           : PACK_LINES;
        pack->axes[pack->axis_count++] = axis;
    }
}

// The depths that one trip takes.
static int depths_together(const struct launch *pack, int width, bool turns)
{
    return width % pack->threads == 0 && !turns ? 2 : pack->threads;
}

// A straight launch unrolls its trips, and so has short pieces.
static bool straighten_pack(struct launch *pack, const struct capabilities *capabilities, int width,
                            int together)
{
    enum { MOST_VECTORS = 32 };
    struct group *depth = &pack->groups[PACK_DEPTH];
    int64_t length = depth->axes[0].extent;
    int line_bytes = width * type_facts[pack->step->tensors[0].type].bytes;
    int most = MOST_VECTORS * pack->lanes / width / together * together;
    if (length < together || most == 0 ||
        !launch_go_straight(pack, capabilities, line_bytes & -line_bytes, true))
        return false;
    depth->width = smaller(round_up(divide_up(length, divide_up(length, most)), together),
                           length / together * together);
    return true;
}

// For pack_uniform.comp. Where it picks narrow elements, its stores are not what it waits for.
// Returns whether it turns runs along the depth.
static bool choose_runs(struct launch *pack, const struct capabilities *capabilities, int width)
{
    enum { TURNED_LANES = 8 };
    const struct group *lines = &pack->groups[PACK_LINES];
    enum value_type type = pack->step->tensors[0].type;
    bool are_neighbours = width % pack->lanes == 0 && lines->axes[0].extent % pack->lanes == 0 &&
                          launch_allows_wide(pack, lines, 1) && group_size(lines) % width == 0;
    launch_define(pack, "ARE_LINES_NEIGHBOURS", are_neighbours);
    bool turns = !are_neighbours && type == TYPE_F32 && pack->lanes == TURNED_LANES &&
                 width % pack->lanes == 0 &&
                 launch_allows_wide(pack, &pack->groups[PACK_DEPTH], 1) &&
                 straighten_pack(pack, capabilities, width, pack->lanes);
    if (are_neighbours || type_facts[type].bytes > 4)
        straighten_pack(pack, capabilities, width, depths_together(pack, width, false));
    launch_define(pack, "TURNS", turns);
    pack->access[1] = are_neighbours || turns ? RUN_WIDE : RUN_STRIDED;
    if (are_neighbours)
        launch_note_words(pack, lines, 1);
    if (width % 2 == 0 && type_facts[type].bytes == 4)
        pack->access[0] = RUN_WIDE;
    return turns;
}

double stores_per_element(const struct launch *launch)
{
    return fmax(type_facts[launch->step->tensors[0].type].bytes / 8.0,
                launch->access[0] == RUN_WIDE || launch->pairs_rows ? 0.5 : 1);
}

static double uniform_cost(const struct launch *pack, int width, bool goes_along_depth)
{
    // Nanoseconds, fitted to the benchmark: for an element, for a lane's store, and to find a line.
    const double picked = 0.15, decoded = 0.1, stored = 1.5, located = 3;
    const struct group *lines = &pack->groups[PACK_LINES], *depth = &pack->groups[PACK_DEPTH];
    struct nest nest = {{[PACK_LINES] = width, [PACK_DEPTH] = 1},
                        {{PACK_DEPTH, smaller(depth->width, depth->axes[0].extent)}},
                        1U << 1};
    nest.loops[1 + !goes_along_depth].group = PACK_DEPTH;
    nest.loops[1 + !goes_along_depth].end = group_size(depth);
    nest.loops[1 + goes_along_depth].group = PACK_LINES;
    nest.loops[1 + goes_along_depth].end = group_size(lines);
    const struct step_tensor *panels = &pack->step->tensors[0];
    double element = stores_per_element(pack) * stored +
                     (pack->access[1] == RUN_WIDE && !goes_along_depth ? 0 : picked) +
                     (pack->step->tensors[1].type != panels->type) * decoded;
    // Panels that the last cache cannot hold go out to memory, and come back.
    const double cached_bytes = 32.0 * MIB, far_byte = 0.1;
    double far_bytes =
        fmax((double)panels->panel_elements * type_facts[panels->type].bytes - cached_bytes, 0);
    return (double)panels->panel_elements * element + far_bytes * far_byte +
           (double)pack->workgroups * width * lines->rank * located + traffic_cost(pack, nest);
}

// Scratch memory stays within the size of the operands and the result, as they are in registers.
static bool panels_fit(const struct step *step, const struct capabilities *capabilities,
                       const struct launch *launch)
{
    double room = -(double)step->partial_bytes, taken = 0;
    for (int tensor = step->partial_bytes > 0; tensor <= RIGHT; tensor++) {
        int64_t bytes = launch->step->tensors[tensor].panel_elements *
                        type_facts[launch->step->tensors[tensor].type].bytes;
        if (bytes > smaller(capabilities->max_span_bytes, capabilities->max_allocation_bytes))
            return false;
        taken += (double)bytes;
        room += (double)step_tensor_footprint(step, tensor) *
                type_facts[type_facts[step->tensors[tensor].type].loaded].bytes;
    }
    return taken <= fmax(room, NEGLIGIBLE_SCRATCH_BYTES);
}

static void arrange_pack(const struct step *step, bool is_right,
                         const struct capabilities *capabilities, struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    bool is_texel = arrangement->kernel->loads == LOADS_TEXEL;
    struct launch *pack =
        arrangement_add(arrangement, step, capabilities,
                        is_texel ? "lavapipe/pack_texel.comp" : "lavapipe/pack_uniform.comp");
    pack->run = 1;
    pack->early_tensors = 1U << 1;
    launch_keep_vectors_whole(pack, 4 | 8);
    launch_add_named_groups(pack, PACK_GROUPS);
    struct group *batch = &pack->groups[PACK_BATCH], *lines = &pack->groups[PACK_LINES],
                 *depth = &pack->groups[PACK_DEPTH];
    int width = (int)depth->axes[0].strides[0];
    for (int group = 0; group < pack->group_count; group++)
        group_close(&pack->groups[group]);
    const struct group *along = axis_is_faster(depth->axes, lines->axes, 1) ? depth : lines;
    depth->width = along == depth        ? PACK_LONG_DEPTH
                   : width < pack->lanes ? PACK_NARROW_DEPTH
                                         : PACK_SHORT_DEPTH;
    launch_define(pack, "WIDTH", width);
    launch_define(pack, "PARTED", is_right && has_parted_panels(step->tensors, pack->lanes));
    bool turns = !is_texel && choose_runs(pack, capabilities, width);
    launch_define(pack, "TOGETHER", depths_together(pack, width, turns));
    int line_bytes = width * type_facts[step->tensors[0].type].bytes;
    launch_view_vectors(pack, capabilities, line_bytes & -line_bytes);
    pack->numbers[0] = (uint32_t)group_size(depth);

    // Neighbouring workgroups read neighbouring elements.
    struct group *order = launch_add_group(pack);
    order->axes[along == depth] = (struct step_axis){divide_up(group_size(lines), width), {1}};
    order->axes[along != depth] = (struct step_axis){group_pieces(depth), {0, 1}};
    order->axes[2] = (struct step_axis){group_size(batch), {0, 0, 1}};
    order->rank = order->padded_rank = 3;
    order->is_virtual = true;
    pack->workgroups = group_size(order);
    if (pack->subgroups > 0)
        launch_deal_subgroups(pack, capabilities);
    double elements = (double)step->tensors[0].panel_elements;
    launch_set_cost(pack, capabilities,
                    is_texel ? elements * (access_cost(pack, rates, along, 1U << 1) + rates->store)
                             : uniform_cost(pack, width, along == depth),
                    0);
}

struct launch *add_packed_contraction(struct step *contraction, struct preparation choice,
                                      const struct capabilities *capabilities,
                                      const char *template_name, struct arrangement *arrangement)
{
    struct step_parts *parts = &arrangement->parts;
    if (choice.packs_left)
        pack_operand(parts, parts_next(parts), contraction, LEFT, arrangement->tile->rows);
    if (choice.packs_right)
        pack_operand(parts, parts_next(parts), contraction, RIGHT,
                     capabilities->subgroup_size * arrangement->tile->run);
    for (int index = 0; index < parts->count; index++)
        arrange_pack(&parts->each[index].step, index == choice.packs_left, capabilities,
                     arrangement);
    struct launch *launch =
        arrangement_add(arrangement, &parts_next(parts)->step, capabilities, template_name);
    launch_add_named_groups(launch, CONTRACTION_GROUPS);
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    launch_define(launch, "ROWS", arrangement->tile->rows);
    launch_define(launch, "LEFT_PACKED", choice.packs_left);
    launch_define(launch, "LEFT_DEPTH_STRIDE",
                  choice.packs_left ? arrangement->tile->rows
                                    : launch->groups[DEPTH].axes[0].strides[LEFT] == 1);
    launch_define(launch, "RIGHT_PACKED", choice.packs_right);
    launch->numbers[3] = (uint32_t)group_size(&launch->groups[DEPTH]);
    return launch;
}

struct step *start_packed_contraction(const struct step *step, struct preparation choice,
                                      struct arrangement *arrangement)
{
    struct step_parts *parts = &arrangement->parts;
    arrangement->launch_count = parts->count = parts->temporary_count = 0;
    struct step *contraction = contraction_copy(
        &parts->each[choice.packs_left + choice.packs_right], step, choice.is_exchanged);
    bool left_leads_depth = contraction->axes[fastest_axis(contraction, LEFT)].is_folded;
    const int by[] = {
        0, left_leads_depth || choice.packs_left || choice.rows_follow_result ? 0 : LEFT,
        choice.packs_right ? 0 : RIGHT, left_leads_depth || !choice.packs_left ? LEFT : RIGHT};
    axes_sort(contraction->axes, contraction->axis_count, by);
    return contraction;
}

// Whether the result and an unpacked left operand are fastest along two different axes of the rows.
static bool rows_are_disputed(const struct step *step, struct preparation choice)
{
    int left = choice.is_exchanged ? RIGHT : LEFT, right = LEFT + RIGHT - left;
    int of_result = fastest_axis(step, 0), of_left = fastest_axis(step, left);
    return !choice.packs_left && of_result >= 0 && of_result != of_left &&
           step->axes[of_result].strides[right] == 0 && step->axes[of_left].strides[right] == 0;
}

bool arrange_best_preparation(const struct step *step, const struct capabilities *capabilities,
                              struct arrangement *arrangement, arrange_prepared *arrange)
{
    struct preparation best = {0};
    double best_cost = INFINITY;
    for (int bits = 0; bits < 32; bits++) {
        struct preparation choice = {bits & 1, .packs_right = bits & 2, .packs_left = bits & 4,
                                     .goes_down = bits & 8, .rows_follow_result = bits & 16};
        if ((!choice.rows_follow_result || rows_are_disputed(step, choice)) &&
            arrange(step, capabilities, choice, arrangement) &&
            panels_fit(step, capabilities, arrangement_main(arrangement)) &&
            arrangement_cost(arrangement, capabilities) < best_cost) {
            best = choice;
            best_cost = arrangement_cost(arrangement, capabilities);
        }
    }
    return best_cost < INFINITY && arrange(step, capabilities, best, arrangement);
}
