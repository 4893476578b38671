#include "einsum/program.h"

#include "einsum/shape.h"

#include <stdlib.h>

static void destroy_program(struct shared *object)
{
    struct program *program = (struct program *)object;
    for (int index = 0; program->pipelines && index < program->plan.shader_count; index++)
        pipeline_release(program->pipelines[index]);
    plan_free(&program->plan);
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

static vke_status build(vke_device *device, const struct bound_spec *bound,
                        const struct plan_options *options, struct program *program)
{
    struct plan *plan = &program->plan;
    TRY(shape_check(bound->result.rank, bound->result.shape));
    TRY(check_dtypes(device, &bound->problem));
    program->dtype = bound->result.dtype;
    program->rank = bound->result.rank;
    for (int axis = 0; axis < program->rank; axis++)
        program->shape[axis] = bound->result.shape[axis];

    TRY(plan_create(&bound->problem, device_capabilities(device->runtime), options, plan));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers
    TRY(ARENA_NEW(&plan->arena, program->pipelines, plan->shader_count));
    for (int index = 0; index < plan->shader_count; index++) {
        struct plan_shader *shader = &plan->shaders[index];
        TRY(pipeline_obtain(device->runtime, shader->source, shader->reads_texels,
                            &program->pipelines[index]));
        shader->source = NULL;
    }
    arena_free(&plan->source_arena);
    return VKE_OK;
}

vke_status program_create(vke_device *device, const struct bound_spec *bound,
                          const struct plan_options *options, struct program **created)
{
    struct program *program = calloc(1, sizeof *program);
    if (!program)
        return fail_host_memory();
    shared_initialise(&program->shared, destroy_program);
    vke_status status = build(device, bound, options, program);
    if (status == VKE_OK)
        *created = program;
    else
        shared_release(&program->shared);
    return status;
}
