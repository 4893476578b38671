#include "planner/schedule.h"
#include "runtime/numbers.h"
#include "shaders/generate.h"
#include "shaders/parameters.h"

#include <string.h>

static int find_shader(const struct plan *plan, struct digest digest)
{
    int shader = 0;
    while (shader < plan->shader_count &&
           memcmp(&plan->shaders[shader].digest, &digest, sizeof digest) != 0)
        shader++;
    return shader;
}

vke_status emit_has_shader(const struct scheduler *scheduler, const struct launch *launch,
                           bool *has_shader)
{
    struct text source = {0};
    vke_status status = generate_shader(launch, scheduler->capabilities, &source);
    *has_shader =
        status == VKE_OK && find_shader(scheduler->plan, digest_of(source.data, source.length)) <
                                scheduler->plan->shader_count;
    text_free(&source);
    return status;
}

static vke_status find_or_add_shader(struct plan *plan, const struct text *source,
                                     bool reads_texels, int *shader)
{
    struct digest digest = digest_of(source->data, source->length);
    if ((*shader = find_shader(plan, digest)) < plan->shader_count)
        return VKE_OK;
    char *copy = NULL;
    TRY(ARENA_NEW(&plan->source_arena, copy, source->length + 1));
    TRY(ARENA_GROW(&plan->arena, plan->shaders, plan->shader_count));
    plan->shaders[plan->shader_count++] =
        (struct plan_shader){memcpy(copy, source->data, source->length), digest, reads_texels};
    return VKE_OK;
}

// A digest of the launch without what only its parameters hold. It leaves out what it knows to be
// such, so that a new field can cost a miss but cannot cause a wrong hit.
static vke_status digest_form(const struct launch *launch, struct digest *digest)
{
    struct launch copy;
    memcpy(&copy, launch, offsetof(struct launch, groups));
    memset(copy.numbers, 0, sizeof copy.numbers);
    copy.workgroups = 0;
    copy.cost = copy.wave_cost = 0;
    for (int tensor = 0; tensor < copy.tensor_count; tensor++) {
        copy.tensors[tensor].storage = copy.tensors[tensor].storage == STORAGE_POSITIONS;
        copy.tensors[tensor].offset = 0;
    }
    struct text key = {0};
    text_append(&key, &copy, offsetof(struct launch, groups));
    for (int index = 0; index < launch->group_count; index++) {
        memcpy(copy.groups, &launch->groups[index], offsetof(struct group, axes));
        copy.groups[0].rank = 0;
        text_append(&key, copy.groups, offsetof(struct group, axes));
    }
    for (int index = 0; index < launch->formula.count; index++)
        text_append(&key, &launch->formula.nodes[index], offsetof(struct node, number));
    vke_status status = text_status(&key);
    if (status == VKE_OK)
        *digest = digest_of(key.data, key.length);
    text_free(&key);
    return status;
}

// Generating the text is most of what a tiny step takes to plan, so recent forms are remembered.
static vke_status obtain_shader(struct scheduler *scheduler, const struct launch *launch,
                                int *shader)
{
    struct digest form;
    TRY(digest_form(launch, &form));
    struct recent_shader *recent = &scheduler->recent_shaders[form.low % RECENT_SHADERS];
    if (memcmp(&recent->form, &form, sizeof form) == 0) {
        *shader = recent->shader;
        return VKE_OK;
    }
    struct text source = {0};
    vke_status status = generate_shader(launch, scheduler->capabilities, &source);
    if (status == VKE_OK)
        status = find_or_add_shader(scheduler->plan, &source, launch->loads == LOADS_TEXEL, shader);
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

static vke_status emit_launch(struct scheduler *scheduler, const struct launch *launch)
{
    struct plan *plan = scheduler->plan;
    struct plan_launch added = {.kernel = scheduler->arrangement->kernel,
                                .tile = scheduler->arrangement->tile,
                                .is_packing = launch != arrangement_main(scheduler->arrangement),
                                .binding_count = launch->tensor_count,
                                .parameter_bytes = parameters_size(launch),
                                .workgroups = launch->workgroups,
                                .cost = launch->cost};
    added.workgroups_at_once = workgroups_at_once(launch, scheduler->capabilities);
    TRY(obtain_shader(scheduler, launch, &added.shader));

    unsigned char *parameters = NULL;
    TRY(ARENA_NEW(&plan->arena, parameters, added.parameter_bytes));
    parameters_write(launch, parameters);
    added.parameters = parameters;
    for (int tensor = 0; tensor < launch->tensor_count; tensor++) {
        struct byte_range range = parameters_range(launch, tensor);
        added.bindings[tensor] =
            (struct plan_binding){launch->tensors[tensor].storage, range.offset, range.bytes};
    }
    TRY(ARENA_GROW(&plan->arena, plan->launches, plan->launch_count));
    plan->launches[plan->launch_count++] = added;
    plan->cost += added.cost;
    return VKE_OK;
}

vke_status emit_arrangement(struct scheduler *scheduler)
{
    struct arrangement *arrangement = scheduler->arrangement;
    struct launch *last = arrangement_main(arrangement);
    for (struct launch *pack = arrangement->launches; pack < last; pack++) {
        int placeholder = pack->tensors[0].storage;
        TRY(scratch_take(&scheduler->scratch, pack->panel_elements[0], &pack->tensors[0]));
        for (int tensor = 1; tensor < last->tensor_count; tensor++)
            if (last->tensors[tensor].storage == placeholder)
                last->tensors[tensor] = pack->tensors[0];
        TRY(emit_launch(scheduler, pack));
    }
    thrift_pad(scheduler, last);
    TRY(emit_launch(scheduler, last));
    for (struct launch *pack = arrangement->launches; pack < last; pack++)
        scratch_give_back(&scheduler->scratch, pack->tensors[0]);
    return VKE_OK;
}
