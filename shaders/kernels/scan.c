// Arranges a step for scan_columns.comp, scan_rows.comp or lavapipe/scan_lanes.comp.
#include "shaders/kernels/arrange.h"
#include "shaders/kernels/lavapipe/result_view.h"

// As in reduce.c, a total takes at most BLOCKS blocks of about BLOCK elements.
enum { BLOCK = 16, BLOCKS = 32 };

// Starts the launch that all templates take: the kept axes, and the folded one. Returns null if
// the formula is too long to unroll.
static struct launch *start(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement, const char *template_name)
{
    struct launch *launch = arrangement_add(arrangement, step, capabilities, template_name);
    int depth = (int)larger(arrangement->tile->depth, 1), unrolled = launch->run * depth;
    if (unrolled > 1 && (2 * launch->weights.body + launch->weights.finish) * unrolled >
                            rates_of(capabilities)->code_limit)
        return NULL;
    launch_add_axes(launch, step, false, 0);
    launch_add_axes(launch, step, true, 0);
    launch_define(launch, "DEPTH", depth);
    launch_define(launch, "EXCLUSIVE", step->is_exclusive);
    return launch;
}

// For a team to go through one run along `along`.
static double run_cost(const struct launch *launch, const struct rates *rates,
                       const struct group *along)
{
    double element =
        access_cost(launch, rates, along, ALL_TENSORS) +
        instruction_cost(launch, rates, 2 * launch->weights.body + launch->weights.finish);
    return (double)along->width * element + locate_cost(launch, rates, &launch->groups[1]);
}

bool arrange_scan_columns(const struct step *step, const struct capabilities *capabilities,
                          struct arrangement *arrangement)
{
    struct launch *launch = start(step, capabilities, arrangement, "scan_columns.comp");
    if (!launch)
        return false;
    struct group *kept = &launch->groups[0];
    launch_choose_fixed_runs(launch, kept, ALL_TENSORS);
    launch_define(launch, "BLOCK", BLOCK);

    int64_t length = group_size(&launch->groups[1]);
    arrangement->fold_limit = (int64_t)BLOCK * BLOCKS;
    double pieces = launch_deal_columns(launch, kept, divide_up(length, arrangement->fold_limit));
    launch_set_cost(launch, capabilities,
                    pieces * (double)length * run_cost(launch, rates_of(capabilities), kept),
                    length * (launch->loading == &vector_loading ? BLOCK : 1));
    return true;
}

bool arrange_scan_rows(const struct step *step, const struct capabilities *capabilities,
                       struct arrangement *arrangement)
{
    enum { INSTRUCTIONS_TO_SHARE = 6 };
    const struct rates *rates = rates_of(capabilities);
    bool is_in_lanes = arrangement->kernel->loads == LOADS_UNIFORM;
    struct launch *launch = start(step, capabilities, arrangement,
                                  is_in_lanes ? "lavapipe/scan_lanes.comp" : "scan_rows.comp");
    if (!launch || (int64_t)launch->threads * type_facts[step->finish.nodes[0].type].bytes >
                       capabilities->max_shared_bytes)
        return false;
    struct group *folded = &launch->groups[1];
    int rows = (int)larger(arrangement->tile->rows, 1), row_threads = launch->threads / rows,
        teams = row_threads / launch->lanes;
    launch_choose_runs(launch, folded, ALL_TENSORS);
    launch_view_runs(launch, capabilities, folded);
    launch_define(launch, "ROWS", rows);
    launch->threads_along = (int)smaller(row_threads, launch->loading->warp);
    launch->workgroups = divide_up(group_size(&launch->groups[0]), rows);
    arrangement->fold_limit = teams * folded->width * BLOCKS;

    double sharing = instruction_cost(launch, rates,
                                      __builtin_ctz((unsigned)row_threads) *
                                          (launch->weights.body + INSTRUCTIONS_TO_SHARE));
    sharing *= is_in_lanes ? (double)folded->width : 1;
    double row =
        (double)round_up(group_pieces(folded), teams) * (run_cost(launch, rates, folded) + sharing);
    launch_set_cost(launch, capabilities, (double)(launch->workgroups * rows) * row,
                    group_size(folded));
    if (group_size(folded) > arrangement->fold_limit)
        launch->cost *= 1.5; // the elements are then read twice
    return true;
}
