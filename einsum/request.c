#include "einsum/request.h"

#include "einsum/checks.h"
#include "einsum/shape.h"
#include "einsum/spec/bind_gradients.h"
#include "einsum/spec/bind_stripped.h"
#include "runtime/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// One byte more than the limit is kept, for the parser to refuse.
static vke_status copy_text(struct arena *arena, const char *text, const char **copy)
{
    return text ? ARENA_COPY(arena, *copy, text, strnlen(text, SPEC_MAX_BYTES + 1)) : VKE_OK;
}

// `operand` is -1 for the output.
static vke_status check_list(const void *list, int count, int operand, const char *what)
{
    const char *owner = operand < 0 ? "the output" : "an operand";
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "the rank of %s, %d, is negative", owner, count);
    if (count > TERM_MAX_SUBSCRIPTS)
        return fail(VKE_ERROR_LIMIT, "the rank of %s, %d, is beyond the limit of %d", owner, count,
                    TERM_MAX_SUBSCRIPTS);
    if (count > 0 && !list)
        return operand < 0 ? fail(VKE_ERROR_ARGUMENT, "`output_labels` is null")
                           : fail(VKE_ERROR_ARGUMENT, "`%s` is null for operand %d", what, operand);
    return VKE_OK;
}

static vke_status copy_labels(struct arena *arena, const int *labels, int count, int operand,
                              const int **copy)
{
    TRY(check_list(labels, count, operand, "labels"));
    for (int axis = 0; axis < count; axis++)
        if (labels[axis] < 0)
            return fail(VKE_ERROR_ARGUMENT, "labels must be 0 or more, but one is %d",
                        labels[axis]);
    return ARENA_COPY(arena, *copy, labels, count);
}

static vke_status copy_shape(struct arena *arena, const int64_t *shape, int rank, int operand,
                             const int64_t **copy)
{
    TRY(check_list(shape, rank, operand, "shapes"));
    for (int axis = 0; axis < rank; axis++)
        if (shape[axis] < 0)
            return fail(VKE_ERROR_SHAPE, "axis %d of operand %d is negative: %" PRId64, axis,
                        operand, shape[axis]);
    return ARENA_COPY(arena, *copy, shape, rank);
}

static vke_status check_form(const vke_plan_params *given)
{
    bool has_labels = given->labels || given->output_labels || given->formula;
    if ((given->spec != NULL) == has_labels)
        return fail(VKE_ERROR_ARGUMENT, "a plan takes either `spec`, or `labels` with "
                                        "`output_labels` and `formula`");
    if (given->strips_exponent && given->gives_gradients)
        return fail(VKE_ERROR_ARGUMENT, "a plan either strips its exponent or gives gradients");
    TRY(check_operand_count(given->operand_count));
    if (given->operand_count == 0)
        return VKE_OK;
    if (given->operands ? given->ranks || given->shapes : !given->ranks || !given->shapes)
        return fail(VKE_ERROR_ARGUMENT, "a plan takes either `operands`, or `ranks` and `shapes`");
    if (given->operands && given->dtypes)
        return fail(VKE_ERROR_ARGUMENT, "`dtypes` goes with `shapes`: tensors have their own");
    if (has_labels && !given->labels)
        return fail(VKE_ERROR_ARGUMENT, "`labels` is null");
    return VKE_OK;
}

// A request without operands has a dtype all the same.
static vke_status copy_dtypes(struct arena *arena, const vke_plan_params *given,
                              vke_plan_params *copy)
{
    int count = given->operand_count;
    vke_dtype *dtypes = NULL;
    TRY(ARENA_NEW(arena, dtypes, count + 1));
    dtypes[0] = given->dtype;
    for (int operand = 0; operand < count; operand++)
        dtypes[operand] = given->operands ? given->operands[operand]->dtype
                          : given->dtypes ? given->dtypes[operand]
                                          : given->dtype;
    for (int operand = 0; operand == 0 || operand < count; operand++)
        if (!dtype_is_valid(dtypes[operand]))
            return fail(VKE_ERROR_DTYPE, "%d is not a dtype", (int)dtypes[operand]);
    copy->dtype = dtypes[0];
    copy->dtypes = dtypes;
    return VKE_OK;
}

// The copy always lists them.
static vke_status copy_wanted_gradients(struct arena *arena, const vke_plan_params *given,
                                        vke_plan_params *copy)
{
    const bool *asked = given->wanted_gradients;
    if (!given->gives_gradients)
        return asked ? fail(VKE_ERROR_ARGUMENT, "`wanted_gradients` goes with `gives_gradients`")
                     : VKE_OK;
    bool *wanted = NULL;
    TRY(ARENA_NEW(arena, wanted, given->operand_count));
    copy->wanted_gradients = wanted;
    for (int operand = 0; operand < given->operand_count; operand++) {
        const struct dtype_facts *facts = &dtype_facts[copy->dtypes[operand]];
        if (asked && asked[operand] && facts->kind == KIND_INTEGER)
            return fail(VKE_ERROR_DTYPE,
                        "operand %d is %s, and integers have no gradient: cast it first", operand,
                        facts->name);
        wanted[operand] = asked ? asked[operand] : facts->kind != KIND_INTEGER;
        copy->gives_gradients |= wanted[operand];
    }
    if (copy->gives_gradients)
        return VKE_OK;
    return asked || given->operand_count == 0
               ? fail(VKE_ERROR_ARGUMENT, "there is no operand to give the gradient of")
               : fail(VKE_ERROR_DTYPE,
                      "all operands are integers, which have no gradient: cast one first");
}

