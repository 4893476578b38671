// Plans the calls on its standard input for made-up GPUs, and traces their launches. It answers
// each with a line of JSON, from which gpu_trace.py makes its report.
//
// A call is a line of JSON too: {"device": "h100", "spec": "ij->i", "dtype": "f32", "shapes":
// [[8, 8]]}. With "kernel", and perhaps the number of a "tile", that one is preferred.
#include "runtime/numbers.h"
#include "tests/gpu/survey.h"
#include "tests/gpu/trace/machine.h"
#include "tests/gpu/trace/shader.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct known_shader {
    struct digest digest;
    int subgroup_size;
    struct routine routine;
};

// What the schedule does not keep of a launch.
struct launch_sizes {
    const void *parameters; // which tell the launch
    int64_t kept, folded, elements[STEP_MAX_TENSORS];
    int64_t tile_outputs;  // of a contraction, else 0
    unsigned once_a_row;   // bits: what a thread of a nested fold moves before or after its loop
    unsigned led_by_data;  // bits: the tensors whose addresses follow from others' elements
    unsigned long_indices; // as in the traced launch
    bool follows_data;
};

struct tracer {
    struct arena arena;
    struct known_shader *shaders;
    int shader_count;
};

struct call {
    struct arena arena;
    struct capabilities capabilities;
    struct schedule schedule;
    struct launch_sizes *sizes;
    int size_count;
};

static int defined_as(const struct launch *launch, const char *name)
{
    for (int index = 0; index < launch->define_count; index++)
        if (strcmp(launch->defines[index].name, name) == 0)
            return launch->defines[index].value;
    return 0;
}

static int64_t elements_of(const struct step *step, int tensor)
{
    if (step->kind >= STEP_SCATTER && step->tensors[tensor].panel_elements > 0)
        return step->tensors[tensor].panel_elements;
    int64_t elements = step_tensor_footprint(step, tensor);
    for (int inner = 0; step->kind == STEP_NESTED && inner < step->inner_count; inner++)
        elements *= step->depths[inner].strides[tensor] != 0 ? step->depths[inner].extent : 1;
    return elements;
}

static unsigned led_by_data(const struct step *step)
{
    unsigned tensors = 0;
    if (step->kind == STEP_PLACE)
        return 1U << 0 | 1U << 1;
    if (step->kind == STEP_SCATTER)
        tensors = step_written_tensors(step) | formula_tensors(&step->finish) |
                  (step->is_presorted ? 0 : formula_tensors(&step->body));
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        tensors |= (unsigned)(step->tensors[tensor].table_elements > 0) << tensor;
    return tensors;
}

static vke_status note_sizes(void *context, const struct launch *launch,
                             const struct planned_launch *planned)
{
    struct call *call = context;
    struct launch_sizes sizes = {planned->parameters, step_size(launch->step, false),
                                 step_size(launch->step, true)};
    sizes.led_by_data = led_by_data(launch->step);
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++) {
        sizes.elements[tensor] = elements_of(launch->step, tensor);
        sizes.long_indices |= (unsigned)(launch->step->tensors[tensor].type == TYPE_WHOLE)
                              << tensor;
    }
    sizes.follows_data = sizes.led_by_data != 0 || launch->step->kind == STEP_COUNT;
    if (planned->kernel->family == FAMILY_CONTRACT)
        sizes.tile_outputs = (int64_t)defined_as(launch, "ROWS") * defined_as(launch, "COLUMNS");
    if (strcmp(launch->template_name, "nested_rows.comp") == 0)
        sizes.once_a_row = (unsigned)defined_as(launch, "FIXED_TENSORS") | 1;
    TRY(ARENA_GROW(&call->arena, call->sizes, call->size_count));
    call->sizes[call->size_count++] = sizes;
    return VKE_OK;
}

static vke_status obtain_routine(struct tracer *tracer, const struct planned_shader *shader,
                                 struct routine_options options, struct routine *routine)
{
    for (int index = 0; index < tracer->shader_count; index++) {
        const struct known_shader *known = &tracer->shaders[index];
        *routine = known->routine;
        if (known->subgroup_size == options.subgroup_size &&
            memcmp(&known->digest, &shader->digest, sizeof known->digest) == 0)
            return VKE_OK;
    }
    TRY(routine_from_glsl(&tracer->arena, shader->source, options, routine));
    TRY(ARENA_GROW(&tracer->arena, tracer->shaders, tracer->shader_count));
    tracer->shaders[tracer->shader_count++] =
        (struct known_shader){shader->digest, options.subgroup_size, *routine};
    return VKE_OK;
}

