// Goes through the listed steps, and gives their temporaries a place. A step is cut where its
// windows meet their borders, and where a mask hides part of it, and then left to launcher.c.
#include "planner/launches/launcher.h"
#include "planner/launches/sweep.h"

#include <math.h>

// Multiply-adds, beyond which the kernel of a step that will not run is of no interest.
#define MAX_DESCRIBED_WORK 1e13

static vke_status launch_strided(struct launcher *launcher, const struct listed_step *listed,
                                 struct step *step)
{
    if (!listed->overwrites_input)
        return launch_masked(launcher, step);
    struct step_parts *parts = NULL;
    TRY(ARENA_NEW(launcher->scratch.arena, parts, 1));
    split_overwrite(step, parts);
    return launch_parts(launcher, parts, &launcher->chooser.options->forced);
}

static vke_status launch_copy(struct launcher *launcher, const struct window *window,
                              struct step *copy, struct part *border)
{
    if (window_copy_has_inside(window, copy)) {
        while (window_copy_cut_border(window, copy, border))
            TRY(launch_afresh(launcher, &border->step));
        window_copy_by_strides(window, copy);
    }
    return launch_afresh(launcher, copy);
}

// `room` is for the narrowed step, for one copy at a time, and for a border of that.
static vke_status launch_box(struct launcher *launcher, const struct listed_step *listed,
                             const struct step *whole, const struct box *box, struct part room[3])
{
    struct step *step = part_copy(&room[0], whole);
    struct step_tensor copies[STEP_MAX_TENSORS];
    int count = 0;
    box_narrow(box, listed->windows, listed->window_count, step);
    for (int number = 0; number < listed->window_count; number++) {
        struct temporary temporary;
        TRY(window_resolve(&listed->windows[number], box, step, &room[1], &temporary));
        if (temporary.elements == 0)
            continue;
        TRY(scratch_take(&launcher->scratch, temporary, &copies[count]));
        scratch_resolve(step, &copies[count]);
        scratch_resolve(&room[1].step, &copies[count++]);
        TRY(launch_copy(launcher, &listed->windows[number], &room[1].step, &room[2]));
    }
    TRY(launch_strided(launcher, listed, step));
    while (count > 0)
        scratch_give_back(&launcher->scratch, copies[--count]);
    return VKE_OK;
}

// One box must not write what another has yet to read.
static vke_status launch_windowed(struct launcher *launcher, const struct listed_step *listed,
                                  const struct step *step)
{
    struct box *boxes = NULL;
    struct part *room = NULL;
    int count = 0;
    TRY(ARENA_NEW(launcher->scratch.arena, room, 3));
    TRY(windows_cut(launcher->scratch.arena, step, listed->windows,
                    listed->overwrites_input ? 0 : listed->window_count, &boxes, &count));
    for (int index = 0; index < count; index++)
        TRY(launch_box(launcher, listed, step, &boxes[index], room));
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
    TRY(listed_check_axes(listed));
    struct step *step = part_copy(room, &listed->step);
    // Besides the result, that is any input whose own step was skipped.
    for (int turn = 0; turn < step->tensor_count; turn++)
        TRY(scratch_give_place(&launcher->scratch,
                               step->tensors[(turn + step->result_count) % step->tensor_count],
                               places));
    scratch_resolve(step, places);
    return listed->window_count > 0 ? launch_windowed(launcher, listed, step)
                                    : launch_strided(launcher, listed, step);
}

static vke_status launch_once(struct launcher *launcher, int number, struct part *room,
                              struct step_tensor *places)
{
    struct schedule *schedule = launcher->emitter.schedule;
    const struct listed_step *listed = &schedule->steps.each[number];
    const struct launch_limits *limits = &launcher->limits;
    launcher->budget.runs = limits->runs ? limits->runs[number] * limits->bands : 1;
    launcher->emitter.step = number;
    schedule->first_launches[number] = schedule->launch_count;
    return limits->skips_oversized_steps && is_oversized(launcher, listed)
               ? VKE_OK
               : launch_listed(launcher, listed, room, places);
}

static void free_inputs(struct launcher *launcher, int place, struct step_tensor *places)
{
    const struct step_list *steps = &launcher->emitter.schedule->steps;
    const struct step *step = &steps->each[steps->order.steps[place]].step;
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++) {
        int number = step->tensors[tensor].temporary - 1;
        if (number >= 0 && steps->last_readers[number] == place)
            scratch_free_place(&launcher->scratch, &places[number]);
    }
}

static vke_status launch_all(struct launcher *launcher, struct arena *arena,
                             struct schedule *schedule)
{
    const struct step_order *order = &schedule->steps.order;
    const struct launch_limits *limits = &launcher->limits;
    struct step_tensor *places = NULL;
    struct part *room = NULL;
    TRY(ARENA_NEW(arena, launcher->chooser.arrangement, 1));
    TRY(ARENA_NEW(arena, room, 1));
    TRY(ARENA_NEW(arena, places, schedule->steps.count));
    TRY(ARENA_NEW(&schedule->arena, schedule->first_launches, schedule->steps.count));
    for (int place = 0, swept = 0; place < order->count;) {
        bool is_sweep = swept < order->sweep_count && order->sweeps[swept].first == place;
        int end = is_sweep ? order->sweeps[swept++].end : place + 1;
        launcher->emitter.times =
            limits->runs ? limits->runs[order->steps[place]] / limits->slices : 1;
        if (!is_sweep)
            TRY(launch_once(launcher, order->steps[place], room, places));
        else if (!limits->skips_oversized_steps)
            TRY(launch_sweep(launcher, &order->sweeps[swept - 1], places));
        for (; place < end; place++)
            free_inputs(launcher, place, places);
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
                                {schedule, capabilities},
                                {schedule, &arena, capabilities->max_allocation_bytes},
                                {&launcher.chooser, &launcher.emitter},
                                budget_applies(schedule->steps.count, limits.has_gradients)};
    vke_status status = launch_all(&launcher, &arena, schedule);
    text_free(&launcher.emitter.text);
    arena_free(&arena);
    return status;
}

const struct planned_launch *schedule_main_launch(const struct schedule *schedule, int step)
{
    const struct planned_launch *best = NULL;
    for (int index = step < 0 ? 0 : schedule->first_launches[step];
         index < schedule->launch_count && (step < 0 || schedule->launches[index].step == step);
         index++) {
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
