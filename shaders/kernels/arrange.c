#include "shaders/kernels/arrange.h"
#include "shaders/kernels/lavapipe/result_view.h"

#include <math.h>
#include <string.h>

void tile_describe(const struct kernel *kernel, const struct tile *tile, struct text *text)
{
    const struct {
        const char *prefix;
        int value;
    } sizes[] = {
        {" threads=", tile->threads}, {" rows=", tile->rows},          {" columns=", tile->columns},
        {" depth=", tile->depth},     {" thread=", tile->thread_rows}, {"x", tile->thread_columns},
        {" run=", tile->run},         {" repeat=", tile->repeat},      {" bytes=", tile->bytes},
    };
    text_format(text, "%s", kernel->name);
    for (int index = 0; index < COUNT_OF(sizes); index++)
        if (sizes[index].value != 0)
            text_format(text, "%s%d", sizes[index].prefix, sizes[index].value);
}

static bool can_load(const struct loading *loading, const struct capabilities *capabilities)
{
    return (capabilities->texel_buffers || !loading->reads_texels) &&
           (capabilities->int64 || !(loading->uses & USES_I64));
}

bool kernel_runs_on(const struct kernel *kernel, const struct capabilities *capabilities)
{
    const struct loading *loading = loading_of(kernel->loads);
    bool has_lanes = capabilities->subgroup_size_fixed && capabilities->subgroup_shuffle;
    return can_load(loading, capabilities) && (has_lanes || !loading->is_by_subgroup) &&
           (capabilities->matrix.rows > 0 || !kernel->uses_matrix_units);
}

static enum make make_of(const struct capabilities *capabilities)
{
    switch (capabilities->vendor) {
    case VENDOR_NVIDIA:
        return MAKE_NVIDIA;
    case VENDOR_AMD:
        return MAKE_AMD;
    case VENDOR_INTEL:
        return MAKE_INTEL;
    case VENDOR_APPLE:
        return MAKE_APPLE;
    default:
        return MAKE_OTHER;
    }
}

bool tile_is_default(const struct kernel *kernel, const struct tile *tile,
                     const struct capabilities *capabilities)
{
    return (tile->makes == 0 || tile->makes & make_of(capabilities)) &&
           !(kernel->uses_matrix_units && capabilities->matrix_is_slow);
}

// No dispatch is less than a wave of workgroups, so a fold must let one wave end within a submit.
static void limit_fold_by_time(struct arrangement *arrangement,
                               const struct capabilities *capabilities, int64_t fold_size)
{
    enum { LEAST_LIMIT = 8 }; // so that splitting comes to an end
    // A row that cannot be split may take longer, as the other way is to store it. This is still
    // far below any watchdog.
    enum { WHOLE_ROW_SUBMITS = 4 };
    const struct launch *launch = arrangement_main(arrangement);
    double affordable = (double)fold_size * capabilities->max_submit_cost / launch->wave_cost *
                        (launch->step->weighs_by_softmax ? WHOLE_ROW_SUBMITS : 1);
    if (affordable < (double)smaller(arrangement->fold_limit, fold_size))
        arrangement->fold_limit = larger((int64_t)affordable, LEAST_LIMIT);
}

// Uniform loads leave only the totals in a tile's registers.
static int tile_value_bytes(const struct kernel *kernel, const struct step *step)
{
    const struct formula *finish =
        step->kind == STEP_NESTED ? &step->inner[0].finish : &step->finish;
    return kernel->loads == LOADS_UNIFORM ? type_facts[finish->nodes[0].type].bytes
                                          : widest_value_bytes(step);
}

