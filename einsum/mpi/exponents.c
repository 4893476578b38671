#include "exponents.h"

#include <stdint.h>

#define TIMES_POWER_OF_TWO "...,->...; a * 2^real(b)"

// A mantissa of zeros must not set the exponent, so it is given this one.
enum { LOWEST = -(1 << 30) };

static vke_status read_exponent(vke_tensor *mantissa, vke_tensor *exponent, int32_t *own)
{
    int32_t has_any = 0;
    TRY(vke_tensor_to_host(exponent, own, sizeof *own));
    TRY(vke_einsum_into("...->; any(a)", 1, &mantissa, exponent));
    TRY(vke_tensor_to_host(exponent, &has_any, sizeof has_any));
    *own = has_any ? *own : LOWEST;
    return VKE_OK;
}

// `*operands` are the mantissa, and a new tensor with the power.
static vke_status pair_with_power(vke_tensor *mantissa, int32_t power, vke_tensor *operands[2])
{
    operands[0] = mantissa;
    return vke_tensor_from_host(vke_tensor_device(mantissa), VKE_I32, 0, NULL, &power,
                                &operands[1]);
}

vke_status exponents_align(struct team team, vke_tensor *mantissa, vke_tensor *exponent,
                           int32_t *common)
{
    int32_t own = 0;
    vke_tensor *operands[2] = {0};
    TRY(team_agree(team, read_exponent(mantissa, exponent, &own), NULL));
    TRY(from_mpi(MPI_Allreduce(&own, common, 1, MPI_INT32_T, MPI_MAX, team.communicator)));
    vke_status status = pair_with_power(mantissa, own - *common, operands);
    if (status == VKE_OK)
        status = vke_einsum_into(TIMES_POWER_OF_TWO, 2, operands, mantissa);
    vke_tensor_release(operands[1]);
    return team_agree(team, status, NULL);
}

vke_status exponents_strip(vke_tensor *total, int32_t common, vke_tensor *const results[2])
{
    vke_tensor *operands[2] = {0};
    vke_plan *plan = NULL;
    vke_plan_params params = {sizeof params, TIMES_POWER_OF_TWO, .operand_count = 2,
                              .operands = operands, .strips_exponent = true};
    vke_status status = pair_with_power(total, common, operands);
    if (status == VKE_OK)
        status = vke_plan_create(vke_tensor_device(total), &params, &plan);
    if (status == VKE_OK)
        status = vke_plan_run_many_into(plan, 2, operands, NULL, 2, results);
    vke_plan_release(plan);
    vke_tensor_release(operands[1]);
    return status;
}
