#include "einsum/indices.h"

#include "einsum/dispatch.h"
#include "einsum/spec/checks.h"

#include <inttypes.h>

// Runs a compiled check, and reads its result, of `bytes`.
static vke_status run_check(vke_device *device, const struct program *check,
                            vke_tensor *const operands[], void *answer, int64_t bytes)
{
    vke_tensor *result = NULL;
    TRY(tensor_allocate(device, check->results->dtype, 0, NULL, &result));
    vke_status status = dispatch_whole(&(struct run){check, device->runtime}, operands, &result);
    if (status == VKE_OK)
        status = buffer_read(result->storage->buffer, 0, answer, bytes);
    vke_tensor_release(result);
    return status;
}

static vke_status ask(const struct recipe *recipe, const struct bound_spec *question,
                      vke_tensor *const operands[], int64_t *answer)
{
    struct program *program = NULL;
    TRY(program_plan_check(recipe->device, question, &recipe->options.kernels, &program));
    vke_status status =
        program_compile(recipe->device, program, NULL, &(const struct planned_launch *){0});
    if (status == VKE_OK)
        status = run_check(recipe->device, program, operands, answer, sizeof *answer);
    shared_release(&program->shared);
    return status;
}

static int64_t coordinate_of(const struct problem *problem, struct label_set labels, int64_t place,
                             int label)
{
    for (int index = labels.count - 1; labels.labels[index] != label; index--)
        place /= problem->extents[labels.labels[index]];
    return place % problem->extents[label];
}

// Appends where an operand is read for a place among a bracket's labels: its own position, if its
// axes are plain labels.
static void append_position(const struct problem *problem, const struct bracket *bracket,
                            const struct problem_tensor *index, const vke_tensor *tensor,
                            int64_t place, struct text *text)
{
    if (index->bracket_count > 0 || index->axis_count != tensor->rank) {
        text_format(text, "in element %" PRId64 " of what is read of it", place);
        return;
    }
    text_format(text, "at position [");
    for (int axis = 0; axis < index->axis_count; axis++)
        text_format(text, "%s%" PRId64, axis > 0 ? ", " : "",
                    coordinate_of(problem, bracket->labels, place, index->axes[axis].label) %
                        tensor->shape[axis]);
    text_format(text, "]");
}

static vke_status report_stray(struct arena *arena, const struct recipe *recipe,
                               vke_tensor *const operands[], const struct bound_spec *bound,
                               int number, struct text *text)
{
    const struct problem *problem = &bound->problem;
    const struct bracket *bracket = &problem->brackets[number];
    struct bound_spec question;
    int64_t place = 0, value = 0, rest = bracket->constant;
    TRY(first_stray_of(arena, bound, number, &question));
    TRY(ask(recipe, &question, operands, &place));
    for (int index = 0; index < bracket->index_count; index++) {
        int operand = bracket->indices[index].operand;
        TRY(index_value_at(arena, bound, number, operand, place, &question));
        TRY(ask(recipe, &question, operands, &value));
        text_format(text, "%soperand %d has the value %" PRId64 " ", index > 0 ? " and " : "",
                    operand, value);
        append_position(problem, bracket, &problem->operands[operand], operands[operand], place,
                        text);
    }
    for (int index = 0; index < bracket->factor_count; index++)
        rest += bracket->factors[index].stride *
                coordinate_of(problem, bracket->labels, place, bracket->factors[index].label);
    if (rest != 0)
        text_format(text, ", to which the bracket adds %" PRId64, rest);
    text_format(text, ", but axis %d of ", bracket->axis);
    if (bracket->operand < 0)
        text_format(text, "the result");
    else
        text_format(text, "operand %d", bracket->operand);
    TRY(text_status(text));
    return fail_at(VKE_ERROR_INDEX, bracket->span,
                   "an index is out of range: %s has the size %" PRId64, text->data,
                   problem->extents[bracket->label]);
}

// An index that is itself read at another's value mostly stands before that one, and is then wrong
// because of it.
vke_status check_indices(const struct recipe *recipe, const struct program *program,
                         vke_tensor *const operands[], struct destination destination)
{
    int32_t are_within = 1;
    int number = program->check_count;
    while (are_within && --number >= 0)
        if (program->checks[number])
            TRY(run_check(recipe->device, program->checks[number], operands, &are_within,
                          sizeof are_within));
    if (are_within)
        return VKE_OK;
    struct arena arena = {0};
    struct text text = {0};
    struct bound_spec bound;
    vke_status status = request_bind(&arena, recipe->request, operands, destination, &bound);
    if (status == VKE_OK)
        status = report_stray(&arena, recipe, operands, &bound, number, &text);
    text_free(&text);
    arena_free(&arena);
    return status;
}
