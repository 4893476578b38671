// Each step is given to a kernel, or split into parts, which are treated likewise. A step is split
// where one launch cannot index it, where its fold is too long for the kernel or leaves the device
// idle, and where a broadcast does better apart. Each level at least halves a step.
// NOLINTBEGIN(misc-no-recursion)
#include "planner/launches/fold_pieces.h"
#include "planner/launches/scratch.h"
#include "planner/launches/shader_budget.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_COUNT = 1 << 30, // of kept or folded elements in a launch, which counts in 31 bits
    // Of one axis at a time. The axes then take turns, and the pieces stay compact for the caches.
    MAX_PIECES = 32,
};

// The most that may wait in scratch memory between the parts of one step: enough to fill any
// device.
#define MAX_PARTIAL_BYTES (64 * MIB)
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

// What keeps a launch from indexing the step in 32 bits.
static struct excess find_excess(const struct step *step, const struct capabilities *capabilities)
{
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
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
        if (parts != &arrangement->parts)
            TRY(preferred ? launch_repeated(launcher, part, *preferred)
                          : launch_afresh(launcher, &part->step));
    }
    if (parts == &arrangement->parts)
        TRY(emit_arrangement(&launcher->emitter, arrangement));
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

// Launches the parts that a split has made, or fewer rows at a time if their temporary is too
// large.
static vke_status launch_within(struct launcher *launcher, const struct step *step,
                                struct step_parts *parts, int64_t room, struct choice preferred)
{
    struct temporary temporary = parts->temporaries[0];
    // Partial results beyond one launch's reach would be split into partial results without end.
    int64_t most = smaller(MAX_PARTIAL_BYTES, launcher->capabilities->max_span_bytes);
    int64_t limit = smaller(room, most) / type_facts[temporary.type].bytes;
    if (step_size(step, false) == 1 || temporary.elements <= limit)
        return launch_parts(launcher, parts, step->kind == STEP_BROADCAST ? NULL : &preferred);
    parts->count = parts->temporary_count = 0;
    struct excess excess = excess_along(step, longest_axis(step, false), temporary.elements, limit);
    split_kept(step, excess.axis, excess.length, parts);
    return launch_parts(launcher, parts, &preferred);
}

// `parts` is room for the step to be split into.
static vke_status launch_or_split(struct launcher *launcher, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    parts->count = parts->temporary_count = 0;
    struct excess excess = find_excess(step, launcher->capabilities);
    int axis = excess.axis;
    if (axis >= 0 && !step->axes[axis].is_folded) {
        split_kept(step, axis, excess.length, parts);
        return launch_parts(launcher, parts, &preferred);
    }
    if (step->kind == STEP_BROADCAST) {
        split_broadcast(step, parts);
        if (axis < 0 && choose_whole(&launcher->chooser, step, parts))
            return launch_arrangement(launcher);
        // Only their size in one piece is bounded here. Slicing sees to a memory limit.
        return launch_within(launcher, step, parts, launcher->scratch.max_block_bytes, preferred);
    }
    struct fold_pieces pieces = {axis, excess.length};
    if (axis < 0) {
        TRY(choose_arrangement(&launcher->chooser, step, preferred));
        if (!choose_fold_pieces(launcher->chooser.arrangement, launcher->capabilities, step,
                                &pieces))
            return launch_arrangement(launcher);
    }
    split_fold(step, pieces, parts);
    return launch_within(launcher, step, parts, launcher->limits.partial_bytes, preferred);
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
    // One is left free, for splitting.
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
        return launch_afresh(launcher, step);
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

vke_status launches_from_steps(const struct capabilities *capabilities,
                               const struct kernel_options *options, struct launch_limits limits,
                               struct schedule *schedule)
{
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
