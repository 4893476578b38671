#include "planner/launches/emit.h"

#include "runtime/numbers.h"
#include "shaders/generate.h"

#include <string.h>

enum { MAX_LAUNCHES = 1 << 19 }; // in a schedule, which holds each of them in host memory

// Gives the count of shaders for one that the schedule lacks, unless it `adds` it.
static vke_status find_shader(struct emitter *emitter, const struct launch *launch, bool adds,
                              int *shader)
{
    struct schedule *schedule = emitter->schedule;
    struct text *source = &emitter->text;
    source->length = 0;
    TRY(generate_shader(launch, emitter->capabilities, source));
    struct planned_shader made = {NULL, digest_of(source->data, source->length),
                                  launch_views(launch)};
    for (*shader = 0; *shader < schedule->shader_count; ++*shader)
        if (memcmp(&schedule->shaders[*shader].digest, &made.digest, sizeof made.digest) == 0)
            return VKE_OK;
    if (!adds)
        return VKE_OK;
    TRY(ARENA_COPY(&schedule->source_arena, made.source, source->data, source->length));
    TRY(ARENA_GROW(&schedule->arena, schedule->shaders, schedule->shader_count));
    schedule->shaders[schedule->shader_count++] = made;
    return VKE_OK;
}

vke_status emit_has_shader(struct emitter *emitter, const struct launch *launch, bool *has_shader)
{
    int shader = 0;
    TRY(find_shader(emitter, launch, false, &shader));
    *has_shader = shader < emitter->schedule->shader_count;
    return VKE_OK;
}

static vke_status obtain_shader(struct emitter *emitter, const struct launch *launch, int *shader)
{
    emitter->text.length = 0;
    generate_key(launch, &emitter->text);
    TRY(text_status(&emitter->text));
    struct digest key = digest_of(emitter->text.data, emitter->text.length);
    struct recent_shader *recent = &emitter->recent[key.low % RECENT_SHADERS];
    if (memcmp(&recent->key, &key, sizeof key) != 0)
        TRY(find_shader(emitter, launch, true, &recent->shader));
    recent->key = key;
    *shader = recent->shader;
    return VKE_OK;
}

// Each dispatch waits for the one before it, so all but the last are whole waves.
static int64_t workgroups_at_once(const struct launch *launch,
                                  const struct capabilities *capabilities)
{
    int64_t wave = smaller(launch->wave, capabilities->max_workgroups);
    int64_t most_waves = capabilities->max_workgroups / wave;
    double affordable = capabilities->max_submit_cost / launch->wave_cost;
    if (affordable < (double)most_waves)
        most_waves = larger((int64_t)affordable, 1);
    int64_t waves = divide_up(launch->workgroups, wave);
    return divide_up(waves, divide_up(waves, most_waves)) * wave;
}

static vke_status emit_launch(struct emitter *emitter, const struct arrangement *arrangement,
                              const struct launch *launch)
{
    struct schedule *schedule = emitter->schedule;
    struct planned_launch added = {.kernel = arrangement->kernel,
                                   .tile = arrangement->tile,
                                   .is_packing = launch->step->kind == STEP_PACK,
                                   .step = emitter->step,
                                   .written = step_written_tensors(launch->step),
                                   .binding_count = launch->step->tensor_count,
                                   .parameter_bytes = parameters_size(launch),
                                   .workgroups = launch->workgroups,
                                   .cost = launch->cost};
    added.workgroups_at_once = workgroups_at_once(launch, emitter->capabilities);
    TRY(obtain_shader(emitter, launch, &added.shader));

    unsigned char *parameters = NULL;
    TRY(ARENA_NEW(&schedule->arena, parameters, added.parameter_bytes));
    parameters_write(launch, parameters);
    added.parameters = parameters;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++) {
        const struct step_tensor *bound = &launch->step->tensors[tensor];
        added.bindings[tensor] = (struct planned_binding){bound->storage, bound->track,
                                                          parameters_range(launch, tensor)};
    }
    if (schedule->launch_count == MAX_LAUNCHES)
        return fail(VKE_ERROR_LIMIT, "the plan would be beyond the limit of %d kernel launches",
                    MAX_LAUNCHES);
    TRY(ARENA_GROW(&schedule->arena, schedule->launches, schedule->launch_count));
    schedule->launches[schedule->launch_count++] = added;
    schedule->cost += added.cost * emitter->times;
    schedule->launches_run += emitter->times;
    return VKE_OK;
}

vke_status emit_arrangement(struct emitter *emitter, const struct arrangement *arrangement)
{
    for (int index = 0; index < arrangement->launch_count; index++)
        TRY(emit_launch(emitter, arrangement, &arrangement->launches[index]));
    return VKE_OK;
}

vke_status emit_repeat(struct emitter *emitter, int first, int64_t count,
                       const struct planned_move *moves, int move_count)
{
    struct schedule *schedule = emitter->schedule;
    struct planned_repeat *repeat = NULL;
    TRY(ARENA_NEW(&schedule->arena, repeat, 1));
    *repeat = (struct planned_repeat){schedule->launch_count, count, NULL, move_count,
                                      schedule->launches[first].repeat};
    schedule->launches[first].repeat = repeat;
    for (int index = 0; index < move_count; index++)
        schedule->track_count = (int)larger(schedule->track_count, moves[index].track);
    return ARENA_COPY(&schedule->arena, repeat->moves, moves, move_count);
}
