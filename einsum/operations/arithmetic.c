// The matrix product, and arithmetic element by element.
#include "einsum/operations/scalar.h"
#include "einsum/operations/writing.h"
#include "runtime/numbers.h"
#include "shaders/functions.h"

#include <inttypes.h>
#include <math.h>

static const struct arithmetic {
    const char *name;
    enum function_id function;
    bool is_reversed;
} arithmetics[] = {
    [VKE_ADD] = {"add", FUNCTION_ADD},
    [VKE_SUBTRACT] = {"subtract", FUNCTION_SUBTRACT},
    [VKE_MULTIPLY] = {"multiply", FUNCTION_MULTIPLY},
    [VKE_DIVIDE] = {"divide", FUNCTION_DIVIDE},
    [VKE_REVERSE_SUBTRACT] = {"subtract", FUNCTION_SUBTRACT, true},
    [VKE_REVERSE_DIVIDE] = {"divide", FUNCTION_DIVIDE, true},
};

static vke_status find_arithmetic(vke_arithmetic arithmetic, const struct arithmetic **row)
{
    if ((unsigned)arithmetic >= COUNT_OF(arithmetics))
        return fail(VKE_ERROR_ARGUMENT, "%d is not a vke_arithmetic", (int)arithmetic);
    *row = &arithmetics[arithmetic];
    return VKE_OK;
}

static vke_dtype dtype_of_result(const struct arithmetic *row, vke_dtype dtype)
{
    return functions[row->function].kinds & dtype_facts[dtype].kind ? dtype : VKE_F64;
}

static void write_formula(struct text *spec, const struct arithmetic *row, const char *other)
{
    text_format(spec, "; %s %s %s", row->is_reversed ? other : "a", functions[row->function].name,
                row->is_reversed ? "a" : other);
}

// Lines the shapes up at their ends, and checks all but the last `skipped` axes.
static vke_status check_broadcast(const char *operation, const vke_tensor *left,
                                  const vke_tensor *right, int skipped)
{
    int left_rank = vke_tensor_rank(left), right_rank = vke_tensor_rank(right);
    for (int back = skipped + 1; back <= smaller(left_rank, right_rank); back++) {
        int64_t first = vke_tensor_shape(left)[left_rank - back],
                second = vke_tensor_shape(right)[right_rank - back];
        if (first != second && first != 1 && second != 1)
            return fail(VKE_ERROR_SHAPE,
                        "%s: the shapes %s and %s do not broadcast: axis %d is %" PRId64
                        " in one and %" PRId64 " in the other, and neither is 1",
                        operation, shape_text_of(left).text, shape_text_of(right).text, -back,
                        first, second);
    }
    return VKE_OK;
}

vke_status vke_matmul(vke_tensor *left, vke_tensor *right, vke_tensor **result)
{
    static const char *const specs[2][2] = {{"k,k->", "k,...kj->...j"},
                                            {"...ik,k->...i", "...ik,...kj->...ij"}};
    BEGIN_OPERATION(left, result);
    REQUIRE(right);
    int left_rank = vke_tensor_rank(left), right_rank = vke_tensor_rank(right);
    if (left_rank == 0 || right_rank == 0)
        return fail(VKE_ERROR_SHAPE, "matmul: the shapes are %s and %s, but each needs an axis",
                    shape_text_of(left).text, shape_text_of(right).text);
    int64_t columns = vke_tensor_shape(left)[left_rank - 1],
            rows = vke_tensor_shape(right)[larger(right_rank - 2, 0)];
    if (columns != rows)
        return fail(VKE_ERROR_SHAPE,
                    "matmul: the shapes %s and %s do not fit: the first has %" PRId64
                    " columns, but the second has %" PRId64 " rows",
                    shape_text_of(left).text, shape_text_of(right).text, columns, rows);
    TRY(check_broadcast("matmul", left, right, 2));
    return without_position(
        vke_einsum(specs[left_rank > 1][right_rank > 1], 2, (vke_tensor *[]){left, right}, result));
}

static vke_status combine(vke_arithmetic arithmetic, vke_tensor *left, vke_tensor *right,
                          vke_tensor **result)
{
    const struct arithmetic *row = NULL;
    TRY(find_arithmetic(arithmetic, &row));
    if (!right)
        return fail(VKE_ERROR_ARGUMENT, "vke_%s: `right` is null", row->name);
    TRY(check_broadcast(row->name, left, right, 0));
    struct text spec = {0};
    text_format(&spec, "...,...->...");
    write_formula(&spec, row, "b");
    return run_written(&spec, 2, (vke_tensor *[]){left, right}, result);
}

