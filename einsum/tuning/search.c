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

// A candidate that the driver rejects, and that another stands in for, is as good as wrong.
static vke_status measure(struct search *search, struct tuning_entry entry, double rival_seconds,
                          double *seconds)
{
    struct program *program = NULL;
    tuning_copy(&search->tried, &search->settled);
    tuning_add(&search->tried, entry);
    *seconds = INFINITY;
    vke_status status = trial_compile(search->trial, &search->tried, &program);
    if (status != VKE_OK)
        return status == VKE_ERROR_DEVICE ? vke_device_wait(search->trial->device) : status;
    if (entry.kernel == TUNING_NO_KERNEL ||
        uses_tile(program->plan.schedules, &kernels[entry.kernel].tiles[entry.tile]))
        status = trial_measure(search->trial, program, rival_seconds, seconds);
    shared_release(&program->shared);
    return status;
}

static vke_status tune_step(struct search *search)
{
    struct findings *findings = search->findings;
    struct step_class steps = search->steps[search->step_count++];
    double best = INFINITY, hopeless = HOPELESS_ESTIMATE * search->candidates[0].cost;
    for (int index = 0; index < search->candidate_count; index++) {
        struct choice candidate = search->candidates[index];
        if (best < INFINITY && (candidate.cost > hopeless || seconds_now() > search->deadline))
            continue;
        double seconds = 0;
        struct tuning_entry entry = tuning_entry_of(steps, candidate);
        TRY(measure(search, entry, best, &seconds));
        findings->candidates++;
        findings->rejected += seconds == INFINITY;
        if (seconds < WINNING_SHARE * best) {
            best = seconds;
            findings->winners[findings->winner_count] = entry;
        }
    }
    if (best < INFINITY)
        tuning_add(&search->settled, findings->winners[findings->winner_count++]);
    return VKE_OK;
}

static void describe_main_kernel(const struct schedule *schedule, struct text *text)
{
    const struct planned_launch *costliest =
        schedule_main_launch(schedule, 0, schedule->steps.count);
    text_format(text, "%s", "");
    if (costliest)
        tile_describe(costliest->kernel, costliest->tile, text);
}

// Both figures are taken anew: the least of many noisy times would flatter the winners, and a GPU's
// clock is slow at first.
static vke_status conclude(struct search *search, const struct program *untuned)
{
    struct findings *findings = search->findings;
    struct program *tuned = NULL;
    TRY(trial_measure(search->trial, untuned, INFINITY, &findings->untuned_seconds));
    TRY(trial_compile(search->trial, &search->settled, &tuned));
    describe_main_kernel(&tuned->plan.schedules[0], &findings->kernel);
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