// A parameter block starts with 16 bytes for each tensor, of which the first are its address.
static vke_status place_tensors(struct arena *arena, const struct planned_launch *launch,
                                struct traced_launch *traced)
{
    unsigned char *block = NULL;
    TRY(ARENA_COPY(arena, block, launch->parameters, launch->parameter_bytes));
    for (int tensor = 0; tensor < launch->binding_count; tensor++) {
        uint64_t address =
            ((uint64_t)(tensor + 1) << TENSOR_ADDRESS_BITS) + launch->bindings[tensor].range.offset;
        if (launch->bindings[tensor].storage > STORAGE_POSITIONS)
            memcpy(block + (size_t)tensor * 2 * sizeof address, &address, sizeof address);
    }
    *traced = (struct traced_launch){block, launch->parameter_bytes, launch->workgroups};
    return VKE_OK;
}

static int64_t times_run(const struct schedule *schedule, int launch)
{
    int64_t times = 1;
    for (int first = 0; first <= launch; first++)
        for (const struct planned_repeat *repeat = schedule->launches[first].repeat; repeat;
             repeat = repeat->inner)
            times *= repeat->end > launch ? repeat->count : 1;
    return times;
}

static json_t *describe_tensors(const struct planned_launch *launch,
                                const struct launch_sizes *sizes, const struct traffic *traffic)
{
    json_t *list = json_array();
    for (int tensor = 0; tensor < launch->binding_count; tensor++) {
        const struct planned_binding *binding = &launch->bindings[tensor];
        for (int is_store = 0; is_store < 2; is_store++) {
            const struct tensor_traffic *own = &traffic->tensors[tensor][is_store];
            if (own->requests + own->broadcasts > 0)
                json_array_append_new(
                    list,
                    json_pack("{si sb sI si sI sI sI si sb sb}", "tensor", tensor, "is_store",
                              is_store, "bytes",
                              sizes->elements[tensor] * binding->range.element_bytes, "width",
                              commonest_width(own->bytes_by_width), "moved",
                              own->sectors * SECTOR_BYTES, "used", own->used_bytes, "lane_bytes",
                              own->lane_bytes, "element_bytes", binding->range.element_bytes,
                              "is_once_a_row", sizes->once_a_row >> tensor & 1, "is_led_by_data",
                              sizes->led_by_data >> tensor & 1));
        }
    }
    return list;
}

static json_t *describe_shared(const struct traffic *traffic)
{
    json_t *list = json_array();
    for (int is_store = 0; is_store < 2; is_store++) {
        const struct shared_traffic *own = &traffic->shared[is_store];
        if (own->phases > 0)
            json_array_append_new(list, json_pack("{sb si sI sI}", "is_store", is_store, "width",
                                                  commonest_width(own->bytes_by_width), "phases",
                                                  own->phases, "turns", own->turns));
    }
    return list;
}

static vke_status trace_launch(struct tracer *tracer, struct call *call, int index, json_t *list)
{
    const struct planned_launch *launch = &call->schedule.launches[index];
    const struct planned_shader *shader = &call->schedule.shaders[launch->shader];
    const struct launch_sizes *sizes = &call->sizes[call->size_count - 1];
    while (sizes->parameters != launch->parameters)
        sizes--;
    struct routine routine;
    struct traced_launch traced;
    struct traffic traffic = {0};
    int sampled = 0;
    TRY(obtain_routine(
        tracer, shader,
        (struct routine_options){call->capabilities.subgroup_size, sizes->follows_data}, &routine));
    TRY(place_tensors(&call->arena, launch, &traced));
    traced.long_indices = sizes->long_indices;
    TRY(machine_sample(&routine, &traced, &traffic, &sampled));

    struct text name = {0};
    tile_describe(launch->kernel, launch->tile, &name);
    json_t *facts = json_pack(
        "{si sb ss ss sb sI si sI sI sI sI so so}", "threads", routine.threads, "is_reduction",
        launch->kernel->family == FAMILY_REDUCE, "kernel", name.data, "source", shader->source,
        "uses_matrix_units", launch->kernel->uses_matrix_units, "workgroups", launch->workgroups,
        "sampled", sampled, "times", times_run(&call->schedule, index), "kept", sizes->kept,
        "folded", sizes->folded, "tile_outputs", sizes->tile_outputs, "accesses",
        describe_tensors(launch, sizes, &traffic), "shared", describe_shared(&traffic));
    text_free(&name);
    return json_array_append_new(list, facts) == 0 ? VKE_OK : fail_host_memory();
}