// NOLINTBEGIN(bugprone-sizeof-expression): arrays of pointers
vke_status request_copy(struct arena *arena, const vke_plan_params *given, vke_plan_params *copy)
{
    TRY(check_form(given));
    int count = given->operand_count, *ranks = NULL;
    const int **labels = NULL;
    const int64_t **shapes = NULL;
    vke_tensor *const *tensors = count > 0 ? given->operands : NULL;
    vke_device *device = NULL;
    if (tensors)
        TRY(check_tensors(count, tensors, NULL, &device));
    TRY(ARENA_NEW(arena, ranks, count));
    TRY(ARENA_NEW(arena, shapes, count));
    TRY(ARENA_NEW(arena, labels, count));
    *copy = (vke_plan_params){.labels = labels,
                              .output_rank = given->output_rank,
                              .operand_count = count,
                              .ranks = ranks,
                              .shapes = shapes,
                              .strips_exponent = given->strips_exponent};
    TRY(copy_dtypes(arena, given, copy));
    TRY(copy_wanted_gradients(arena, given, copy));
    for (int operand = 0; operand < count; operand++) {
        ranks[operand] = tensors ? tensors[operand]->rank : given->ranks[operand];
        TRY(copy_shape(arena, tensors ? tensors[operand]->shape : given->shapes[operand],
                       ranks[operand], operand, &shapes[operand]));
        if (!given->spec)
            TRY(copy_labels(arena, given->labels[operand], ranks[operand], operand,
                            &labels[operand]));
    }
    if (!given->spec)
        TRY(copy_labels(arena, given->output_labels, given->output_rank, -1, &copy->output_labels));
    TRY(copy_text(arena, given->formula, &copy->formula));
    return copy_text(arena, given->spec, &copy->spec);
}
// NOLINTEND(bugprone-sizeof-expression)

static vke_status make_term(struct arena *arena, const int *labels, int count, struct term *term)
{
    TRY(ARENA_NEW(arena, term->subscripts, count));
    for (; term->count < count; term->count++)
        term->subscripts[term->count].name = labels[term->count];
    return VKE_OK;
}

static vke_status parse_request(struct arena *arena, const vke_plan_params *request,
                                struct spec *spec)
{
    int count = request->operand_count;
    if (request->spec)
        return spec_parse(arena, request->spec, count, spec);
    *spec = (struct spec){
        .input_count = count, .output_count = 1, .has_output = true, .has_integer_labels = true};
    TRY(ARENA_NEW(arena, spec->inputs, count));
    for (int operand = 0; operand < count; operand++)
        TRY(make_term(arena, request->labels[operand], request->ranks[operand],
                      &spec->inputs[operand]));
    TRY(ARENA_NEW(arena, spec->outputs, 1));
    TRY(make_term(arena, request->output_labels, request->output_rank, spec->outputs));
    if (request->formula)
        TRY(scanner_check_text(request->formula));
    return formula_parse(arena, (struct scanner){request->formula}, spec);
}

static vke_status layout_of(struct arena *arena, const vke_plan_params *request,
                            vke_tensor *const operands[], int operand,
                            struct destination destination, struct layout *layout)
{
    if (operands) {
        *layout =
            tensor_layout(operands[operand], destination.targets ? destination.targets[0] : NULL);
        return VKE_OK;
    }
    int64_t *strides = NULL;
    TRY(ARENA_NEW(arena, strides, request->ranks[operand]));
    shape_row_major_strides(request->ranks[operand], request->shapes[operand], strides);
    *layout = (struct layout){request->dtypes[operand], request->ranks[operand],
                              request->shapes[operand], strides};
    return VKE_OK;
}

static vke_status check_result_count(const struct spec *spec, int count)
{
    if (count == 0 || count == spec->output_count)
        return VKE_OK;
    return fail_at(VKE_ERROR_SPEC, spec->outputs_span,
                   "the spec has %d output%s, but this call gives %d result%s%s",
                   spec->output_count, spec->output_count == 1 ? "" : "s", count,
                   count == 1 ? "" : "s",
                   count == 1 ? ": leave out the commas, or use vke_einsum_many()" : "");
}

