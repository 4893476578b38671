#include "einsum/moderation.h"

#include "einsum/inner.h"

#include <math.h>
#include <stdio.h>

// What is below the floor counts as infinite. That is a power of two, which is said exactly.
static vke_status find_largest(int count, vke_tensor *const operands[], double floor,
                               vke_tensor *room, float *largest)
{
    char spec[128] = "...,->; maximum(max(abs(a)), b)";
    if (floor > 0)
        (void)snprintf(spec, sizeof spec,
                       "...,->; maximum(max(where(abs(a) < 2^%d and a != 0, inf, abs(a))), b)",
                       ilogb(floor));
    TRY(fill_neutral(REDUCTION_SUM, room));
    for (int index = 0; index < count; index++)
        if (dtype_facts[operands[index]->dtype].kind == KIND_REAL)
            TRY(run_inner(spec, 2, (vke_tensor *[]){operands[index], room}, room));
    return buffer_read(room->storage->buffer, 0, largest, sizeof *largest);
}

vke_status check_moderation(int count, vke_tensor *const operands[], const struct plan *plan,
                            bool *are_moderate)
{
    vke_tensor *room = NULL;
    float largest = 0;
    TRY(tensor_allocate(operands[0]->storage->device, VKE_F32, 0, NULL, &room));
    vke_status status = find_largest(count, operands, plan->operand_floor, room, &largest);
    vke_tensor_release(room);
    // Below it, as an f64 has been rounded.
    *are_moderate = largest < plan->operand_bound;
    return status;
}
