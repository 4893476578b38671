// Each step is given to a kernel, or split into parts, which are treated likewise. A step is split
// where one launch cannot index it, where its fold is too long for the kernel or leaves the device
// idle, where a mask hides part of it, and where it does better apart. Each level at least halves a
// step, or leaves it fewer things to do.
// NOLINTBEGIN(misc-no-recursion)
#include "planner/launches/masked_pieces.h"
#include "planner/launches/scratch.h"
#include "planner/launches/shader_budget.h"
#include "planner/launches/tuned_pieces.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_COUNT = 1 << 30, // of kept or folded elements in a launch, which counts in 31 bits
    // Of one axis at a time. The axes then take turns, and the pieces stay compact for the caches.
    MAX_PIECES = 32,
};

// Of nested values, where they are stored a block of rows at a time: about the last cache. Much
// less would not pay for the launches, or keep the cores busy. It may be twice a split fold's
// share.
#define NESTED_BLOCK_BYTES (32 * MIB)
// Multiply-adds, beyond which the kernel of a step that will not run is of no interest.
#define MAX_DESCRIBED_WORK 1e13

struct launcher {
    const struct capabilities *capabilities;
    struct launch_limits limits;
    struct chooser chooser;
    struct emitter emitter;
    struct scratch scratch;
    struct shader_budget budget;
    bool is_on_budget;
    int tracks; // that the repeats around the step in hand use
};

static vke_status launch_step(struct launcher *launcher, struct step *step,
                              struct choice preferred);

static int longest_axis(const struct step *step, bool is_folded)
{
    int longest = -1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded == is_folded &&
            (longest < 0 || step->axes[index].extent > step->axes[longest].extent))
            longest = index;
    return longest;
}

// An axis to cut, or -1, and the length of its pieces.
struct excess {
    int axis;
    int64_t length;
};

// For something that is `size` and may be `limit`.
static struct excess excess_along(const struct step *step, int axis, int64_t size, int64_t limit)
{
    int64_t count = 2;
    while (count < MAX_PIECES && size / count > limit)
        count *= 2;
    return (struct excess){axis, split_length(step->axes[axis].extent, count)};
}

// Whether a launch could not index a tensor along the depths alone.
static bool is_too_deep(const struct step *step, const struct capabilities *capabilities)
{
    bool is_deep = false;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->depths, step->inner_count, tensor);
        is_deep |= (reach.high - reach.low) * type_facts[step->tensors[tensor].type].bytes >
                   capabilities->max_span_bytes / 2;
    }
    for (int inner = 0; inner < step->inner_count; inner++)
        is_deep |= step->depths[inner].extent > MAX_COUNT;
    return is_deep;
}

// What keeps a launch from indexing the step in 32 bits, unless it is too deep.
static struct excess find_excess(const struct step *step, const struct capabilities *capabilities)
{
    bool is_deep = is_too_deep(step, capabilities);
    for (int tensor = 0; !is_deep && tensor < step->tensor_count; tensor++) {
        struct reach reach = step_reach(step, tensor);
        int64_t limit = capabilities->max_span_bytes / type_facts[step->tensors[tensor].type].bytes;
        if (reach.high - reach.low < limit)
            continue;
        int widest = 0;
        for (int index = 1; index < step->axis_count; index++) {
            struct reach own = axes_reach(&step->axes[index], 1, tensor);
            struct reach best = axes_reach(&step->axes[widest], 1, tensor);
            widest = own.high - own.low > best.high - best.low ? index : widest;
        }
        return excess_along(step, widest, reach.high - reach.low, limit);
    }
    for (int is_folded = 0; is_folded < 2; is_folded++)
        if (step_size(step, is_folded) > MAX_COUNT)
            return excess_along(step, longest_axis(step, is_folded), step_size(step, is_folded),
                                MAX_COUNT);
    return (struct excess){-1};
}