static vke_status bind_with_gradients(struct arena *arena, const vke_plan_params *request,
                                      struct spec *spec, struct gradient_request gradients,
                                      struct bound_spec *bound)
{
    if (spec->output_count > 1)
        return fail_at(VKE_ERROR_SPEC, spec->outputs_span,
                       "a gradient is of one output, but the spec has %d", spec->output_count);
    struct spec twin;
    TRY(spec_bind(arena, spec, &(struct request){gradients.operands}, bound));
    TRY(parse_request(arena, request, &twin));
    return spec_bind_gradients(arena, &twin, gradients, bound);
}

static vke_status bind_as_given(struct arena *arena, const vke_plan_params *request,
                                vke_tensor *const operands[], struct destination destination,
                                struct bound_spec *bound)
{
    struct spec spec;
    struct layout *layouts = NULL, *targets = NULL;
    TRY(parse_request(arena, request, &spec));
    TRY(ARENA_NEW(arena, layouts, request->operand_count));
    for (int operand = 0; operand < request->operand_count; operand++)
        TRY(layout_of(arena, request, operands, operand, destination, &layouts[operand]));
    if (request->gives_gradients)
        return bind_with_gradients(arena, request, &spec,
                                   (struct gradient_request){layouts, request->wanted_gradients,
                                                             destination.cotangent,
                                                             destination.count == 0},
                                   bound);
    TRY(check_result_count(&spec, request->strips_exponent ? 0 : destination.count));
    if (destination.targets)
        TRY(ARENA_NEW(arena, targets, destination.count));
    for (int result = 0; targets && result < destination.count; result++)
        targets[result] = tensor_layout(destination.targets[result], NULL);
    // Without operands, a plan has a dtype of its own, and a lone spec takes the target's.
    return (request->strips_exponent ? spec_bind_stripped : spec_bind)(
        arena, &spec, &(struct request){layouts, targets, request->dtype, !request->shapes}, bound);
}

// Whether the spec would be right with its subscripts in braces. This may replace the last error.
static bool fits_as_words(struct arena *arena, vke_plan_params request,
                          vke_tensor *const operands[], struct destination destination)
{
    struct text braced = {0};
    struct bound_spec bound;
    int length = (int)strcspn(request.spec, ";");
    text_format(&braced, "{%.*s}%s", length, request.spec, request.spec + length);
    request.spec = braced.data;
    bool fits =
        !braced.failed && bind_as_given(arena, &request, operands, destination, &bound) == VKE_OK;
    text_free(&braced);
    return fits;
}

vke_status request_bind(struct arena *arena, const vke_plan_params *request,
                        vke_tensor *const operands[], struct destination destination,
                        struct bound_spec *bound)
{
    vke_status status = bind_as_given(arena, request, operands, destination, bound);
    if ((status != VKE_ERROR_SPEC && status != VKE_ERROR_SHAPE) || !request->spec ||
        strchr(request->spec, '{'))
        return status;
    char cause[MESSAGE_BYTES];
    struct span span;
    bool is_located = error_span(&span);
    (void)snprintf(cause, sizeof cause, "%s", error_message());
    char *position = strstr(cause, " (at position ");
    if (position)
        *position = '\0';
    error_set("%s%s", cause,
              fits_as_words(arena, *request, operands, destination)
                  ? ". Each letter is a label here; for words as labels, which would fit, put the "
                    "subscripts in braces: {... -> ...}"
                  : "");
    if (is_located)
        error_locate(span);
    return status;
}

static void append_layout(struct text *key, struct layout layout)
{
    int facts[] = {(int)layout.dtype, layout.rank, layout.misalignment, (int)layout.overlap};
    text_append(key, facts, sizeof facts);
    text_append(key, layout.shape, (size_t)layout.rank * sizeof(int64_t));
    text_append(key, layout.strides, (size_t)layout.rank * sizeof(int64_t));
}

vke_status request_digest(const vke_plan_params *request, vke_tensor *const operands[],
                          struct destination destination, struct digest *digest)
{
    struct text key = {0};
    struct arena arena = {0};
    const char *spec = request->spec ? request->spec : "";
    *digest = digest_of(spec, strnlen(spec, SPEC_MAX_BYTES + 1));
    text_append(&key, digest, sizeof *digest);
    text_append(&key, &request->operand_count, sizeof request->operand_count);
    for (int operand = 0; !key.failed && operand < request->operand_count; operand++) {
        struct layout layout = {0};
        key.failed = layout_of(&arena, request, operands, operand, destination, &layout) != VKE_OK;
        append_layout(&key, layout);
    }
    text_append(&key, &request->strips_exponent, sizeof request->strips_exponent);
    text_append(&key, &destination.count, sizeof destination.count);
    for (int result = 0; destination.targets && result < destination.count; result++)
        append_layout(&key, tensor_layout(destination.targets[result], NULL));
    if (request->gives_gradients)
        text_append(&key, request->wanted_gradients, (size_t)request->operand_count);
    if (destination.cotangent)
        append_layout(&key, *destination.cotangent);
    *digest = digest_of(key.data, key.length);
    vke_status status = text_status(&key);
    text_free(&key);
    arena_free(&arena);
    return status;
}
