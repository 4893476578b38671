// vke_einsum() and vke_einsum_into(): find or make the program for a call, and run it.
#include "einsum/einsum.h"

#include "runtime/numbers.h"
#include "runtime/text.h"

#include <string.h>

// A cached program keeps its pipelines alive, whose size only the driver knows.
#define PIPELINE_WEIGHT (32 * KIB)

vke_status check_tensors(int count, vke_tensor *const operands[], const vke_tensor *target,
                         vke_device **device)
{
    if (count > SPEC_MAX_OPERANDS)
        return fail(VKE_ERROR_LIMIT, "%d operands are beyond the limit of %d", count,
                    SPEC_MAX_OPERANDS);
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "the count of operands, %d, is negative", count);
    if (count > 0 && !operands)
        return fail(VKE_ERROR_ARGUMENT, "the array of operands is null");
    if (count == 0 && !target)
        return fail(VKE_ERROR_ARGUMENT, "a spec without operands has no device or dtype: run it "
                                        "into a tensor, or as a plan");
    *device = vke_tensor_device(count > 0 ? operands[0] : target);
    for (int index = 0; index < count; index++) {
        if (!operands[index])
            return fail(VKE_ERROR_ARGUMENT, "operand %d is null", index);
        if (operands[index]->storage->device != *device)
            return fail(VKE_ERROR_ARGUMENT, "operand %d is on another device than operand 0",
                        index);
    }
    if (!target)
        return VKE_OK;
    if (target->storage->device != *device)
        return fail(VKE_ERROR_ARGUMENT,
                    "the tensor to write into is on another device than the operands");
    if (target->storage->is_read_only)
        return fail(VKE_ERROR_ARGUMENT, "the tensor to write into is read-only");
    if (tensor_may_overlap_itself(target))
        return fail(VKE_ERROR_ARGUMENT,
                    "the tensor to write into overlaps itself: its strides are 0 or interleave");
    return VKE_OK;
}

vke_status bind_tensors(struct arena *arena, const char *text, int count,
                        vke_tensor *const operands[], const vke_tensor *target,
                        struct bound_spec *bound)
{
    struct spec spec;
    struct layout *layouts = NULL;
    TRY(spec_parse(arena, text, count, &spec));
    TRY(ARENA_NEW(arena, layouts, count + 1));
    for (int index = 0; index < count; index++)
        layouts[index] = tensor_layout(operands[index], target);
    if (target)
        layouts[count] = tensor_layout(target, NULL);
    struct request request = {layouts, target ? &layouts[count] : NULL, layouts[count].dtype};
    return spec_bind(arena, &spec, &request, bound);
}

static void append_layout(struct text *key, const vke_tensor *tensor, const vke_tensor *target)
{
    struct layout layout = tensor_layout(tensor, target);
    int facts[] = {(int)layout.dtype, layout.rank, layout.misalignment, (int)layout.overlap};
    text_append(key, facts, sizeof facts);
    text_append(key, tensor->numbers, 2 * (size_t)tensor->rank * sizeof(int64_t));
}

// Covers all that bind_tensors() reads.
static vke_status digest_call(const char *spec, int count, vke_tensor *const operands[],
                              const vke_tensor *target, struct digest *digest)
{
    struct text key = {0};
    struct digest text = digest_of(spec, strnlen(spec, SPEC_MAX_BYTES + 1));
    text_append(&key, &text, sizeof text);
    text_append(&key, &count, sizeof count);
    for (int index = 0; index < count; index++)
        append_layout(&key, operands[index], target);
    if (target)
        append_layout(&key, target, NULL);
    vke_status status = text_status(&key);
    if (status == VKE_OK)
        *digest = digest_of(key.data, key.length);
    text_free(&key);
    return status;
}

static vke_status obtain_program(vke_device *device, const char *spec, int count,
                                 vke_tensor *const operands[], const vke_tensor *target,
                                 struct program **program)
{
    struct digest key;
    TRY(digest_call(spec, count, operands, target, &key));
    if ((*program = (struct program *)cache_find(&device->programs, key)))
        return VKE_OK;

    struct arena arena = {0};
    struct bound_spec bound;
    vke_status status = bind_tensors(&arena, spec, count, operands, target, &bound);
    if (status == VKE_OK)
        status = program_create(device, &bound, &device->plan_options, program);
    arena_free(&arena);
    TRY(status);
    const struct plan *plan = &(*program)->plan;
    cache_insert(&device->programs, key, &(*program)->shared,
                 sizeof **program + plan->arena.bytes +
                     (size_t)(plan->shader_count * PIPELINE_WEIGHT));
    return VKE_OK;
}

vke_status vke_einsum(const char *spec, int count, vke_tensor *const operands[],
                      vke_tensor **result)
{
    REQUIRE(result);
    // `result` may point into `operands`, so it is written last.
    vke_device *device = NULL;
    struct program *program = NULL;
    vke_tensor *made = NULL;
    vke_status status = spec ? check_tensors(count, operands, NULL, &device)
                             : fail(VKE_ERROR_ARGUMENT, "the spec is null");
    if (status == VKE_OK)
        status = obtain_program(device, spec, count, operands, NULL, &program);
    if (status == VKE_OK)
        status = tensor_allocate(device, program->dtype, program->rank, program->shape, &made);
    if (status == VKE_OK)
        status =
            tensor_keep_if(program_run(program, operands, made, device_progress(device)), &made);
    shared_release((struct shared *)program);
    *result = made;
    return status;
}

vke_status vke_einsum_into(const char *spec, int count, vke_tensor *const operands[],
                           vke_tensor *result)
{
    REQUIRE(spec);
    REQUIRE(result);
    vke_device *device = NULL;
    struct program *program = NULL;
    TRY(check_tensors(count, operands, result, &device));
    TRY(obtain_program(device, spec, count, operands, result, &program));
    vke_status status = program_run(program, operands, result, device_progress(device));
    shared_release(&program->shared);
    return status;
}