// Of the operands and the result.
static int64_t bytes_of_call(const struct schedule *schedule)
{
    int64_t bytes = 0;
    for (int storage = 0; storage < STORAGE_OPERANDS + schedule->steps.operand_count; storage++) {
        int64_t most = 0;
        for (int index = 0; index < schedule->steps.count; index++) {
            const struct step *step = &schedule->steps.each[index].step;
            for (int tensor = 0; tensor < step->tensor_count; tensor++)
                if (step->tensors[tensor].storage == storage && !step->tensors[tensor].temporary)
                    most = larger(most, elements_of(step, tensor) *
                                            type_facts[step->tensors[tensor].type].bytes);
        }
        bytes += most;
    }
    return bytes;
}

static vke_status read_shapes(const json_t *shapes, struct survey_case *read)
{
    read->count = (int)json_array_size(shapes);
    if (read->count > COUNT_OF(read->shapes))
        return fail(VKE_ERROR_LIMIT, "a traced call has at most %d operands",
                    COUNT_OF(read->shapes));
    for (int operand = 0; operand < read->count; operand++) {
        const json_t *shape = json_array_get(shapes, operand);
        if (json_array_size(shape) >= COUNT_OF(*read->shapes))
            return fail(VKE_ERROR_LIMIT, "operand %d has too many axes to trace", operand);
        for (size_t axis = 0; axis < json_array_size(shape); axis++)
            if ((read->shapes[operand][axis] = json_integer_value(json_array_get(shape, axis))) < 1)
                return fail(VKE_ERROR_SHAPE, "operand %d has an extent below 1", operand);
    }
    return VKE_OK;
}

static vke_status read_choice(const char *name, int tile, struct choice *choice)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        if (strcmp(kernel->name, name) == 0 && tile < kernel->tile_count) {
            *choice = (struct choice){kernel, tile < 0 ? NULL : &kernel->tiles[tile]};
            return VKE_OK;
        }
    }
    return fail(VKE_ERROR_ARGUMENT, "there is no kernel %s with such a tile", name);
}

static vke_status trace_call(struct tracer *tracer, json_t *request, struct call *call,
                             json_t *answer)
{
    const char *device = NULL, *dtype = NULL, *kernel = NULL;
    json_t *shapes = NULL;
    int tile = -1, narrows = 0;
    struct survey_case read = {0};
    struct plan_options options = {.kernels.observe = note_sizes, .kernels.context = call};
    if (json_unpack(request, "{ss ss ss so s?s s?i s?b}", "device", &device, "spec", &read.spec,
                    "dtype", &dtype, "shapes", &shapes, "kernel", &kernel, "tile", &tile, "narrows",
                    &narrows) != 0)
        return fail(VKE_ERROR_ARGUMENT, "a call needs a device, a spec, a dtype and shapes");
    while (dtype_is_valid(read.dtype) && strcmp(dtype, dtype_facts[read.dtype].name) != 0)
        read.dtype++;
    if (!dtype_is_valid(read.dtype))
        return fail(VKE_ERROR_DTYPE, "%s is not a dtype", dtype);
    TRY(read_shapes(shapes, &read));
    TRY(kernel ? read_choice(kernel, tile, &options.kernels.forced) : VKE_OK);
    TRY(survey_named_device(device, &call->capabilities));
    options.kernels.may_narrow = narrows;
    TRY(survey_plan(&read, &call->capabilities, &options, &call->schedule));

    json_t *launches = json_array();
    json_object_set_new(answer, "launches", launches);
    json_object_set_new(answer, "units", json_integer(call->capabilities.compute_units));
    json_object_set_new(answer, "bytes", json_integer(bytes_of_call(&call->schedule)));
    for (int index = 0; index < call->schedule.launch_count; index++) {
        vke_status status = trace_launch(tracer, call, index, launches);
        if (status != VKE_OK)
            return fail(status, "launch %d, of %s: %s", index,
                        call->schedule.launches[index].kernel->name, error_message());
    }
    return VKE_OK;
}

int main(void)
{
    struct tracer tracer = {0};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        struct call call = {0};
        json_t *request = json_loads(line, 0, NULL), *answer = json_object();
        if (trace_call(&tracer, request, &call, answer) != VKE_OK)
            json_object_set_new(answer, "error", json_string(error_message()));
        json_dumpf(answer, stdout, JSON_COMPACT);
        printf("\n");
        (void)fflush(stdout);
        json_decref(request);
        json_decref(answer);
        schedule_free(&call.schedule);
        arena_free(&call.arena);
    }
    free(line);
    arena_free(&tracer.arena);
    return EXIT_SUCCESS;
}