vke_status vke_add(vke_tensor *left, vke_tensor *right, vke_tensor **result)
{
    BEGIN_OPERATION(left, result);
    return combine(VKE_ADD, left, right, result);
}

vke_status vke_subtract(vke_tensor *left, vke_tensor *right, vke_tensor **result)
{
    BEGIN_OPERATION(left, result);
    return combine(VKE_SUBTRACT, left, right, result);
}

vke_status vke_multiply(vke_tensor *left, vke_tensor *right, vke_tensor **result)
{
    BEGIN_OPERATION(left, result);
    return combine(VKE_MULTIPLY, left, right, result);
}

vke_status vke_divide(vke_tensor *left, vke_tensor *right, vke_tensor **result)
{
    BEGIN_OPERATION(left, result);
    return combine(VKE_DIVIDE, left, right, result);
}

vke_status vke_apply_scalar(vke_tensor *tensor, vke_arithmetic arithmetic, vke_scalar scalar,
                            vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    const struct arithmetic *row = NULL;
    struct scalar_operand other;
    TRY(find_arithmetic(arithmetic, &row));
    vke_dtype dtype = dtype_of_result(row, scalar_dtype_beside(scalar, vke_tensor_dtype(tensor)));
    TRY(scalar_operand_create(row->name, vke_tensor_device(tensor), dtype, scalar, 'b', &other));
    struct text spec = {0};
    text_format(&spec, "...%s->...", other.tensor ? "," : "");
    write_formula(&spec, row, other.literal.text);
    vke_status status =
        run_written(&spec, other.tensor ? 2 : 1, (vke_tensor *[]){tensor, other.tensor}, result);
    vke_tensor_release(other.tensor);
    return status;
}

// `open` is the infinity that bounds nothing on this side.
static vke_status write_bound(vke_tensor *tensor, vke_scalar bound, double open,
                              struct literal *literal)
{
    struct scalar_operand operand;
    vke_dtype dtype = vke_tensor_dtype(tensor);
    double real = 0;
    TRY(scalar_as_real("clip", bound, &real));
    if (real == open && dtype_facts[dtype].kind == KIND_INTEGER)
        bound = vke_integer(open > 0 ? dtype_facts[dtype].greatest : dtype_facts[dtype].least);
    TRY(scalar_operand_create("clip", vke_tensor_device(tensor), scalar_dtype_beside(bound, dtype),
                              bound, 'b', &operand));
    *literal = operand.literal;
    return VKE_OK;
}

vke_status vke_clip(vke_tensor *tensor, vke_scalar low, vke_scalar high, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    struct literal lowest, highest;
    TRY(check_kind("clip", vke_tensor_dtype(tensor), functions[FUNCTION_CLIP].kinds));
    TRY(write_bound(tensor, low, -INFINITY, &lowest));
    TRY(write_bound(tensor, high, INFINITY, &highest));
    struct text spec = {0};
    text_format(&spec, "...->...; clip(a, %s, %s)", lowest.text, highest.text);
    return run_written(&spec, 1, &tensor, result);
}

vke_status vke_apply_vector_in_place(vke_tensor *tensor, vke_arithmetic arithmetic,
                                     vke_tensor *vector, int axis)
{
    REQUIRE(tensor);
    REQUIRE(vector);
    const struct arithmetic *row = NULL;
    int rank = vke_tensor_rank(tensor);
    TRY(find_arithmetic(arithmetic, &row));
    vke_dtype own = vke_tensor_dtype(tensor),
              result = dtype_of_result(row, dtype_promoted(own, vke_tensor_dtype(vector)));
    if (dtype_facts[result].kind != dtype_facts[own].kind)
        return fail(VKE_ERROR_DTYPE,
                    "%s gives %s here, which the tensor of %s cannot hold in place", row->name,
                    dtype_facts[result].name, dtype_facts[own].name);
    TRY(resolve_axis(row->name, rank, &axis));
    const int64_t *length = &vke_tensor_shape(tensor)[axis];
    if (!shapes_equal(1, length, vke_tensor_rank(vector), vke_tensor_shape(vector)))
        return fail(VKE_ERROR_SHAPE,
                    "%s: a vector along axis %d of the shape %s must have the shape %s, not %s",
                    row->name, axis, shape_text_of(tensor).text, shape_text(1, length).text,
                    shape_text_of(vector).text);
    struct text spec = {0};
    write_labels(&spec, rank, 0, "");
    text_format(&spec, ",");
    write_label(&spec, axis);
    text_format(&spec, "->");
    write_labels(&spec, rank, 0, "");
    write_formula(&spec, row, "b");
    return run_written_into(&spec, 2, (vke_tensor *[]){tensor, vector}, tensor);
}
