// Running a spec, differentiating it, and explaining how it would run.
#include "commands/commands.h"
#include "commands/gradient.h"
#include "commands/plans.h"

// A first run also compiles. A profile that took less than this is taken again.
#define REPEATED_PROFILE_SECONDS 2.0

// The library refuses a spec for which this is wrong.
static int count_outputs(const char *spec)
{
    int count = 1;
    for (const char *next = strstr(spec, "->"); next && *next && *next != ';'; next++)
        count += *next == ',';
    return count;
}

static bool give_results(struct call *call, int count, vke_tensor *made[], struct value *result)
{
    TRY(keep_all(call, count, made) && (count == 1 || call_list(call, count, result)));
    for (int index = 0; index < count; index++)
        TRY(give_result(call, made[index], count == 1 ? result : &result->items[index]));
    const struct value *items = result->items;
    return !call_switch(call, "strip-exponent") ||
           CALL_RECORD(call, result, {"mantissa", items[0]}, {"exponent", items[1]});
}

static bool run_einsum(struct call *call, struct value *result)
{
    const struct value *spec = call_argument(call, 0);
    struct operands operands;
    vke_plan *plan = NULL;
    vke_tensor **made = NULL;
    int count = call_switch(call, "strip-exponent") ? 2 : count_outputs(spec->text);
    TRY(CALL_NEW(call, made, count) && gather_operands(call, 1, &operands));
    if (operands.count == 0 || needs_plan(call))
        TRY(plan_operands(call, &operands, false, &plan));
    vke_status status =
        plan ? vke_plan_run_many(plan, operands.count, operands.tensors, NULL, count, made)
             : vke_einsum_many(spec->text, operands.count, operands.tensors, count, made);
    return run_succeeded(call, status, &operands) && give_results(call, count, made, result);
}

static bool explains_gradients(const struct call *call)
{
    return call_switch(call, "gradient") || call_flag(call, "of");
}

static bool try_plan(struct call *call, vke_plan *plan, const struct operands *operands,
                     const vke_run_params *params)
{
    int count = vke_plan_get_info(plan)->result_count;
    vke_tensor **made = NULL;
    TRY(CALL_NEW(call, made, count));
    TRY(succeeded(
        call, vke_plan_run_many(plan, operands->count, operands->tensors, params, count, made)));
    for (int index = 0; index < count; index++)
        vke_tensor_release(made[index]);
    return true;
}

static bool profile(struct call *call, vke_plan *plan, const struct operands *operands,
                    double **seconds)
{
    int steps = vke_plan_get_info(plan)->step_count;
    double total = 0;
    for (int run = 0; run < 2 && total < REPEATED_PROFILE_SECONDS; run++) {
        TRY(CALL_NEW(call, *seconds, steps));
        vke_run_params params = {.struct_size = sizeof params, .step_seconds = *seconds};
        TRY((explains_gradients(call) ? try_gradient_plan : try_plan)(call, plan, operands,
                                                                      &params));
        for (int step = 0; step < steps; step++)
            total += (*seconds)[step];
    }
    return true;
}

static bool describe_step(struct call *call, const vke_plan_step *step, const double *seconds,
                          struct value *row)
{
    struct field fields[6] = {{"spec", call_text(call, step->spec)},
                              {"kernel", call_text(call, step->kernel)},
                              {"tile", call_text(call, step->tile)},
                              {"cost", value_float(step->multiply_adds)}};
    size_t count = 4;
    if (seconds)
        fields[count++] = (struct field){"time", value_duration(*seconds)};
    if (call_switch(call, "source"))
        fields[count++] = (struct field){"source", call_text(call, step->source)};
    return call_record(call, count, fields, row);
}

static bool describe_plan(struct call *call, const vke_plan *plan, const double *seconds,
                          struct value *result)
{
    const vke_plan_info *info = vke_plan_get_info(plan);
    struct value path;
    struct value steps;
    TRY(call_list(call, info->path_length, &path) && call_list(call, info->step_count, &steps));
    const int *positions = info->path;
    for (struct value *pair = path.items; pair < path.items + path.count; pair++) {
        TRY(call_list(call, 2, pair));
        pair->items[0] = value_int(*positions++);
        pair->items[1] = value_int(*positions++);
    }
    for (int index = 0; index < info->step_count; index++) {
        const vke_plan_step *step = vke_plan_get_step(plan, index);
        TRY(step || refuse_memory(call));
        TRY(describe_step(call, step, seconds ? &seconds[index] : NULL, &steps.items[index]));
    }
    return CALL_RECORD(call, result, {"path", path},
                       {"multiply_adds", value_float(info->multiply_adds)},
                       {"largest_intermediate", value_float(info->largest_intermediate)},
                       {"peak_memory", value_float(info->peak_memory)},
                       {"slices", value_int(info->slices)}, {"steps", steps});
}

