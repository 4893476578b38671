#include "einsum/program.h"

#include "einsum/describe.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <stdlib.h>

// What a pipeline adds to the weight of each program that holds it. They have a bound of their own.
#define PIPELINE_WEIGHT (32 * KIB)

static void destroy_program(struct shared *object)
{
    struct program *program = (struct program *)object;
    for (int variant = 0; variant < program->strategy.plan_count; variant++)
        for (int index = 0;
             program->pipelines[variant] && index < program->strategy.plans[variant].shader_count;
             index++)
            pipeline_release(program->pipelines[variant][index]);
    strategy_free(&program->strategy);
    free(program);
}

// Tensors of a dtype that the device lacks exist in one case: the i64 that argmax gives. They can
// be copied, but not computed with.
static vke_status check_dtypes(const vke_device *device, const struct problem *problem)
{
    const struct node *root = formula_root(&problem->formula);
    if (problem_only_rearranges(problem))
        return VKE_OK;
    if (problem->operand_count > 0)
        TRY(device_check_dtype(device, problem->operands[0].dtype));
    bool gives_positions =
        root->kind == NODE_REDUCTION && reductions[root->reduction].form == FORM_RANKED;
    return gives_positions && problem->operand_count > 0
               ? VKE_OK
               : device_check_dtype(device, problem->result.dtype);
}

static vke_status copy_facts(const struct bound_spec *bound, struct program *program)
{
    struct arena *arena = &program->strategy.arena;
    int *names = NULL;
    TRY(ARENA_NEW(arena, program->shape, bound->result.rank));
    TRY(ARENA_NEW(arena, names, bound->names.count));
    program->dtype = bound->result.dtype;
    program->rank = bound->result.rank;
    for (int axis = 0; axis < program->rank; axis++)
        program->shape[axis] = bound->result.shape[axis];
    for (int label = 0; label < bound->names.count; label++)
        names[label] = bound->names.labels[label];
    program->names = (struct label_set){names, bound->names.count};
    program->label_count = bound->problem.label_count;
    return VKE_OK;
}

vke_status program_plan(vke_device *device, const struct bound_spec *bound,
                        const struct plan_options *options, struct program **created)
{
    TRY(device_check_process(device->runtime));
    if (!options->describes_refused_work)
        TRY(shape_check(bound->result.rank, bound->result.shape));
    TRY(check_dtypes(device, &bound->problem));
    struct program *program = calloc(1, sizeof *program);
    if (!program)
        return fail_host_memory();
    shared_initialise(&program->shared, destroy_program);
    vke_status status = strategy_create(&bound->problem, device_capabilities(device->runtime),
                                        options, &program->strategy);
    if (status == VKE_OK)
        status = copy_facts(bound, program);
    if (status == VKE_OK)
        *created = program;
    else
        shared_release(&program->shared);
    return status;
}

// Cached programs keep their pipelines alive, so the bound on those must drop programs too.
static vke_status obtain_pipeline(vke_device *device, const char *source, bool reads_texels,
                                  struct pipeline **pipeline)
{
    TRY(pipeline_obtain(device->runtime, source, reads_texels, pipeline));
    struct shared *oldest = NULL;
    while (!pipelines_trim(device->runtime) && (oldest = cache_take_oldest(&device->programs)))
        shared_release(oldest);
    return VKE_OK;
}

vke_status program_compile(vke_device *device, struct program *program)
{
    for (int variant = 0; variant < program->strategy.plan_count; variant++) {
        struct plan *plan = &program->strategy.plans[variant];
        if (!program->pipelines[variant])
            // NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers
            TRY(ARENA_NEW(&plan->arena, program->pipelines[variant], plan->shader_count));
        for (int index = 0; index < plan->shader_count; index++)
            if (!program->pipelines[variant][index])
                TRY(obtain_pipeline(device, plan->shaders[index].source,
                                    plan->shaders[index].reads_texels,
                                    &program->pipelines[variant][index]));
    }
    return VKE_OK;
}

void program_drop_sources(struct program *program)
{
    for (int variant = 0; variant < program->strategy.plan_count; variant++) {
        struct plan *plan = &program->strategy.plans[variant];
        for (int index = 0; index < plan->shader_count; index++)
            plan->shaders[index].source = NULL;
        arena_free(&plan->source_arena);
    }
}

vke_status program_create(vke_device *device, const struct bound_spec *bound,
                          const struct plan_options *options, struct program **created)
{
    struct program *program = NULL;
    TRY(program_plan(device, bound, options, &program));
    log_program(device, program);
    vke_status status = program_compile(device, program);
    program_drop_sources(program);
    if (status == VKE_OK)
        *created = program;
    else
        shared_release(&program->shared);
    return status;
}

size_t program_weight(const struct program *program)
{
    size_t weight = sizeof *program + program->strategy.arena.bytes;
    for (int variant = 0; variant < program->strategy.plan_count; variant++) {
        const struct plan *plan = &program->strategy.plans[variant];
        weight += plan->arena.bytes + (size_t)(plan->shader_count * PIPELINE_WEIGHT);
    }
    return weight;
}
