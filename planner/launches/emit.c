#include "planner/launches/emit.h"

#include "runtime/numbers.h"
#include "shaders/generate.h"
#include "shaders/parameters.h"

#include <string.h>

static int find_shader(const struct schedule *schedule, struct digest digest)
{
    int shader = 0;
    while (shader < schedule->shader_count &&
           memcmp(&schedule->shaders[shader].digest, &digest, sizeof digest) != 0)
        shader++;
    return shader;
}

vke_status emit_has_shader(const struct emitter *emitter, const struct launch *launch,
                           bool *has_shader)
{
    struct text source = {0};
    vke_status status = generate_shader(launch, emitter->capabilities, &source);
    *has_shader =
        status == VKE_OK && find_shader(emitter->schedule, digest_of(source.data, source.length)) <
                                emitter->schedule->shader_count;
    text_free(&source);
    return status;
}

static vke_status find_or_add_shader(struct schedule *schedule, const struct text *source,
                                     bool reads_texels, int *shader)
{
    struct digest digest = digest_of(source->data, source->length);
    if ((*shader = find_shader(schedule, digest)) < schedule->shader_count)
        return VKE_OK;
    char *copy = NULL;
    TRY(ARENA_NEW(&schedule->source_arena, copy, source->length + 1));
    TRY(ARENA_GROW(&schedule->arena, schedule->shaders, schedule->shader_count));
    schedule->shaders[schedule->shader_count++] =
        (struct planned_shader){memcpy(copy, source->data, source->length), digest, reads_texels};
    return VKE_OK;
}

static vke_status obtain_shader(struct emitter *emitter, const struct launch *launch, int *shader)
{
    struct text key = {0};
    generate_key(launch, &key);
    struct digest form = digest_of(key.data, key.length);
    bool has_failed = key.failed;
    text_free(&key);
    if (has_failed)
        return fail_host_memory();
    struct recent_shader *recent = &emitter->recent[form.low % RECENT_SHADERS];
    if (memcmp(&recent->key, &form, sizeof form) == 0) {
        *shader = recent->shader;
        return VKE_OK;
    }
    struct text source = {0};
    vke_status status = generate_shader(launch, emitter->capabilities, &source);
    if (status == VKE_OK)
        status =
            find_or_add_shader(emitter->schedule, &source, launch->loading->reads_texels, shader);
    text_free(&source);
    if (status == VKE_OK)
        *recent = (struct recent_shader){form, *shader};
    return status;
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
                                   .written_count = launch->step->result_count,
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
        struct byte_range range = parameters_range(launch, tensor);
        added.bindings[tensor] = (struct planned_binding){launch->step->tensors[tensor].storage,
                                                          range.offset, range.bytes};
    }
    TRY(ARENA_GROW(&schedule->arena, schedule->launches, schedule->launch_count));
    schedule->launches[schedule->launch_count++] = added;
    schedule->cost += added.cost;
    return VKE_OK;
}

vke_status emit_arrangement(struct emitter *emitter, const struct arrangement *arrangement)
{
    for (int index = 0; index < arrangement->launch_count; index++)
        TRY(emit_launch(emitter, arrangement, &arrangement->launches[index]));
    return VKE_OK;
}