static bool run_explain(struct call *call, struct value *result)
{
    const struct value *shapes = call_flag(call, "shapes");
    struct operands operands = {0};
    vke_plan *plan = NULL;
    double *seconds = NULL;
    if (!shapes && call_flag(call, "dtypes"))
        return refuse(call, call_flag(call, "dtypes")->span, "Invalid argument",
                      "--dtypes goes with --shapes: operands have their own");
    TRY(shapes ? plan_shapes(call, shapes, explains_gradients(call), &plan)
               : gather_operands(call, 1, &operands) &&
                     plan_operands(call, &operands, explains_gradients(call), &plan));
    if (call_switch(call, "profile")) {
        TRY(succeeded(call, vke_plan_check(plan)));
        TRY(!shapes || operands_from_shapes(call, shapes, &operands));
        TRY(profile(call, plan, &operands, &seconds));
    }
    return describe_plan(call, plan, seconds, result);
}

#define PLAN_PARAMETERS                                                                            \
    {REQUIRED, "spec", TYPE_STRING,                                                                \
     "Subscripts as in NumPy, then optionally sizes and a formula"},                               \
        {REST, "operands", TYPE_ANY, "Matrices, lists, tables or numbers"},                        \
        {FLAG, "effort", TYPE_DURATION, "How long to search for a good order of contraction"},     \
        {FLAG, "memory-limit", TYPE_FILESIZE,                                                      \
         "Work in slices that need no more memory than this"},                                     \
        {FLAG, "narrow", TYPE_NOTHING,                                                             \
         "Let f32 intermediates be rounded to 16 bits for matrix units"},                          \
        {FLAG, "path", TYPE_LIST, "The order of contraction, as `explain` gives it"}, DEVICE_FLAG, \
        DTYPE_FLAG

#define STRIP_FLAG                                                                                 \
    {                                                                                              \
        FLAG, "strip-exponent", TYPE_NOTHING,                                                      \
            "Give {mantissa, exponent}, for results beyond the dtype's range"                      \
    }

// The tests plan each indented spec.
static const char spec_lesson[] =
    "A spec is `subscripts; sizes; names; formula`. Only the subscripts are needed.\n"
    "They label each operand's axes, and after -> the result's. Labels that the\n"
    "result lacks are summed over the product, unless a formula says otherwise.\n"
    "  ik,kj->ij                      a matrix product\n"
    "  ii->i                          the diagonal\n"
    "  ...ij->...ji                   transpose; ... stands for any further axes\n"
    "  (hu)->hu; u=2                  split an axis; (hu) in the result joins two\n"
    "  {row col -> col}               in braces, labels are words\n"
    "In a formula the operands are a, b, c, ... See `vulkan matrix functions`.\n"
    "  ij,j->ij; a + b                add b to every row\n"
    "  ij->i; max(a)                  a reduction folds what the result lacks\n"
    "  ij->ij; a - mean[j](a)         or the labels in its brackets\n"
    "  ik,kj->ij; min(a + b)          all fused: no array of three axes is stored\n"
    "  i->i; let d = a - 1; d * d     a name, computed once\n"
    "  ij->i,i; min(a), argmin(a)     several results, which come as a list\n"
    "  ij->ij; a * (index(i) > 0)     index(i) is the position along i\n"
    "  ij->ij; cumsum[j](a)           a scan; sort[j] and topk[j->k] are alike\n"
    "A bracket is an axis at the position that it computes.\n"
    "  [t+u-1|0]->t; u=3; mean(a)     a moving average, with a border of 0\n"
    "  [@b]d,t->td                    the rows of a that the integers b name\n"
    "  n,n->[k=@b]; k=5               scatter: the sum of a for each group in b\n"
    "Piped input is the first operand. Plain operands take the device and dtype of\n"
    "the resident ones. A result without axes is a number.";

