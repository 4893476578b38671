// Reductions, over everything to give a number, or along --axis to give a matrix.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/elementwise.h"
#include "commands/operands.h"
#include "commands/totals.h"

#include <inttypes.h>

typedef vke_status (*reducer)(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                              vke_tensor **result);

static const struct reduction {
    const char *name;
    reducer reduce;
} reductions[] = {
    {"sum", vke_sum},    {"prod", vke_prod},     {"mean", vke_mean},     {"max", vke_nanmax},
    {"min", vke_nanmin}, {"argmax", vke_argmax}, {"argmin", vke_argmin}, {"norm", vke_norm},
    {"any", vke_any},    {"all", vke_all},
};

struct target {
    vke_tensor *tensor;
    int axis_count; // 1 or VKE_ALL_AXES
    int axis;
    vke_tensor *start; // --fold; may be null
};

static reducer find_reducer(const char *name)
{
    for (size_t index = 0; index < sizeof reductions / sizeof *reductions; index++)
        if (strcmp(reductions[index].name, name) == 0)
            return reductions[index].reduce;
    return NULL;
}

// The command's last word.
static const char *command_name(const struct call *call)
{
    return strrchr(call->request->name, ' ') + 1;
}

// Nushell's own `matrix sum` and `matrix max` refuse a negative axis, and print it as unsigned.
static bool read_axis(struct call *call, const struct value *flag, int rank, int *axis)
{
    const char *name = command_name(call);
    bool is_native = strcmp(name, "sum") == 0 || strcmp(name, "max") == 0;
    int lowest = is_native ? 0 : -rank;
    int64_t given = flag->integer;
    if (given >= lowest && given < rank) {
        *axis = (int)given + (given < 0 ? rank : 0);
        return true;
    }
    call_fail(call, flag->span, "Invalid axis",
              "axis %s is out of bounds for a %d-dimensional array",
              is_native ? call_print(call, "%" PRIu64, (uint64_t)given)
                        : call_print(call, "%" PRId64, given),
              rank);
    if (rank == 0)
        return advise(call, "a matrix without axes takes no --axis");
    if (given < -rank || given >= rank)
        return advise(call, "give an axis from %d to %d", lowest, rank - 1);
    return advise(call, "as in `matrix %s`, no axis counts from the end: for %d, give --axis %d",
                  name, (int)given, (int)given + rank);
}

static bool find_target(struct call *call, struct target *target)
{
    const struct value *axis = call_flag(call, "axis");
    *target = (struct target){.axis_count = axis ? 1 : VKE_ALL_AXES};
    TRY(input_operand(call, &target->tensor));
    return !axis || read_axis(call, axis, vke_tensor_rank(target->tensor), &target->axis);
}

static bool give_reduced(struct call *call, vke_tensor *tensor, struct value *result)
{
    return call_flag(call, "axis") ? give_matrix(call, tensor, result)
                                   : download(call, tensor, result);
}

static bool give_truth(struct call *call, vke_tensor *tensor, struct value *result)
{
    bool holds = false;
    TRY(download_truth(call, tensor, &holds));
    *result = value_bool(holds);
    return true;
}

// Puts the starting value, if any, before the elements to reduce.
static bool prepend_start(struct call *call, struct target *target)
{
    static const int64_t strides[VKE_MAX_RANK];
    vke_tensor *start = target->start;
    vke_tensor *parts[2] = {NULL, target->tensor};
    if (!start)
        return true;
    TRY(cast_if_needed(call, vke_tensor_dtype(target->tensor), &start));
    if (target->axis_count == VKE_ALL_AXES)
        TRY(flatten(call, target->tensor, &parts[1]));
    struct shape shape = shape_of(parts[1]);
    shape.extents[target->axis] = 1;
    TRY(keep(call, vke_tensor_view(start, shape.rank, shape.extents, strides, 0, parts), parts));
    return keep(call, vke_concat(2, parts, target->axis, &target->tensor), &target->tensor);
}

static bool is_number_from_i32(const struct target *target)
{
    return target->axis_count == VKE_ALL_AXES && vke_tensor_dtype(target->tensor) == VKE_I32;
}

static bool can_wrap(reducer reduce)
{
    return reduce == vke_sum || reduce == vke_prod;
}

