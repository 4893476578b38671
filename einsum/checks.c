#include "einsum/checks.h"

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

vke_status check_result_array(int count, vke_tensor *const results[])
{
    if (count < 1)
        return fail(VKE_ERROR_ARGUMENT, "the count of results is %d, but must be 1 or more", count);
    if (count > SPEC_MAX_RESULTS)
        return fail(VKE_ERROR_LIMIT, "%d results are beyond the limit of %d", count,
                    SPEC_MAX_RESULTS);
    return results ? VKE_OK : fail(VKE_ERROR_ARGUMENT, "the array of results is null");
}

vke_status copy_targets(int count, vke_tensor *const given[], vke_tensor *targets[])
{
    TRY(check_result_array(count, given));
    for (int index = 0; index < count; index++) {
        if (!(targets[index] = given[index]))
            return fail(VKE_ERROR_ARGUMENT, "result %d is null", index);
        vke_device *device = NULL;
        TRY(check_tensors(0, NULL, given[index], &device));
        if (device != given[0]->storage->device)
            return fail(VKE_ERROR_ARGUMENT, "result %d is on another device than result 0", index);
        for (int earlier = 0; earlier < index; earlier++)
            if (tensor_layout(given[earlier], given[index]).overlap == OVERLAP_SAME_START &&
                vke_tensor_size(given[index]) > 0)
                return fail(VKE_ERROR_ARGUMENT,
                            "results %d and %d would be written to the same memory", earlier,
                            index);
    }
    return VKE_OK;
}

vke_status read_sized_struct(const void *given, void *own, size_t own_bytes, const char *name)
{
    size_t bytes = *(const size_t *)given;
    if (bytes < sizeof bytes)
        return fail(VKE_ERROR_ARGUMENT, "set `struct_size` to sizeof(%s)", name);
    for (size_t index = own_bytes; index < bytes; index++)
        if (((const char *)given)[index] != 0)
            return fail(VKE_ERROR_UNSUPPORTED,
                        "this %s sets a field that is newer than the library", name);
    memset(own, 0, own_bytes);
    memcpy(own, given, bytes < own_bytes ? bytes : own_bytes);
    return VKE_OK;
}