// For a step that no earlier choice of kernel bears on.
static vke_status launch_afresh(struct launcher *launcher, struct step *step)
{
    struct choice preferred = launcher->chooser.options->forced;
    if (launcher->is_on_budget && !preferred.kernel &&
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
    struct schedule *schedule = launcher->emitter.schedule;
    struct planned_repeat *repeat = NULL;
    TRY(ARENA_NEW(&schedule->arena, repeat, 1));
    int first = schedule->launch_count, tracks = launcher->tracks;
    double times = launcher->emitter.times;
    for (int index = 0; index < part->step.tensor_count; index++) {
        struct step_tensor *tensor = &part->step.tensors[index];
        if (tensor->track == 0)
            tensor->track = ++launcher->tracks;
        repeat->tracks[index] = tensor->track;
        tensor->drift |= repeat->shifts[index] = part->shifts[index];
    }
    schedule->track_count = (int)larger(schedule->track_count, launcher->tracks);
    repeat->count = part->repeats + 1;
    launcher->emitter.times *= (double)repeat->count;
    TRY(launch_step(launcher, &part->step, preferred));
    launcher->emitter.times = times;
    launcher->tracks = tracks;
    repeat->end = schedule->launch_count;
    repeat->inner = schedule->launches[first].repeat;
    schedule->launches[first].repeat = repeat;
    return VKE_OK;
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

// Gives the parts their temporaries for as long as they take to launch. A null `preferred` starts
// each afresh, but the chooser's own parts have their launches already.
static vke_status launch_parts(struct launcher *launcher, struct step_parts *parts,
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
        TRY(preferred && !(preferred->is_tuned && combines)
                ? launch_repeated(launcher, part, *preferred)
                : launch_afresh(launcher, &part->step));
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

// The kept axis along which to take fewer rows at a time, or -1. Nested values only get fewer along
// an axis that they have, and best along a batch, whose pieces share nothing.
static int row_axis(const struct step *step, bool is_nested)
{
    unsigned sources =
        formula_tensors(&step->inner[0].body) | formula_tensors(&step->inner[0].finish);
    int best = -1;
    double best_score = 0;
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        bool is_batch = is_nested && axis->strides[1] != 0 && axis->strides[2] != 0;
        double score = is_batch ? INFINITY : (double)axis->extent;
        if (!axis->is_folded && (!is_nested || axis_moves(axis, sources)) && score > best_score) {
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
    bool is_nested = is_apart && step->kind == STEP_NESTED;
    // Slicing sees to a memory limit where the temporary is no larger than the step's tensors.
    int64_t room = is_nested  ? smaller(2 * launcher->limits.partial_bytes, NESTED_BLOCK_BYTES)
                   : is_apart ? launcher->scratch.max_block_bytes
                              : launcher->limits.partial_bytes;
    // Partial results beyond one launch's reach would be split into partial results without end.
    int64_t most = smaller(MAX_PARTIAL_BYTES, launcher->capabilities->max_span_bytes);
    int64_t limit = smaller(room, most) / type_facts[temporary.type].bytes;
    int axis = row_axis(step, is_nested);
    bool holds_rows = !is_apart || step->kind == STEP_BROADCAST || step->inner_count > 0;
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

// `parts` is room for the step to be split into.
static vke_status launch_or_split(struct launcher *launcher, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    parts->count = parts->temporary_count = 0;
    struct excess excess = find_excess(step, launcher->capabilities);
    if (excess.axis >= 0 && !step->axes[excess.axis].is_folded) {
        split_kept(step, excess.axis, excess.length, parts);
        return launch_parts(launcher, parts, &preferred);
    }
    struct fold_pieces pieces;
    if (needs_pieces(step, excess, &pieces)) {
        split_fold(step, pieces, parts);
        return launch_within(launcher, step, parts, false, preferred);
    }

    bool is_whole = false;
    bool may_go_apart = !preferred.kernel || step->kind != STEP_FOLD || step->inner_count > 0;
    if (may_go_apart && split_apart(step, parts)) {
        if (excess.axis < 0 && !is_too_deep(step, launcher->capabilities))
            TRY(choose_whole(&launcher->chooser, step, preferred, parts, &is_whole));
        if (!is_whole)
            return launch_within(launcher, step, parts, true, preferred);
        parts->count = parts->temporary_count = 0;
    }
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

// Launches a step in pieces of its rows, if a mask then lets them leave out enough.
static vke_status launch_masked(struct launcher *launcher, struct step *step)
{
    if (step_position_axis(step, true) < 0)
        return launch_afresh(launcher, step);
    struct masked_pieces pieces;
    struct step_parts *parts = NULL;
    struct part *room = NULL;
    TRY(ARENA_NEW(launcher->scratch.arena, room, 1));
    TRY(choose_masked_pieces(step, launcher->capabilities, room, &pieces));
    if (pieces.count == 0)
        return launch_afresh(launcher, step);
    TRY(ARENA_NEW(launcher->scratch.arena, parts, 1));
    for (int index = 0; index < pieces.count; index++) {
        parts->count = parts->temporary_count = 0;
        TRY(split_masked(masked_piece(step, &pieces, index, room), pieces.ends[index], parts));
        TRY(launch_parts(launcher, parts, NULL));
    }
    return VKE_OK;
}

static bool is_oversized(const struct launcher *launcher, const struct listed_step *listed)
{
    const struct step *step = &listed->step;
    bool is_too_large = listed->multiply_adds > MAX_DESCRIBED_WORK;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        double span = 1;
        for (int index = 0; index < step->axis_count; index++)
            span += fabs((double)step->axes[index].strides[tensor]) *
                    (double)(step->axes[index].extent - 1);
        is_too_large |= span * type_facts[step->tensors[tensor].type].bytes >
                        (double)launcher->scratch.max_block_bytes;
    }
    return is_too_large;
}

// `places` has an entry for each temporary, whose storage is 0 while it has none.
static vke_status launch_listed(struct launcher *launcher, const struct listed_step *listed,
                                struct part *room, struct step_tensor *places)
{
    // One is left free, for splitting a fold or for a depth.
    if (listed->step.axis_count >= STEP_MAX_AXES)
        return fail(VKE_ERROR_LIMIT, "a step would be beyond the limit of %d axes",
                    STEP_MAX_AXES - 1);
    struct step *step = part_copy(room, &listed->step);
    // Besides the result, that is any input whose own step was skipped.
    for (int turn = 0; turn < step->tensor_count; turn++) {
        int number = step->tensors[(turn + step->result_count) % step->tensor_count].temporary - 1;
        if (number >= 0 && places[number].storage == 0)
            TRY(scratch_take(&launcher->scratch,
                             launcher->emitter.schedule->steps.temporaries[number],
                             &places[number]));
    }
    scratch_resolve(step, places);
    if (!listed->overwrites_input)
        return launch_masked(launcher, step);
    struct step_parts *parts = NULL;
    TRY(ARENA_NEW(launcher->scratch.arena, parts, 1));
    split_overwrite(step, parts);
    return launch_parts(launcher, parts, &launcher->chooser.options->forced);
}

static vke_status launch_all(struct launcher *launcher, struct arena *arena,
                             struct schedule *schedule)
{
    const struct step_list *steps = &schedule->steps;
    struct step_tensor *places = NULL;
    struct part *room = NULL;
    TRY(ARENA_NEW(arena, launcher->chooser.arrangement, 1));
    TRY(ARENA_NEW(arena, room, 1));
    TRY(ARENA_NEW(arena, places, steps->count));
    TRY(ARENA_NEW(&schedule->arena, schedule->first_launches, steps->count + 1));
    for (int index = 0; index < steps->count; index++) {
        const struct listed_step *listed = &steps->each[index];
        if (!launcher->limits.skips_oversized_steps || !is_oversized(launcher, listed))
            TRY(launch_listed(launcher, listed, room, places));
        schedule->first_launches[index + 1] = schedule->launch_count;
        for (int tensor = listed->step.result_count; tensor < listed->step.tensor_count; tensor++) {
            int number = listed->step.tensors[tensor].temporary - 1;
            if (number >= 0 && steps->last_readers[number] == index &&
                places[number].storage != 0) {
                scratch_give_back(&launcher->scratch, places[number]);
                places[number].storage = 0;
            }
        }
    }
    return VKE_OK;
}

vke_status launches_from_steps(const struct capabilities *device,
                               const struct kernel_options *given, struct launch_limits limits,
                               struct schedule *schedule)
{
    struct capabilities own_capabilities = *device, *capabilities = &own_capabilities;
    struct kernel_options own_options = *given, *options = &own_options;
    capabilities->may_narrow = given->may_narrow && device->matrix.rows > 0;
    // Tuning has timed only the kernels that do not narrow, and would keep to them.
    if (capabilities->may_narrow && !device->matrix_is_slow)
        options->tuning = NULL;
    struct arena arena = {0};
    struct launcher launcher = {capabilities,
                                limits,
                                {capabilities, options},
                                {schedule, capabilities, .times = 1},
                                {schedule, &arena, capabilities->max_allocation_bytes},
                                {&launcher.chooser, &launcher.emitter},
                                budget_applies(schedule->steps.count)};
    vke_status status = launch_all(&launcher, &arena, schedule);
    text_free(&launcher.emitter.text);
    arena_free(&arena);
    return status;
}

const struct planned_launch *schedule_main_launch(const struct schedule *schedule, int first_step,
                                                  int end_step)
{
    const struct planned_launch *best = NULL;
    for (int index = schedule->first_launches[first_step];
         index < schedule->first_launches[end_step]; index++) {
        const struct planned_launch *launch = &schedule->launches[index];
        if (!launch->is_packing && (!best || launch->cost > best->cost))
            best = launch;
    }
    return best;
}

void schedule_free(struct schedule *schedule)
{
    arena_free(&schedule->arena);
    arena_free(&schedule->source_arena);
}
// NOLINTEND(misc-no-recursion)
