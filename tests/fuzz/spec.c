// The input is a spec, then '$' and bytes that choose a device and operands. It is parsed, bound
// and planned, and the plan must keep within its tensors and the device's limits.
#include "einsum/shape.h"
#include "planner/plan.h"
#include "runtime/dtype.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"
#include "tests/fuzz/inventions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Enough to split a step in every way. More work only adds launches, which are slow to plan under
// the sanitizers.
#define WORK_LIMIT 1e12
// So does a memory limit that leaves a long fold no room for partial results.
#define ELEMENTS_PER_BYTE_OF_LIMIT 4096

struct trial {
    struct arena arena;
    struct choices choices;
    const char *text;
    int count;
    struct capabilities capabilities;
    struct layout *operands;
    struct bound_spec bound;
    bool is_possible; // tensors like these can exist on the device
    bool is_sliced;   // the plans then bind pieces and copies of the tensors
};

static int count_operands(const char *text)
{
    int count = 1;
    const char *arrow = strstr(text, "->");
    for (size_t index = arrow ? (size_t)(arrow - text) : strcspn(text, ";}"); index > 0; index--)
        count += text[index - 1] == ',';
    return text[*text == '{'] == '-' ? 0 : count;
}

static vke_dtype choose_dtype(struct trial *trial)
{
    vke_dtype dtype = (vke_dtype)((VKE_F32 + choose(&trial->choices, DTYPE_COUNT)) % DTYPE_COUNT);
    return capabilities_have_dtype(&trial->capabilities, dtype) ? dtype : VKE_F32;
}

// Binding uses up a spec, so each time it is parsed anew.
static vke_status bind(struct trial *trial, const struct layout *target, vke_dtype dtype)
{
    struct spec spec;
    TRY(spec_parse(&trial->arena, trial->text, trial->count, &spec));
    return spec_bind(&trial->arena, &spec, &(struct request){trial->operands, target, dtype},
                     &trial->bound);
}

static vke_status bind_to_targets(struct trial *trial, vke_dtype dtype)
{
    struct layout *targets = trial->bound.results;
    int count = trial->bound.problem.result_count;
    for (struct layout *target = targets; target < targets + count; target++) {
        target->dtype = choose(&trial->choices, 2) ? choose_dtype(trial) : target->dtype;
        trial->is_possible &= invent_strides(&trial->choices, &trial->arena, false,
                                             trial->capabilities.max_allocation_bytes, target);
    }
    for (int index = 0;
         count == 1 && index < trial->count && targets->dtype == trial->operands[index].dtype;
         index++)
        trial->operands[index].overlap = (enum overlap)choose(&trial->choices, OVERLAP_ANY + 1);
    return trial->is_possible ? bind(trial, targets, dtype) : VKE_OK;
}

static vke_status bind_to_inventions(struct trial *trial)
{
    struct spec spec;
    struct extents extents;
    int64_t max_bytes = trial->capabilities.max_allocation_bytes;
    vke_dtype dtype = choose_dtype(trial);
    int form = choose(&trial->choices, 6);
    bool has_target = form % 3 == 2, is_mixed = form >= 3;
    TRY(spec_parse(&trial->arena, trial->text, trial->count, &spec));
    TRY(ARENA_NEW(&trial->arena, trial->operands, trial->count));
    invent_extents(&trial->choices, &extents);
    for (int index = 0; index < trial->count; index++) {
        struct layout *operand = &trial->operands[index];
        const char name[] = {'@', (char)('a' + index % 26), '\0'};
        operand->dtype = is_mixed ? choose_dtype(trial) : dtype;
        if (strstr(trial->text, name) && dtype_facts[operand->dtype].kind != KIND_INTEGER)
            operand->dtype = VKE_I64;
        invent_shape(&trial->choices, &trial->arena, &extents, &spec.inputs[index], operand);
        if (!invent_strides(&trial->choices, &trial->arena, true, max_bytes, operand) ||
            (double)shape_size(operand->rank, operand->shape) > WORK_LIMIT)
            return VKE_OK;
    }
    TRY(bind(trial, NULL, dtype));

    trial->is_possible = true;
    for (int index = 0; index < trial->bound.problem.result_count; index++) {
        const struct layout *result = &trial->bound.results[index];
        TRY(shape_check(result->rank, result->shape));
        trial->is_possible &=
            shape_size(result->rank, result->shape) * dtype_facts[result->dtype].bytes <= max_bytes;
    }
    return trial->is_possible && has_target ? bind_to_targets(trial, dtype) : VKE_OK;
}

static void check_within_tensor(const struct planned_binding *binding, const struct layout *layout)
{
    int64_t low = layout->misalignment, high = low, bytes = dtype_facts[layout->dtype].bytes;
    FUZZ_CHECK(shape_size(layout->rank, layout->shape) > 0);
    for (int axis = 0; axis < layout->rank; axis++)
        *(layout->strides[axis] < 0 ? &low : &high) +=
            layout->strides[axis] * (layout->shape[axis] - 1);
    FUZZ_CHECK(binding->range.offset > low * bytes - BINDING_ALIGNMENT);
    FUZZ_CHECK(binding->range.offset + binding->range.bytes <= (high + 1) * bytes);
}

