// Running a spec, and explaining how it would run.
#include "commands/commands.h"
#include "commands/operands.h"

static bool run_einsum(struct call *call, struct value *result)
{
    const struct value *spec = call_argument(call, 0);
    struct operands operands;
    vke_tensor *made = NULL;
    TRY(gather_operands(call, 1, &operands));
    vke_status status = vke_einsum(spec->text, operands.count, operands.tensors, &made);
    TRY(spec_succeeded(call, status, spec, 0) && keep(call, status, &made));
    return give_result(call, made, result);
}

const struct command einsum_commands[] = {
    {.name = "vulkan matrix einsum",
     .description = "Contract, reduce, rearrange or combine tensors by an einsum spec.",
     .details = "Piped input is the first operand. Plain operands take the device and dtype of the "
                "resident ones.\nA result without axes is a number.",
     .search_terms = "contraction tensordot einops rearrange formula network",
     .parameters = {{REQUIRED, "spec", TYPE_STRING, "Subscripts, sizes and a formula"},
                    {REST, "operands", TYPE_ANY, "Matrices, lists, tables or numbers"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples =
         {{"A matrix product",
           "[[1 2] [3 4]] | vulkan matrix einsum 'ik,kj->ij' [[5 6] [7 8]] | vulkan matrix "
           "into-nu",
           "[[19.0 22.0] [43.0 50.0]]"},
          {"The trace", "vulkan matrix einsum 'ii' [[1 2] [3 4]]", "5.0"},
          {"The nearest centre to each point",
           "vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' [[0 1] [9 9]] [[8 "
           "8] [0 0]] | vulkan matrix into-nu",
           "[1 0]"}},
     .run = run_einsum},
    {0},
};
