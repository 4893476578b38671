#include "einsum/tuning/search.h"

#include "runtime/clock.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_CANDIDATES = 64,
    COSTLY_SHARE = 20,    // a step is tuned if it is estimated at this part of the plan, or more
    HOPELESS_ESTIMATE = 6 // times the planner's choice: tried only if nothing else is right
};

// Timings are noisy, so a later candidate must take at most this share of the best time.
#define WINNING_SHARE 0.97
// Once more pieces, or fewer, take this many times the best time, going further is not tried.
#define LOSING_FACTOR 1.25

struct search {
    struct trial *trial;
    struct findings *findings;
    double deadline, least_cost;
    struct tuning settled, tried;
    struct arrangement arrangement;
    int step_count; // those in `steps` that are done; the next is the one in hand
    struct step_class steps[SEARCH_MAX_STEPS];
    int candidate_count; // the first is the planner's choice
    struct choice candidates[MAX_CANDIDATES];
    // Of the step in hand. A tile for an ordered one may do no more than set the length of its
    // blocks.
    bool may_be_split, is_ordered;
};

static void add_candidates(struct search *search, const struct step *step, enum loads loads)
{
    const struct capabilities *capabilities = device_capabilities(search->trial->device->runtime);
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        for (int index = 0; kernel->loads == loads && index < kernel->tile_count; index++) {
            const struct tile *tile = &kernel->tiles[index];
            if (tile != search->candidates[0].tile && search->candidate_count < MAX_CANDIDATES &&
                kernel_arrange(kernel, tile, step, capabilities, &search->arrangement))
                search->candidates[search->candidate_count++] = (struct choice){
                    kernel, tile, arrangement_cost(&search->arrangement, capabilities)};
        }
    }
}

// Takes the first costly step that is not done in hand, and lists its candidates.
static void observe_step(void *context, const struct step *step, struct choice chosen)
{
    struct search *search = context;
    const struct capabilities *capabilities = device_capabilities(search->trial->device->runtime);
    if (search->candidate_count > 0 || chosen.cost < search->least_cost)
        return;
    struct step_class steps = step_class_of(step);
    for (int index = 0; index < search->step_count; index++)
        if (step_class_distance(&search->steps[index], &steps) == 0)
            return;
    search->steps[search->step_count] = steps;
    search->is_ordered = step_has_order(step);
    search->may_be_split = step_folds(step) && !step_needs_whole_rows(step) && !search->is_ordered;
    search->candidates[search->candidate_count++] = chosen;
    if (chosen.kernel && (step->kind == STEP_BROADCAST || step->inner_count > 0))
        search->candidates[search->candidate_count++] = (struct choice){.cost = chosen.cost};
    if (capabilities->fast_loads != LOADS_SCALAR)
        add_candidates(search, step, capabilities->fast_loads);
    add_candidates(search, step, LOADS_SCALAR);
}

// Leaves `candidate_count` at 0 if there is none. A choice decides how its step is split, and so
// which steps follow: they are found anew each time.
static vke_status find_next_step(struct search *search)
{
    struct program *program = NULL;
    search->candidate_count = 0;
    search->settled.observe = observe_step;
    search->settled.context = search;
    vke_status status = trial_compile(search->trial, &search->settled, &program);
    search->settled.observe = NULL;
    shared_release((struct shared *)program);
    return status;
}

static bool uses_tile(const struct schedule *schedule, const struct tile *tile)
{
    bool is_used = false;
    for (int index = 0; index < schedule->launch_count; index++)
        is_used |= schedule->launches[index].tile == tile;
    return is_used;
}

// Tells apart plans that differ in how a fold is cut.
static uint64_t outline_of(const struct schedule *schedule)
{
    uint64_t outline = 0;
    for (int index = 0; index < schedule->launch_count; index++) {
        const struct planned_launch *launch = &schedule->launches[index];
        const uint64_t words[] = {outline,
                                  digest_of(launch->parameters, launch->parameter_bytes).low};
        outline = digest_of(words, sizeof words).low;
    }
    return outline;
}

// An entry, and what came of it.
struct outcome {
    struct tuning_entry entry;
    double seconds;
    uint64_t outline;
    bool was_run;
};

// A candidate that the driver rejects, and that another stands in for, is as good as wrong. One
// with the same plan as `known`, which may be null, is not run again.
static vke_status measure(struct search *search, const struct outcome *known, double rival_seconds,
                          struct outcome *outcome)
{
    struct program *program = NULL;
    struct tuning_entry entry = outcome->entry;
    tuning_copy(&search->tried, &search->settled);
    tuning_add(&search->tried, entry);
    outcome->seconds = INFINITY;
    vke_status status = trial_compile(search->trial, &search->tried, &program);
    if (status != VKE_OK)
        return status == VKE_ERROR_DEVICE ? vke_device_wait(search->trial->device) : status;
    outcome->outline = outline_of(program->plan.schedules);
    outcome->was_run =
        (!known || known->outline != outcome->outline) &&
        (entry.kernel == TUNING_NO_KERNEL || search->is_ordered ||
         uses_tile(program->plan.schedules, &kernels[entry.kernel].tiles[entry.tile]));
    if (outcome->was_run)
        status = trial_measure(search->trial, program, rival_seconds, &outcome->seconds);
    shared_release(&program->shared);
    return status;
}