const struct command einsum_commands[] = {
    {.name = "vulkan matrix einsum",
     .description = "Contract, reduce, rearrange or combine tensors by an einsum spec.",
     .details = spec_lesson,
     .search_terms = "contraction tensordot einops rearrange formula network trace diag outer kron "
                     "cdist tril repeat tile",
     .parameters = {PLAN_PARAMETERS, STRIP_FLAG},
     .examples =
         {{"A matrix product",
           "[[1 2] [3 4]] | vulkan matrix einsum 'ik,kj->ij' [[5 6] [7 8]] | vulkan matrix "
           "into-nu",
           "[[19.0 22.0] [43.0 50.0]]"},
          {"The trace", "vulkan matrix einsum 'ii' [[1 2] [3 4]]", "5.0"},
          {"The nearest centre to each point",
           "vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' [[0 1] [9 9]] [[8 "
           "8] [0 0]] | vulkan matrix into-nu",
           "[1 0]"},
          {"Several results, from one pass",
           "[4 1 3] | vulkan matrix einsum 'i->,; min(a), argmin(a)'", "[1.0 1]"},
          {"A product beyond f32, as mantissa * 2^exponent",
           "vulkan matrix einsum ',,->' (2.0 ** 100) (2.0 ** 100) 3 --dtype f32 --strip-exponent",
           "{mantissa: 0.75 exponent: 202}"},
          {"Without operands",
           "vulkan matrix einsum '->ij; i=2; j=2; index(i) >= index(j)' | vulkan matrix "
           "into-nu",
           "[[1.0 0.0] [1.0 1.0]]"}},
     .run = run_einsum},
    {.name = "vulkan matrix gradient",
     .description = "Give the value of an einsum spec, and its gradient by each operand.",
     .details =
         "Operands are as for `einsum`. Each gradient has its operand's shape and dtype, and "
         "is a number\nwhere that has no axes. Integer operands have none.",
     .search_terms = "derivative autograd backward differentiate marginals environments",
     .output = TYPE_RECORD,
     .parameters = {PLAN_PARAMETERS,
                    {FLAG, "cotangent", TYPE_ANY,
                     "A weight for each element of the value; needed if that has axes"},
                    {FLAG, "of", TYPE_INTS, "The operands to differentiate by, counted from 0"}},
     .examples = {{"A function and its slope", "vulkan matrix gradient '->; a^3' 2",
                   "{value: 8.0 gradients: [12.0]}"},
                  {"By the vector of a product, with weights for its rows",
                   "vulkan matrix gradient 'ij,j->i' [[1 2] [3 4]] [5 6] --cotangent [1 10] --of "
                   "[1] | get gradients.0 | vulkan matrix into-nu",
                   "[31.0 42.0]"}},
     .run = run_gradient},
    {.name = "vulkan matrix explain",
     .description = "Show the order, cost and kernels of an einsum, without running it.",
     .details = "Costs count multiply-adds, `largest_intermediate` elements and `peak_memory` "
                "bytes.\nWith --shapes, work is sliced only under --memory-limit.",
     .search_terms = "plan path cost flops profile glsl",
     .output = TYPE_RECORD,
     .parameters = {PLAN_PARAMETERS,
                    STRIP_FLAG,
                    {FLAG, "shapes", TYPE_LIST, "The operands' shapes, in place of operands"},
                    {FLAG, "dtypes", TYPE_LIST, "With --shapes, a dtype for each operand"},
                    {FLAG, "gradient", TYPE_NOTHING, "Add the steps that give the gradients"},
                    {FLAG, "of", TYPE_INTS, "As --gradient, for these operands alone"},
                    {FLAG, "source", TYPE_NOTHING, "Add each step's GLSL"},
                    {FLAG, "profile", TYPE_NOTHING,
                     "Run it, and add each step's time on the device"}},
     .examples = {{"The cheaper order for a chain",
                   "vulkan matrix explain 'ij,jk,k->i' --shapes [[100 100] [100 100] [100]] | "
                   "select path multiply_adds",
                   "{path: [[1 2] [0 1]] multiply_adds: 20000.0}"},
                  {"Time each step",
                   "vulkan matrix random 64 64 | vulkan matrix explain 'ij->i' --profile | get "
                   "steps | columns",
                   "[spec kernel tile cost time]"}},
     .run = run_explain},
    {0},
};
