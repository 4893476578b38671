#include "einsum/moderation.h"

#include "einsum/inner.h"

static vke_status find_largest(int count, vke_tensor *const operands[], vke_tensor *room,
                               float *largest)
{
    TRY(fill_neutral(REDUCTION_SUM, room));
    for (int index = 0; index < count; index++)
        if (dtype_facts[operands[index]->dtype].kind == KIND_REAL)
            TRY(run_inner("...,->; maximum(max(abs(a)), b)", 2,
                          (vke_tensor *[]){operands[index], room}, room));
    return buffer_read(room->storage->buffer, 0, largest, sizeof *largest);
}

vke_status check_moderation(int count, vke_tensor *const operands[], double bound,
                            bool *are_moderate)
{
    vke_tensor *room = NULL;
    float largest = 0;
    TRY(tensor_allocate(operands[0]->storage->device, VKE_F32, 0, NULL, &room));
    vke_status status = find_largest(count, operands, room, &largest);
    vke_tensor_release(room);
    // Below it, as an f64 has been rounded.
    *are_moderate = largest < bound;
    return status;
}
