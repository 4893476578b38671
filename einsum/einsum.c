// vke_einsum() and vke_einsum_into(): find or make the program for a call, and run it.
#include "einsum/einsum.h"

#include <string.h>

vke_status check_operand_count(int count)
{
    if (count > SPEC_MAX_OPERANDS)
        return fail(VKE_ERROR_LIMIT, "%d operands are beyond the limit of %d", count,
                    SPEC_MAX_OPERANDS);
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "the count of operands, %d, is negative", count);
    return VKE_OK;
}

vke_status check_tensors(int count, vke_tensor *const operands[], const vke_tensor *target,
                         vke_device **device)
{
    TRY(check_operand_count(count));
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

void key_append_layout(struct text *key, const struct layout *layout)
{
    int facts[] = {(int)layout->dtype, layout->rank, layout->misalignment, (int)layout->overlap};
    text_append(key, facts, sizeof facts);
    if (layout->rank == 0)
        return;
    text_append(key, layout->shape, (size_t)layout->rank * sizeof(int64_t));
    text_append(key, layout->strides, (size_t)layout->rank * sizeof(int64_t));
}

void key_append_tensors(struct text *key, int count, vke_tensor *const operands[],
                        const vke_tensor *target)
{
    for (int index = 0; index < count + (target != NULL); index++) {
        struct layout layout =
            index < count ? tensor_layout(operands[index], target) : tensor_layout(target, NULL);
        key_append_layout(key, &layout);
    }
}

vke_status key_finish(struct text *key, struct digest *digest)
{
    vke_status status = text_status(key);
    if (status == VKE_OK)
        *digest = digest_of(key->data, key->length);
    text_free(key);
    return status;
}

// Covers all that bind_tensors() reads.
static vke_status digest_call(const char *spec, int count, vke_tensor *const operands[],
                              const vke_tensor *target, struct digest *digest)
{
    struct text key = {0};
    struct digest text = digest_of(spec, strnlen(spec, SPEC_MAX_BYTES + 1));
    text_append(&key, &text, sizeof text);
    text_append(&key, &count, sizeof count);
    key_append_tensors(&key, count, operands, target);
    return key_finish(&key, digest);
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
    cache_insert(&device->programs, key, &(*program)->shared, program_weight(*program));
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

vke_status einsum_into(const char *spec, int count, vke_tensor *const operands[],
                       vke_tensor *result, const struct run_options *options)
{
    struct program *program = NULL;
    TRY(obtain_program(result->storage->device, spec, count, operands, result, &program));
    vke_status status = program_run_with(program, operands, result, options);
    shared_release(&program->shared);
    return status;
}

vke_status vke_einsum_into(const char *spec, int count, vke_tensor *const operands[],
                           vke_tensor *result)
{
    REQUIRE(spec);
    REQUIRE(result);
    vke_device *device = NULL;
    TRY(check_tensors(count, operands, result, &device));
    return einsum_into(spec, count, operands, result,
                       &(struct run_options){device_progress(device)});
}
