#include "einsum/program.h"

#include "einsum/shape.h"
#include "einsum/spec/checks.h"
#include "runtime/numbers.h"

#include <stdlib.h>

// What a pipeline adds to the weight of each program that holds it. They have a bound of their own.
#define PIPELINE_WEIGHT (32 * KIB)

static void destroy_program(struct shared *object)
{
    struct program *program = (struct program *)object;
    for (int variant = 0; variant < program->plan.schedule_count; variant++)
        for (int index = 0;
             program->pipelines[variant] && index < program->plan.schedules[variant].shader_count;
             index++)
            pipeline_release(program->pipelines[variant][index]);
    for (int index = 0; index < program->check_count; index++)
        shared_release((struct shared *)program->checks[index]);
    plan_free(&program->plan);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

static vke_status check_widening(const vke_device *device, struct widening widening,
                                 vke_dtype dtype, const char *what, const char *instead)
{
    const vke_device_info *info = device_info(device->runtime);
    if (!widening.is_needed || info->dtypes >> dtype & 1)
        return VKE_OK;
    return fail_at(VKE_ERROR_UNSUPPORTED, widening.cause,
                   "%s are promoted, but device %s (%s) cannot compute with %s: cast an operand to "
                   "%s first, or use another device",
                   what, info->selector, info->name, dtype_facts[dtype].name, instead);
}

// Tensors of a dtype that the device lacks exist in one case: the i64 that argmax gives. They can
// be copied and serve as indices, but not be computed with.
static vke_status check_dtypes(const vke_device *device, const struct bound_spec *bound)
{
    const struct problem *problem = &bound->problem;
    if (problem_only_rearranges(problem))
        return VKE_OK;
    for (int operand = 0; operand < problem->operand_count; operand++)
        if (!problem->operands[operand].is_index)
            TRY(device_check_dtype(device, problem->operands[operand].dtype));
    TRY(check_widening(device, bound->widenings.for_fractions, VKE_F64,
                       "integers that need fractions", "f32"));
    TRY(check_widening(device, bound->widenings.of_bytes, VKE_I64, "bytes in arithmetic", "i32"));
    for (int result = 0; result < problem->result_count; result++) {
        const struct node *node = problem_result_node(problem, result);
        bool gives_positions =
            node->kind == NODE_REDUCTION && reduction_gives_positions(&reductions[node->reduction]);
        if (!gives_positions || problem->operand_count == 0)
            TRY(device_check_dtype(device, problem->results[result].dtype));
    }
    return VKE_OK;
}

static vke_status copy_names(struct arena *arena, const struct bound_spec *bound,
                             struct label_names *names)
{
    const struct vocabulary *vocabulary = &bound->vocabulary;
    names->characters.count = bound->has_integer_labels ? 0 : bound->names.count;
    if (!vocabulary->text)
        return ARENA_COPY(arena, names->characters.labels, bound->names.labels,
                          names->characters.count);
    const char **words = NULL;
    TRY(ARENA_NEW(arena, words, bound->names.count));
    for (int label = 0; label < bound->names.count; label++) {
        struct word word = vocabulary->words[bound->names.labels[label]];
        if (!vocabulary_is_number(vocabulary, bound->names.labels[label]))
            TRY(ARENA_COPY(arena, words[label], vocabulary->text + word.start, word.length));
    }
    *names = (struct label_names){.words = words, .word_count = bound->names.count};
    return VKE_OK;
}

static vke_status copy_facts(const struct bound_spec *bound, struct program *program)
{
    struct arena *arena = &program->plan.arena;
    TRY(ARENA_NEW(arena, program->results, bound->problem.result_count));
    TRY(ARENA_NEW(arena, program->leaves_zeros, bound->problem.result_count));
    for (; program->result_count < bound->problem.result_count; program->result_count++) {
        const struct layout *layout = &bound->results[program->result_count];
        vke_plan_result *result = &program->results[program->result_count];
        *result = (vke_plan_result){layout->dtype, layout->rank};
        TRY(ARENA_COPY(arena, result->shape, layout->shape, layout->rank));
        program->leaves_zeros[program->result_count] =
            bound->problem.gradient_of &&
            problem_result_size(&bound->problem, program->result_count) <
                (double)shape_size(layout->rank, layout->shape);
    }
    return copy_names(arena, bound, &program->names);
}

static vke_status make_program(vke_device *device, const struct bound_spec *bound,
                               const struct plan_options *options, struct program **created)
{
    struct program *program = calloc(1, sizeof *program);
    if (!program)
        return fail_host_memory();
    shared_initialise(&program->shared, destroy_program);
    pthread_mutex_init(&program->lock, NULL);
    vke_status status =
        plan_create(&bound->problem, device_capabilities(device->runtime), options, &program->plan);
    if (status == VKE_OK)
        status = copy_facts(bound, program);
    if (status == VKE_OK)
        *created = program;
    else
        shared_release(&program->shared);
    return status;
}

vke_status program_plan_check(vke_device *device, const struct bound_spec *check,
                              const struct kernel_options *options, struct program **created)
{
    return make_program(device, check,
                        &(struct plan_options){{.slicing_is_final = true}, .kernels = *options},
                        created);
}

static vke_status plan_checks(vke_device *device, const struct bound_spec *bound,
                              const struct kernel_options *options, struct arena *arena,
                              struct program *program)
{
    const struct problem *problem = &bound->problem;
    TRY(ARENA_NEW(&program->plan.arena, program->checks, problem->bracket_count));
    for (; program->check_count < problem->bracket_count; program->check_count++) {
        struct bound_spec check;
        if (!bracket_is_checked(problem, &problem->brackets[program->check_count]))
            continue;
        TRY(check_of_bracket(arena, bound, program->check_count, &check));
        TRY(program_plan_check(device, &check, options, &program->checks[program->check_count]));
    }
    return VKE_OK;
}

vke_status program_plan(vke_device *device, const struct bound_spec *bound,
                        const struct plan_options *options, struct program **created)
{
    TRY(device_check_process(device->runtime));
    for (int result = 0;
         !options->limits.describes_refused_work && result < bound->problem.result_count; result++)
        TRY(shape_check(bound->results[result].rank, bound->results[result].shape));
    TRY(check_dtypes(device, bound));
    struct program *program = NULL;
    struct arena arena = {0};
    TRY(make_program(device, bound, options, &program));
    vke_status status = program->plan.refusal
                            ? VKE_OK
                            : plan_checks(device, bound, &options->kernels, &arena, program);
    arena_free(&arena);
    if (status == VKE_OK)
        *created = program;
    else
        shared_release(&program->shared);
    return status;
}

size_t program_weight(const struct program *program)
{
    size_t weight = sizeof *program + program->plan.arena.bytes;
    for (int variant = 0; variant < program->plan.schedule_count; variant++) {
        const struct schedule *schedule = &program->plan.schedules[variant];
        weight += schedule->arena.bytes + (size_t)(schedule->shader_count * PIPELINE_WEIGHT);
    }
    return weight;
}