static bool reduce_with(struct call *call, reducer reduce, struct target *target,
                        struct value *result)
{
    if (is_number_from_i32(target) && can_wrap(reduce))
        return give_total(call,
                          &(struct total){reduce == vke_sum ? TOTAL_SUM : TOTAL_PRODUCT, 1,
                                          &target->tensor, target->start},
                          result);
    vke_tensor *made = NULL;
    TRY(prepend_start(call, target));
    int64_t count = target->axis_count == 1 ? vke_tensor_shape(target->tensor)[target->axis]
                                            : vke_tensor_size(target->tensor);
    if (reduce == vke_mean && count == 0)
        return refuse(call, call->head, "Empty matrix", "cannot compute mean of an empty matrix");
    TRY(keep(call, reduce(target->tensor, target->axis_count, &target->axis, false, &made), &made));
    bool is_test = target->axis_count == VKE_ALL_AXES && (reduce == vke_any || reduce == vke_all);
    return is_test ? give_truth(call, made, result) : give_reduced(call, made, result);
}

static bool run_named(struct call *call, struct value *result)
{
    struct target target;
    return find_target(call, &target) &&
           reduce_with(call, find_reducer(command_name(call)), &target, result);
}

static bool run_spread(struct call *call, struct value *result)
{
    const struct value *flag = call_flag(call, "correction");
    vke_scalar correction = vke_integer(0);
    struct target target;
    vke_tensor *made = NULL;
    if (flag && !(number_from(flag, &correction) && correction.imaginary == 0))
        return refuse(call, flag->span, "Invalid argument", "expected a number");
    TRY(find_target(call, &target));
    vke_status status = (strcmp(command_name(call), "var") == 0 ? vke_var : vke_std)(
        target.tensor, target.axis_count, &target.axis, false, real_part(correction), &made);
    return keep(call, status, &made) && give_reduced(call, made, result);
}

static bool run_softmax(struct call *call, struct value *result)
{
    struct target target;
    vke_tensor *made = NULL;
    TRY(find_target(call, &target));
    return give_made(call, vke_softmax(target.tensor, target.axis_count, &target.axis, &made),
                     &made, result);
}

