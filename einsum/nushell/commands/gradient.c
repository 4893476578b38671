#include "commands/gradient.h"

#include "commands/plans.h"

// Plain numbers are read in the dtype that the operands are promoted to.
static bool read_cotangent(struct call *call, const struct operands *operands,
                           vke_tensor **cotangent)
{
    const struct value *flag = call_flag(call, "cotangent");
    struct placement placement = operands->placement;
    vke_tensor *partner = NULL;
    if (!flag)
        return true;
    // The value of a complex formula may be real.
    if (dtype_is_complex(placement.dtype))
        placement.dtype = placement.dtype == VKE_C64 ? VKE_F32 : VKE_F64;
    TRY(keep(call, vke_tensor_create(placement.device, placement.dtype, 1, &(int64_t){0}, &partner),
             &partner));
    return operand_beside(call, flag, partner, cotangent);
}

// In the order of --of, or else in that of the operands.
static bool give_gradients(struct call *call, int count, vke_tensor *const gradients[],
                           struct value *list)
{
    const struct value *picked = call_flag(call, "of");
    int given = 0;
    for (int operand = 0; operand < count; operand++)
        given += gradients[operand] != NULL;
    TRY(call_list(call, given, list));
    for (int index = 0, operand = 0; index < given; index++, operand++) {
        if (picked)
            operand = (int)picked->items[index].integer;
        while (!gradients[operand])
            operand++;
        TRY(give_result(call, gradients[operand], &list->items[index]));
    }
    return true;
}

bool run_gradient(struct call *call, struct value *result)
{
    struct operands operands;
    const bool *wanted = NULL;
    vke_plan *plan = NULL;
    vke_tensor *cotangent = NULL, *made = NULL, **gradients = NULL;
    TRY(gather_operands(call, 1, &operands) && read_cotangent(call, &operands, &cotangent));
    TRY(needs_plan(call) ? plan_operands(call, &operands, true, &plan)
                         : read_wanted(call, operands.count, &wanted));
    TRY(CALL_NEW(call, gradients, operands.count));
    vke_status status =
        plan ? vke_plan_run_gradient(plan, operands.count, operands.tensors, cotangent, NULL, &made,
                                     gradients)
             : vke_einsum_gradient(call_argument(call, 0)->text, operands.count, operands.tensors,
                                   cotangent, wanted, &made, gradients);
    if (!run_succeeded(call, status, &operands))
        return !cotangent && strstr(vke_last_error(), "needs a cotangent") &&
               advise(call, "give it with --cotangent, or sum the value in the spec");
    bool are_kept = keep(call, VKE_OK, &made);
    for (int operand = 0; operand < operands.count; operand++)
        are_kept &= !gradients[operand] || keep(call, VKE_OK, &gradients[operand]);
    struct value value, list;
    TRY(are_kept && give_result(call, made, &value));
    TRY(give_gradients(call, operands.count, gradients, &list));
    return CALL_RECORD(call, result, {"value", value}, {"gradients", list});
}

bool try_gradient_plan(struct call *call, vke_plan *plan, const struct operands *operands,
                       const vke_run_params *params)
{
    const vke_plan_info *info = vke_plan_get_info(plan);
    vke_tensor *cotangent = NULL, *made = NULL, **gradients = NULL;
    TRY(CALL_NEW(call, gradients, operands->count));
    if (info->rank > 0)
        TRY(keep(call,
                 vke_tensor_create(operands->placement.device, info->dtype, info->rank, info->shape,
                                   &cotangent),
                 &cotangent));
    TRY(succeeded(call, vke_plan_run_gradient(plan, operands->count, operands->tensors, cotangent,
                                              params, &made, gradients)));
    vke_tensor_release(made);
    for (int operand = 0; operand < operands->count; operand++)
        vke_tensor_release(gradients[operand]);
    return true;
}
