// Each step is given to a kernel, or split into parts, which are treated likewise. A step is split
// where one launch cannot index it, where its fold is too long for the kernel or leaves the device
// idle, and where it does better apart. Each level at least halves a step, or leaves it fewer
// things to do.
// NOLINTBEGIN(misc-no-recursion)
#include "planner/launches/launcher.h"

#include "planner/launches/excess.h"
#include "planner/launches/ordered_pieces.h"
#include "planner/launches/tuned_pieces.h"
#include "planner/steps/split_scatter.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>

// Of nested, gathered or mapped values, where they are stored a block of rows at a time: about the
// last cache. Much less would not pay for the launches, or keep the cores busy. It may be twice a
// split fold's share.
#define NESTED_BLOCK_BYTES (32 * MIB)
// Of the elements that a scatter stores for its borders. Their contraction packs its operands too.
#define PADDED_BYTES (16 * MIB)

static vke_status launch_step(struct launcher *launcher, struct step *step,
                              struct choice preferred);

vke_status launch_afresh(struct launcher *launcher, struct step *step)
{
    struct choice preferred = launcher->chooser.options->forced;
    if (launcher->is_on_budget && !preferred.kernel && !step_has_order(step) &&
        find_excess(step, launcher->capabilities).axis < 0)
        TRY(budget_choose(&launcher->budget, step, &preferred));
    return launch_step(launcher, step, preferred);
}

// Plans the part once, with its tensors on tracks that the repeat moves.
static vke_status launch_repeated(struct launcher *launcher, struct part *part,
                                  struct choice preferred)
{
    if (part->repeats == 0)
        return launch_step(launcher, &part->step, preferred);
    struct planned_move moves[STEP_MAX_TENSORS];
    int first = launcher->emitter.schedule->launch_count, tracks = launcher->tracks,
        move_count = part->step.tensor_count;
    int64_t count = part->repeats + 1;
    double times = launcher->emitter.times;
    for (int index = 0; index < move_count; index++) {
        struct step_tensor *tensor = &part->step.tensors[index];
        if (tensor->track == 0)
            tensor->track = ++launcher->tracks;
        moves[index] = (struct planned_move){tensor->track, part->shifts[index]};
        tensor->drift |= part->shifts[index];
    }
    launcher->emitter.times *= (double)count;
    TRY(launch_step(launcher, &part->step, preferred));
    launcher->emitter.times = times;
    launcher->tracks = tracks;
    return emit_repeat(&launcher->emitter, first, count, moves, move_count);
}

static vke_status emit_observed(struct launcher *launcher, const struct arrangement *arrangement)
{
    const struct kernel_options *options = launcher->chooser.options;
    const struct schedule *schedule = launcher->emitter.schedule;
    int first = schedule->launch_count;
    TRY(emit_arrangement(&launcher->emitter, arrangement));
    for (int index = 0; options->observe && index < arrangement->launch_count; index++)
        TRY(options->observe(options->context, &arrangement->launches[index],
                             &schedule->launches[first + index]));
    return VKE_OK;
}

vke_status launch_parts(struct launcher *launcher, struct step_parts *parts,
                        const struct choice *preferred)
{
    struct arrangement *arrangement = launcher->chooser.arrangement;
    struct step_tensor places[MAX_TEMPORARIES] = {0};
    for (int index = 0; index < parts->temporary_count; index++)
        TRY(scratch_take(&launcher->scratch, parts->temporaries[index], &places[index]));
    for (struct part *part = parts->each; part < parts->each + parts->count; part++) {
        scratch_resolve(&part->step, places);
        if (parts == &arrangement->parts)
            continue;
        // What tuning found for a fold holds for its pieces, but not for what combines them.
        bool combines = parts->temporary_count > 0 && part == &parts->each[parts->count - 1];
        if (preferred && !(preferred->is_tuned && combines))
            TRY(launch_repeated(launcher, part, *preferred));
        else if (part->repeats > 0)
            TRY(launch_repeated(launcher, part, launcher->chooser.options->forced));
        else
            TRY(launch_afresh(launcher, &part->step));
    }
    if (parts == &arrangement->parts)
        TRY(emit_observed(launcher, arrangement));
    for (int index = 0; index < parts->temporary_count; index++)
        scratch_give_back(&launcher->scratch, places[index]);
    return VKE_OK;
}