static bool family_takes(enum family family, const struct step *step)
{
    switch (step->kind) {
    case STEP_MAP:
    case STEP_PACK:
        return family == FAMILY_MAP || family == FAMILY_PERMUTE;
    case STEP_FOLD:
    case STEP_BROADCAST:
        return family == FAMILY_REDUCE || family == FAMILY_BLOCKS || family == FAMILY_CONTRACT;
    case STEP_NESTED:
        return family == FAMILY_NESTED && !step_has_order(step);
    case STEP_SCAN:
        return family == FAMILY_SCAN;
    case STEP_SORT:
        return family == FAMILY_SELECT;
    case STEP_SCATTER:
        return family == FAMILY_SEGMENTS;
    case STEP_BINS:
        return family == FAMILY_BINS;
    default:
        return family == FAMILY_DIGITS;
    }
}

bool kernel_arrange(const struct kernel *kernel, const struct tile *tile, const struct step *step,
                    const struct capabilities *capabilities, struct arrangement *arrangement)
{
    if (!family_takes(kernel->family, step) ||
        (step_needs_whole_rows(step) && step->kind != STEP_NESTED && !kernel->can_broadcast) ||
        step->result_count != 1 || !kernel_runs_on(kernel, capabilities) ||
        tile->threads > capabilities->max_workgroup_size ||
        (tile->bytes != 0 && tile->bytes != tile_value_bytes(kernel, step)))
        return false;
    arrangement->kernel = kernel;
    arrangement->tile = tile;
    arrangement->weights = step_weights(step, capabilities->divides_exactly);
    arrangement->launch_count = arrangement->parts.count = arrangement->parts.temporary_count = 0;
    arrangement->fold_limit = arrangement->wanted_fold = 0;
    if (!kernel->arrange(step, capabilities, arrangement))
        return false;
    int64_t fold_size = step_size(step, true);
    limit_fold_by_time(arrangement, capabilities, fold_size);
    return !step_needs_whole_rows(step) || fold_size <= arrangement->fold_limit;
}

struct launch *arrangement_add(struct arrangement *arrangement, const struct step *step,
                               const struct capabilities *capabilities, const char *template_name)
{
    const struct tile *tile = arrangement->tile;
    struct launch *launch = &arrangement->launches[arrangement->launch_count++];
    const struct loading *fastest = loading_of(capabilities->fast_loads);
    // The groups are large, and launch_add_group() starts those that are used.
    memset(launch, 0, offsetof(struct launch, groups));
    launch->step = step;
    launch->template_name = template_name;
    launch->early_tensors = formula_tensors(&step->body);
    launch->weights = arrangement->weights;
    launch->loading = loading_of(arrangement->kernel->loads);
    if (launch->loading == &scalar_loading && fastest->suits_single_elements &&
        can_load(fastest, capabilities))
        launch->loading = fastest;
    launch->reads_exactly = capabilities->reads_exactly;
    launch->threads = tile->threads ? tile->threads : capabilities->subgroup_size;
    launch->lanes = launch->loading->lanes_share_runs ? launch->threads : 1;
    launch->run = tile->run ? tile->run : 1;
    return launch;
}

struct group *launch_add_axes(struct launch *launch, const struct step *step, bool is_folded,
                              int by)
{
    struct group *group = launch_add_group(launch);
    for (int index = 0; index < step->axis_count; index++) {
        if (step->axes[index].is_folded == is_folded && step->axes[index].place_stride == 0) {
            group->axes[group->rank] = step->axes[index];
            group->axes[group->rank++].group = 0;
        }
    }
    axes_sort(group->axes, group->rank, &by);
    group_close(group);
    // The scalar kernels serve the many small steps of a network, which should share few shaders.
    if (!launch_has_runs(launch) && launch->loading != &vector_loading && !step_has_order(step))
        group->padded_rank = group->rank <= 4 ? 4 : group->rank <= 12 ? 12 : GROUP_MAX_RANK;
    return group;
}

struct group *launch_add_places(struct launch *launch, const struct step *step)
{
    struct group *group = launch_add_group(launch);
    for (int index = 0; index < step->axis_count; index++) {
        if (step->axes[index].place_stride == 0)
            continue;
        int place = group->rank++;
        for (; place > 0 && group->axes[place - 1].place_stride > step->axes[index].place_stride;
             place--)
            group->axes[place] = group->axes[place - 1];
        group->axes[place] = step->axes[index];
    }
    group_close(group);
    return group;
}

