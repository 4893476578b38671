#include "einsum/moderation.h"

#include "einsum/inner.h"

#include <math.h>
#include <stdio.h>

// What is below the floor counts as infinite. That is a power of two, which is said exactly.
static vke_status find_largest(const struct run *run, int count, vke_tensor *const operands[],
                               double floor, vke_tensor *largest)
{
    char spec[128] = "...,->; maximum(max(abs(a)), b)";
    if (floor > 0)
        (void)snprintf(spec, sizeof spec,
                       "...,->; maximum(max(where(abs(a) < 2^%d and a != 0, inf, abs(a))), b)",
                       ilogb(floor));
    TRY(fill_neutral(run, REDUCTION_SUM, largest));
    for (int index = 0; index < count; index++)
        if (dtype_facts[operands[index]->dtype].kind == KIND_REAL)
            TRY(run_inner(run, spec, 2, (vke_tensor *[]){operands[index], largest}, largest));
    return VKE_OK;
}

// Makes an i32 that is 1 if the operands are moderate, and else 0.
static vke_status queue_verdict(const struct run *run, int count, vke_tensor *const operands[],
                                const struct plan *plan, vke_tensor **verdict)
{
    vke_device *device = operands[0]->storage->device;
    vke_tensor *largest = NULL;
    char spec[64];
    // Below it, as an f64 has been rounded.
    (void)snprintf(spec, sizeof spec, "->; a < %.0f", floor(plan->operand_bound));
    TRY(tensor_allocate(device, VKE_I32, 0, NULL, verdict));
    TRY(tensor_allocate(device, VKE_F32, 0, NULL, &largest));
    vke_status status = find_largest(run, count, operands, plan->operand_floor, largest);
    if (status == VKE_OK)
        status = run_inner(run, spec, 1, &largest, *verdict);
    vke_tensor_release(largest);
    return status;
}

vke_status check_moderation(int count, vke_tensor *const operands[], const struct plan *plan,
                            bool *are_moderate)
{
    struct run run = {.device = operands[0]->storage->device->runtime};
    vke_tensor *verdict = NULL;
    int32_t answer = 0;
    vke_status status = queue_verdict(&run, count, operands, plan, &verdict);
    if (status == VKE_OK)
        status = buffer_read(verdict->storage->buffer, 0, &answer, sizeof answer);
    vke_tensor_release(verdict);
    *are_moderate = answer;
    return status;
}

vke_status queue_moderation_check(int count, vke_tensor *const operands[], const struct plan *plan,
                                  vke_tensor *conditions[2])
{
    vke_device *device = operands[0]->storage->device;
    struct run run = {.device = device->runtime};
    TRY(queue_verdict(&run, count, operands, plan, &conditions[0]));
    TRY(tensor_allocate(device, VKE_I32, 0, NULL, &conditions[1]));
    return run_inner(&run, "->; 1 - a", 1, conditions, conditions[1]);
}