static void check_binding(const struct trial *trial, const struct schedule *schedule,
                          const struct planned_binding *binding)
{
    if (binding->storage <= STORAGE_POSITIONS)
        return;
    int operand = binding->storage - STORAGE_OPERANDS,
        block = operand - schedule->steps.operand_count;
    int result = operand < 0 ? 0 : operand - trial->count + 1;
    FUZZ_CHECK(binding->storage >= 0 && block < schedule->scratch_count);
    FUZZ_CHECK(binding->range.offset % BINDING_ALIGNMENT == 0 && binding->range.bytes > 0);
    // A table may be larger, as it is then reached with offsets of 64 bits.
    FUZZ_CHECK(binding->range.bytes <= trial->capabilities.max_span_bytes + BINDING_ALIGNMENT ||
               (operand >= 0 && operand < trial->count &&
                trial->bound.problem.operands[operand].bracket_count > 0));
    if (block >= 0)
        FUZZ_CHECK(binding->range.offset >= 0 &&
                   binding->range.offset + binding->range.bytes <= schedule->scratch_bytes[block]);
    else if (!trial->is_sliced)
        check_within_tensor(binding, operand >= 0 && operand < trial->count
                                         ? &trial->operands[operand]
                                         : &trial->bound.results[result]);
}

// Where the binding lies when the repeats around a launch have moved it furthest in one direction.
static struct planned_binding furthest(const struct schedule *schedule, int index, int tensor,
                                       int direction)
{
    const struct planned_launch *launch = &schedule->launches[index];
    struct planned_binding binding = launch->bindings[tensor];
    int64_t shift = 0;
    for (int first = 0; binding.track > 0 && first <= index; first++)
        for (const struct planned_repeat *repeat = schedule->launches[first].repeat;
             repeat && repeat->end > index; repeat = repeat->inner)
            for (const struct planned_move *move = repeat->moves;
                 move < repeat->moves + repeat->move_count; move++)
                if (move->track == binding.track && move->shift * direction > 0)
                    shift += move->shift * (repeat->count - 1);
    uint64_t block[DISPATCH_MAX_PARAMETER_BYTES / sizeof(uint64_t)] = {0};
    parameters_move(block, tensor, binding.storage > STORAGE_POSITIONS, shift, &binding.range);
    return binding;
}

static void check_plan(const struct trial *trial, const struct schedule *schedule)
{
    const struct problem *problem = &trial->bound.problem;
    for (int result = 0; result < problem->result_count; result++) {
        bool is_written = false;
        for (int index = 0; index < schedule->launch_count; index++)
            is_written |= schedule->launches[index].bindings[0].storage ==
                          result_storage(trial->count, result);
        FUZZ_CHECK(is_written == (problem_result_size(problem, result) > 0));
    }
    FUZZ_CHECK(isfinite(schedule->cost) && schedule->cost >= 0);
    for (int block = 0; block < schedule->scratch_count; block++)
        FUZZ_CHECK(schedule->scratch_bytes[block] <= trial->capabilities.max_allocation_bytes);
    for (int index = 0; index < schedule->launch_count; index++) {
        const struct planned_launch *launch = &schedule->launches[index];
        FUZZ_CHECK(launch->workgroups > 0 && launch->workgroups <= UINT32_MAX);
        FUZZ_CHECK(launch->workgroups_at_once > 0 &&
                   launch->workgroups_at_once <= trial->capabilities.max_workgroups);
        FUZZ_CHECK(launch->parameter_bytes <= DISPATCH_MAX_PARAMETER_BYTES);
        FUZZ_CHECK(launch->binding_count <= DISPATCH_MAX_BINDINGS);
        FUZZ_CHECK(launch->bindings[0].storage == STORAGE_RESULT ||
                   launch->bindings[0].storage >= STORAGE_OPERANDS + trial->count);
        for (int place = 0; place < 2 * launch->binding_count; place++) {
            struct planned_binding moved = furthest(schedule, index, place / 2, place % 2 ? 1 : -1);
            check_binding(trial, schedule, &moved);
        }
    }
}

static vke_status run_trial(struct trial *trial)
{
    invent_capabilities(&trial->choices, &trial->capabilities);
    TRY(bind_to_inventions(trial));
    if (!trial->is_possible)
        return VKE_OK;
    struct plan_options options = {.limits.work = WORK_LIMIT};
    int limits = choose(&trial->choices, 4);
    options.limits.memory = limits == 1 ? ldexp(1, 8 + choose(&trial->choices, 24)) : 0;
    options.limits.min_slices = limits == 2 ? choose(&trial->choices, 256) : 0;
    for (int index = 0; limits == 1 && index < trial->count; index++) {
        const struct layout *operand = &trial->operands[index];
        double size = (double)shape_size(operand->rank, operand->shape);
        options.limits.memory = fmax(options.limits.memory, size / ELEMENTS_PER_BYTE_OF_LIMIT);
    }
    struct plan plan;
    vke_status status = plan_create(&trial->bound.problem, &trial->capabilities, &options, &plan);
    trial->is_sliced = plan.slicing.count > 0;
    for (int variant = 0; status == VKE_OK && variant < plan.schedule_count; variant++)
        check_plan(trial, &plan.schedules[variant]);
    if (status == VKE_OK && options.limits.memory > 0)
        FUZZ_CHECK(plan.peak_bytes <= options.limits.memory);
    plan_free(&plan);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *mark = memchr(data, '$', size), *end = data + size;
    char *text = strndup((const char *)data, mark ? (size_t)(mark - data) : size);
    FUZZ_CHECK(text);
    struct trial trial = {
        .choices = {mark ? mark + 1 : end, end}, .text = text, .count = count_operands(text)};
    vke_status status = run_trial(&trial);
    struct span span;
    if (status != VKE_OK && error_span(&span))
        FUZZ_CHECK(span.start <= span.end && span.end <= strlen(text));
    fuzz_check_status(status);
    arena_free(&trial.arena);
    free(text);
    return 0;
}