bool arrange_best_lead(const struct step *step, const struct capabilities *capabilities,
                       struct arrangement *arrangement, arrange_with_lead *arrange)
{
    if (!loading_of(arrangement->kernel->loads)->lanes_share_runs ||
        arrangement->tile->run > LONGEST_PICKED_RUN)
        return arrange(step, capabilities, false, arrangement);
    int own = arrangement->launch_count;
    double skipping =
        arrange(step, capabilities, true, arrangement) ? arrangement->launches[own].cost : INFINITY;
    arrangement->launch_count = own;
    if (!arrange(step, capabilities, false, arrangement))
        return false;
    if (arrangement->launches[own].cost <= skipping)
        return true;
    arrangement->launch_count = own;
    return arrange(step, capabilities, true, arrangement);
}

void launch_take_turns(struct launch *launch, const struct capabilities *capabilities,
                       int64_t elements)
{
    enum { WORKGROUP_ELEMENTS = 4096 };
    if (launch->subgroups > 0) {
        launch_deal_subgroups(launch, capabilities);
        return;
    }
    launch_define(launch, "TAKES_TURNS", launch->loading->is_by_subgroup);
    if (!launch->loading->is_by_subgroup)
        return;
    int64_t turns =
        larger(smaller(WORKGROUP_ELEMENTS / larger(elements, 1),
                       launch->workgroups / WORKGROUPS_PER_CORE / capabilities->compute_units),
               1);
    launch->numbers[0] = (uint32_t)turns;
    launch->further_turns = (int)turns - 1;
    launch->workgroups = divide_up(launch->workgroups, turns);
}

void launch_keep_vectors_whole(struct launch *launch, int widths)
{
    const struct node *root = formula_root(&launch->step->finish);
    if (launch->lanes > 1 && (root->kind == NODE_OPERAND || root->function == FUNCTION_LOOK_UP))
        launch_define(launch, "WHOLE_VECTOR_WIDTHS", widths);
}

int launch_vectors_in_turn(const struct launch *launch)
{
    enum { TURN_BYTES = 128, FEWEST = 2, MOST = 8 };
    int vectors = TURN_BYTES / launch->lanes / type_facts[launch->step->tensors[0].type].bytes;
    return (int)smaller(larger(vectors, FEWEST), MOST);
}

int fastest_other_axis(const struct step *step, int tensor, uint64_t taken)
{
    int next = -1;
    for (int index = 0; index < step->axis_count; index++)
        if (!(taken >> index & 1) && step->axes[index].strides[tensor] != 0 &&
            (next < 0 || axis_is_faster(&step->axes[index], &step->axes[next], tensor)))
            next = index;
    return next;
}

int fastest_axis(const struct step *step, int tensor)
{
    return fastest_other_axis(step, tensor, 0);
}

double step_bytes(const struct step *step, unsigned tensors)
{
    double bytes = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        if (tensors >> tensor & 1)
            bytes += (double)step_tensor_footprint(step, tensor) *
                     type_facts[step->tensors[tensor].type].bytes;
    return bytes;
}

int widest_value_bytes(const struct step *step)
{
    int bytes = 4;
    FOR_EACH_NODE(node, step) {
        // Arithmetic on positions passes in a moment, and takes no room in a tile.
        bool is_kept =
            node->kind == NODE_TOTAL || node->kind == NODE_INNER ||
            (node->kind == NODE_OPERAND && tensor_has_memory(&step->tensors[node->slot]));
        if (is_kept || (node->type != TYPE_POSITION && node->type != TYPE_WHOLE))
            bytes = (int)larger(bytes, type_facts[node->type].bytes);
    }
    return bytes;
}