static void enter(struct findings *findings, struct outcome outcome, struct outcome *best)
{
    findings->candidates++;
    findings->rejected += outcome.seconds == INFINITY;
    if (outcome.seconds < WINNING_SHARE * best->seconds)
        *best = outcome;
}

// Doubles the pieces of `start` again and again, or halves them if `direction` is -1.
static vke_status vary_pieces(struct search *search, struct outcome start, int direction,
                              struct outcome *best)
{
    for (int count = 1; count <= TUNING_MOST_DOUBLINGS && seconds_now() <= search->deadline;
         count++) {
        struct outcome next = {start.entry};
        next.entry.doublings = direction * count;
        TRY(measure(search, &start, best->seconds, &next));
        // The fold can be cut no further, or the tile does not take its pieces.
        if (!next.was_run)
            break;
        enter(search->findings, next, best);
        if (next.seconds > LOSING_FACTOR * best->seconds)
            break;
        start = next;
    }
    return VKE_OK;
}

static vke_status tune_step(struct search *search)
{
    struct findings *findings = search->findings;
    struct step_class steps = search->steps[search->step_count++];
    struct outcome best = {.seconds = INFINITY};
    double hopeless = HOPELESS_ESTIMATE * search->candidates[0].cost;
    for (int index = 0; index < search->candidate_count; index++) {
        struct choice candidate = search->candidates[index];
        if (best.seconds < INFINITY &&
            (candidate.cost > hopeless || seconds_now() > search->deadline))
            continue;
        struct outcome outcome = {tuning_entry_of(steps, candidate)};
        TRY(measure(search, NULL, best.seconds, &outcome));
        enter(findings, outcome, &best);
    }
    if (best.seconds == INFINITY)
        return VKE_OK;
    if (search->may_be_split && best.entry.kernel != TUNING_NO_KERNEL) {
        struct outcome usual = best;
        TRY(vary_pieces(search, usual, 1, &best));
        TRY(vary_pieces(search, usual, -1, &best));
    }
    findings->winners[findings->winner_count++] = best.entry;
    tuning_add(&search->settled, best.entry);
    return VKE_OK;
}

static void describe_main_kernel(const struct schedule *schedule, struct findings *findings)
{
    const struct planned_launch *costliest = schedule_main_launch(schedule, -1);
    text_format(&findings->kernel, "%s", "");
    if (!costliest)
        return;
    tile_describe(costliest->kernel, costliest->tile, &findings->kernel);
    for (int index = 0; index < findings->winner_count; index++) {
        struct tuning_entry winner = findings->winners[index];
        if (winner.doublings != 0 &&
            &kernels[winner.kernel].tiles[winner.tile] == costliest->tile) {
            text_format(&findings->kernel, " pieces=x%g", exp2(winner.doublings));
            return;
        }
    }
}

// Both figures are taken anew: the least of many noisy times would flatter the winners, and a GPU's
// clock is slow at first.
static vke_status conclude(struct search *search, const struct program *untuned)
{
    struct findings *findings = search->findings;
    struct program *tuned = NULL;
    TRY(trial_measure(search->trial, untuned, INFINITY, &findings->untuned_seconds));
    TRY(trial_compile(search->trial, &search->settled, &tuned));
    describe_main_kernel(&tuned->plan.schedules[0], findings);
    vke_status status = trial_measure(search->trial, tuned, INFINITY, &findings->tuned_seconds);
    shared_release(&tuned->shared);
    TRY(status);
    if (findings->tuned_seconds == INFINITY)
        return fail(
            VKE_ERROR_DEVICE,
            "no choice of tiled kernels agrees with the scalar ones on '%.200s': the driver "
            "is faulty, or the formula magnifies rounding",
            search->trial->spec);
    return text_status(&findings->kernel);
}

static vke_status run_search(struct search *search, const struct program *untuned)
{
    search->least_cost = untuned->plan.schedules[0].cost / COSTLY_SHARE;
    tuning_copy(&search->settled, &search->trial->device->tuning);
    while (search->step_count < SEARCH_MAX_STEPS && seconds_now() <= search->deadline) {
        TRY(find_next_step(search));
        if (search->candidate_count == 0)
            break;
        TRY(tune_step(search));
    }
    return conclude(search, untuned);
}

vke_status search_trial(struct trial *trial, double deadline, struct findings *findings)
{
    struct program *untuned = NULL;
    TRY(trial_compile(trial, NULL, &untuned));
    struct search *search = calloc(1, sizeof *search);
    vke_status status = search ? VKE_OK : fail_host_memory();
    if (search) {
        search->trial = trial;
        search->findings = findings;
        search->deadline = deadline;
        status = run_search(search, untuned);
    }
    free(search);
    shared_release(&untuned->shared);
    return status;
}