// Puts the axis to reduce last, where one label and an ellipsis describe any rank.
static bool move_axis_last(struct call *call, const struct target *target, vke_tensor **view)
{
    int rank = vke_tensor_rank(target->tensor);
    int order[VKE_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis == rank - 1 ? target->axis : axis + (axis >= target->axis);
    return keep(call, vke_permute(target->tensor, rank, order, view), view);
}

// Whether a formula does arithmetic, as against only comparing and choosing.
static bool formula_can_wrap(const char *formula)
{
    static const char *const signs[] = {"+",    "-",   "*",   "^",       "sum",
                                        "prod", "abs", "add", "multiply"};
    for (size_t index = 0; index < sizeof signs / sizeof *signs; index++)
        if (strstr(formula, signs[index]))
            return true;
    return false;
}

// A number that joins a total in 64 bits may be as large, such as the total so far.
static bool read_start(struct call *call, bool is_wide, struct target *target)
{
    const struct value *fold = call_flag(call, "fold");
    if (!fold)
        return true;
    if (is_wide && fold->kind != VALUE_CUSTOM) {
        struct nested nested = {fold};
        vke_device *device = vke_tensor_device(target->tensor);
        TRY(nested_measure(call, &nested));
        TRY(upload(call, &nested, (struct placement){device, widest_integer(device)},
                   &target->start));
    } else {
        TRY(operand_like(call, fold, target->tensor, &target->start));
    }
    return vke_tensor_rank(target->start) == 0 ||
           refuse(call, fold->span, "Invalid argument", "expected a number");
}

// A formula may read its operand in any way, so that is copied whole.
static bool widen(struct call *call, vke_tensor **tensor)
{
    const vke_device *device = vke_tensor_device(*tensor);
    return widest_integer(device) == VKE_I64 ? cast_if_needed(call, VKE_I64, tensor)
                                             : refuse_without_i64(call, device);
}

static bool run_reduce(struct call *call, struct value *result)
{
    struct target target;
    TRY(check_formula(call, "vulkan matrix reduce 'sum(a * a)'; or name a reduction: vulkan "
                            "matrix reduce sum"));
    TRY(find_target(call, &target));
    const char *formula = call_argument(call, 0)->text;
    reducer reduce = find_reducer(formula);
    bool is_wide =
        is_number_from_i32(&target) && (reduce ? can_wrap(reduce) : formula_can_wrap(formula));
    TRY(read_start(call, is_wide, &target));
    if (reduce)
        return reduce_with(call, reduce, &target, result);
    TRY((!is_wide || widen(call, &target.tensor)) && prepend_start(call, &target));
    vke_tensor *operand = target.tensor;
    vke_tensor *made = NULL;
    TRY(target.axis_count == VKE_ALL_AXES || move_axis_last(call, &target, &operand));
    TRY(run_formula(call, target.axis_count == 1 ? "...i->..." : "...->", 1, &operand, &made));
    return give_reduced(call, made, result);
}

#define AXIS_FLAG                                                                                  \
    {                                                                                              \
        FLAG, "axis", TYPE_INT, "Give a matrix, reduced along this axis only; -1 is the last", 'a' \
    }
#define NATIVE_AXIS_FLAG                                                                           \
    {                                                                                              \
        FLAG, "axis", TYPE_INT, "Give a matrix, reduced along this axis only; not negative", 'a'   \
    }
#define CORRECTION_FLAG                                                                            \
    {                                                                                              \
        FLAG, "correction", TYPE_NUMBER, "Divide by the count less this: 0, or 1 for a sample"     \
    }
#define TEST_DETAILS "It gives a bool, or with --axis a matrix of 0 and 1."
#define TOTAL_DETAILS                                                                              \
    "Integers are taken in 64 bits. With --axis the result keeps their dtype, and wraps in it."

const struct command reduction_commands[] = {
    {.name = "vulkan matrix sum",
     .description = "Add up the elements.",
     .details = TOTAL_DETAILS,
     .search_terms = "total aggregate",
     .parameters = {NATIVE_AXIS_FLAG},
     .examples = {{"Of everything", "[[1 2] [3 4]] | vulkan matrix sum", "10.0"},
                  {"Of each column",
                   "[[1 2] [3 4]] | vulkan matrix sum --axis 0 | vulkan matrix into-nu",
                   "[4.0 6.0]"}},
     .run = run_named},
    {.name = "vulkan matrix prod",
     .description = "Multiply the elements together.",
     .details = TOTAL_DETAILS,
     .search_terms = "product aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of everything", "[[1 2] [3 4]] | vulkan matrix prod", "24.0"}},
     .run = run_named},
    {.name = "vulkan matrix mean",
     .description = "Take the mean of the elements.",
     .search_terms = "average avg aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of each row",
                   "[[1 2] [3 4]] | vulkan matrix mean --axis 1 | vulkan matrix into-nu",
                   "[1.5 3.5]"}},
     .run = run_named},
    {.name = "vulkan matrix var",
     .description = "Take the variance: the mean squared distance from the mean.",
     .search_terms = "variance spread ddof aggregate",
     .parameters = {AXIS_FLAG, CORRECTION_FLAG},
     .examples =
         {{"Of everything", "[1 2 3 4] | vulkan matrix var", "1.25"},
          {"Of each column, as a sample",
           "[[1 2] [3 8]] | vulkan matrix var --axis 0 --correction 1 | vulkan matrix into-nu",
           "[2.0 18.0]"}},
     .run = run_spread},
    {.name = "vulkan matrix std",
     .description = "Take the standard deviation: the root of the variance.",
     .search_terms = "stddev deviation spread ddof aggregate",
     .parameters = {AXIS_FLAG, CORRECTION_FLAG},
     .examples = {{"Of each row",
                   "[[1 3] [2 8]] | vulkan matrix std --axis 1 | vulkan matrix into-nu",
                   "[1.0 3.0]"}},
     .run = run_spread},
    {.name = "vulkan matrix norm",
     .description = "Take the Euclidean length: the root of the sum of the squares.",
     .search_terms = "linalg.norm length magnitude frobenius l2 aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of each row",
                   "[[3 4] [6 8]] | vulkan matrix norm --axis 1 | vulkan matrix into-nu",
                   "[5.0 10.0]"}},
     .run = run_named},
    {.name = "vulkan matrix any",
     .description = "Tell whether any element is other than 0.",
     .details = TEST_DETAILS,
     .search_terms = "some or nonzero aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of everything", "[[0 0] [0 4]] | vulkan matrix any", "true"}},
     .run = run_named},
    {.name = "vulkan matrix all",
     .description = "Tell whether every element is other than 0.",
     .details = TEST_DETAILS,
     .search_terms = "every and nonzero aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of each row",
                   "[[1 2] [0 4]] | vulkan matrix all --axis 1 | vulkan matrix into-nu",
                   "[1.0 0.0]"}},
     .run = run_named},
    {.name = "vulkan matrix max",
     .description = "Find the largest element, skipping NaN.",
     .search_terms = "maximum amax nanmax greatest aggregate",
     .parameters = {NATIVE_AXIS_FLAG},
     .examples = {{"Of everything", "[[1 NaN] [3 2]] | vulkan matrix max", "3.0"}},
     .run = run_named},
    {.name = "vulkan matrix min",
     .description = "Find the smallest element, skipping NaN.",
     .search_terms = "minimum amin nanmin least aggregate",
     .parameters = {AXIS_FLAG},
     .examples = {{"Of everything", "[[1 NaN] [3 2]] | vulkan matrix min", "1.0"}},
     .run = run_named},
    {.name = "vulkan matrix argmax",
     .description = "Find the position of the first largest element, or of the first NaN.",
     .details = "Without --axis, the position counts through all the elements in row-major order.",
     .search_terms = "index maximum where",
     .parameters = {AXIS_FLAG},
     .examples = {{"In each row",
                   "[[1 9] [8 2]] | vulkan matrix argmax --axis 1 | vulkan matrix into-nu",
                   "[1 0]"}},
     .run = run_named},
    {.name = "vulkan matrix argmin",
     .description = "Find the position of the first smallest element, or of the first NaN.",
     .details = "Without --axis, the position counts through all the elements in row-major order.",
     .search_terms = "index minimum where",
     .parameters = {AXIS_FLAG},
     .examples = {{"Among all", "[[5 9] [2 7]] | vulkan matrix argmin", "2"}},
     .run = run_named},
    {.name = "vulkan matrix softmax",
     .description = "Exponentiate the elements and scale them to sum to 1.",
     .search_terms = "normalize probability attention",
     .output = TYPE_CUSTOM,
     .parameters = {{FLAG, "axis", TYPE_INT, "Sum to 1 along this axis only; -1 is the last", 'a'}},
     .examples = {{"Of each row",
                   "[[0 0] [5 -inf]] | vulkan matrix softmax --axis 1 | vulkan matrix into-nu",
                   "[[0.5 0.5] [1.0 0.0]]"}},
     .run = run_softmax},
    {.name = "vulkan matrix reduce",
     .description = "Reduce the elements by a reduction's name, or by a formula.",
     .details = "The element is `a`. The name of a command does what that command does, so `reduce "
                "max` and `reduce min` skip NaN.\nIn a formula they pass it on: `reduce 'max(a)'` "
                "is NaN if any element is, and `reduce 'nanmax(a)'` skips it.",
     .search_terms = "fold aggregate norm logsumexp nansum nanmean",
     .parameters = {{REQUIRED, "formula", TYPE_ANY, "A reduction's name, or a formula that reduces",
                     .complete = complete_reduction},
                    AXIS_FLAG,
                    {FLAG, "fold", TYPE_ANY, "A number that is reduced as the first element", 'f'}},
     .examples = {{"By name", "[1 2 3] | vulkan matrix reduce sum --fold 10", "16.0"},
                  {"The length of each row",
                   "[[3 4] [6 8]] | vulkan matrix reduce 'sqrt(sum(a^2))' --axis 1 | vulkan matrix "
                   "into-nu",
                   "[5.0 10.0]"},
                  {"The name skips NaN", "[1 NaN 3] | vulkan matrix reduce max", "3.0"},
                  {"The formula passes NaN on", "[1 NaN 3] | vulkan matrix reduce 'max(a)'",
                   "NaN"}},
     .run = run_reduce},
    {0},
};