// For the step that was last chosen for.
static vke_status launch_arrangement(struct launcher *launcher)
{
    if (launcher->is_on_budget)
        budget_pad(launcher->chooser.arrangement, launcher->capabilities);
    return launch_parts(launcher, &launcher->chooser.arrangement->parts, NULL);
}

// The kept axis along which to take fewer rows at a time, or -1. Values that are made of `sources`
// only get fewer along an axis that those have. Nested ones do best along a batch, whose pieces
// share nothing.
static int row_axis(const struct step *step, unsigned sources)
{
    int best = -1;
    double best_score = 0;
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        bool is_batch =
            sources && step->kind == STEP_NESTED && axis->strides[1] != 0 && axis->strides[2] != 0;
        double score = is_batch ? INFINITY : (double)axis->extent;
        if (!axis->is_folded && (!sources || axis_moves(axis, sources)) && score > best_score) {
            best = index;
            best_score = score;
        }
    }
    return best;
}

// Launches the parts that a split has made, or fewer rows at a time if their temporary is too
// large. The parts of a split fold keep to the `preferred` kernel.
static vke_status launch_within(struct launcher *launcher, const struct step *step,
                                struct step_parts *parts, bool is_apart, struct choice preferred)
{
    struct temporary temporary = parts->temporaries[0];
    unsigned sources = is_apart ? split_block_sources(step, ways_apart(launcher->capabilities)) : 0;
    // Slicing sees to a memory limit where the temporary is no larger than the step's tensors.
    int64_t room = sources ? smaller(2 * launcher->limits.partial_bytes, NESTED_BLOCK_BYTES) /
                                 larger(step->inner_count, 1)
                   : is_apart ? launcher->scratch.max_block_bytes
                              : launcher->limits.partial_bytes;
    // Partial results beyond one launch's reach would be split into partial results without end.
    int64_t most = smaller(MAX_PARTIAL_BYTES, launcher->capabilities->max_span_bytes);
    int64_t limit = smaller(room, most) / type_facts[temporary.type].bytes;
    int axis = row_axis(step, sources);
    bool holds_rows = !is_apart || sources || step->kind == STEP_BROADCAST || step->inner_count > 0;
    if (axis < 0 || temporary.elements <= limit || !holds_rows) {
        preferred.is_cut = preferred.doublings != 0;
        return launch_parts(launcher, parts, is_apart ? NULL : &preferred);
    }
    parts->count = parts->temporary_count = 0;
    struct excess excess = excess_along(step, axis, temporary.elements, limit);
    split_kept(step, excess.axis, excess.length, parts);
    return launch_parts(launcher, parts, &preferred);
}

// Whether a nested step folds so much into each row that its slower folded axes had better be rows.
static bool lacks_rows(const struct step *step)
{
    int64_t size = step_size(step, true);
    return step->kind == STEP_NESTED && !step->weighs_by_softmax &&
           size > step->axes[longest_axis(step, true)].extent && size > step_size(step, false);
}

// Whether a fold has to be split whichever kernel runs it.
static bool needs_pieces(const struct step *step, struct excess excess, struct fold_pieces *pieces)
{
    *pieces = (struct fold_pieces){excess.axis, excess.length};
    if (excess.axis >= 0 && !step_needs_whole_rows(step))
        return true;
    if (step_size(step, true) <= 1 || !lacks_rows(step))
        return false;
    int fastest = 0;
    while (!step->axes[fastest].is_folded)
        fastest++;
    *pieces = (struct fold_pieces){fastest, step->axes[fastest].extent, true};
    return true;
}

// A CPU converts an element each time that it loads one, where a GPU stages it once for many rows.
// Texels serve a window at any offset.
static bool widens_input(const struct launcher *launcher, const struct step *step,
                         struct choice preferred, struct step_parts *parts)
{
    int64_t bytes = launcher->limits.partial_bytes;
    enum loads loads = launcher->capabilities->fast_loads;
    if (preferred.kernel && preferred.kernel->uses_matrix_units)
        return false;
    if (step->kind == STEP_NESTED)
        return (loads == LOADS_UNIFORM || loads == LOADS_TEXEL) &&
               split_widened_nested(step, bytes, parts);
    return loads == LOADS_UNIFORM && split_widened_input(step, bytes, parts);
}

// `parts` is room for the step to be split into.
static vke_status launch_or_split(struct launcher *launcher, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    parts->count = parts->temporary_count = 0;
    if (step->equation_count > 0) {
        split_window_scatter(step, smaller(launcher->limits.partial_bytes, PADDED_BYTES), parts);
        return launch_parts(launcher, parts, NULL);
    }
    struct excess excess = find_excess(step, launcher->capabilities);
    if (excess.axis < 0)
        excess = find_view_excess(step, launcher->capabilities);
    if (excess.axis >= 0 && !step->axes[excess.axis].is_folded) {
        split_kept(step, excess.axis, excess.length, parts);
        return launch_parts(launcher, parts, &preferred);
    }
    if (step_has_order(step) && step->kind != STEP_NESTED) {
        TRY(choose_ordered_parts(&launcher->chooser, step, preferred, parts));
        return parts->count > 0 ? launch_parts(launcher, parts, NULL)
                                : launch_arrangement(launcher);
    }
    struct fold_pieces pieces;
    if (needs_pieces(step, excess, &pieces)) {
        split_fold(step, pieces, parts);
        return launch_within(launcher, step, parts, false, preferred);
    }

    if (step->kind != STEP_NESTED && widens_input(launcher, step, preferred, parts))
        return launch_parts(launcher, parts, &preferred);

    bool is_whole = false;
    bool may_go_apart = !preferred.kernel || step->kind != STEP_FOLD || step->inner_count > 0;
    if (may_go_apart && split_apart(step, ways_apart(launcher->capabilities), parts)) {
        if (excess.axis < 0 && !is_too_deep(step, launcher->capabilities))
            TRY(choose_whole(&launcher->chooser, step, preferred, parts, &is_whole));
        if (!is_whole)
            return launch_within(launcher, step, parts, true, preferred);
        parts->count = parts->temporary_count = 0;
    }
    // Only now, as the parts of a nested step would widen their operands as they pack them.
    if (step->kind == STEP_NESTED && widens_input(launcher, step, preferred, parts))
        return launch_parts(launcher, parts, &preferred);
    if (!is_whole)
        TRY(choose_arrangement(&launcher->chooser, step, preferred));
    if (step_needs_whole_rows(step) || !step_folds(step))
        return launch_arrangement(launcher);
    if (!preferred.kernel)
        (void)tuning_find(launcher->chooser.options->tuning, step, &preferred);
    if (!choose_tuned_pieces(launcher->chooser.arrangement, launcher->capabilities, step, preferred,
                             &pieces))
        return launch_arrangement(launcher);
    split_fold(step, pieces, parts);
    return launch_within(launcher, step, parts, false, preferred);
}

static vke_status launch_step(struct launcher *launcher, struct step *step, struct choice preferred)
{
    TRY(watch_check(launcher->limits.watch));
    step_normalise(step);
    step_sort_axes(step);
    struct step_parts *parts = malloc(sizeof *parts); // too large for the stack at each level
    vke_status status =
        parts ? launch_or_split(launcher, step, preferred, parts) : fail_host_memory();
    free(parts);
    return status;
}

// NOLINTEND(misc-no-recursion)
