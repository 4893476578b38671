// Arithmetic on elements, and the matrix product.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/elementwise.h"
#include "commands/operands.h"
#include "commands/totals.h"

#include <inttypes.h>
#include <math.h>

static bool broadcasts_to(const vke_tensor *tensor, const vke_tensor *target)
{
    int added = vke_tensor_rank(target) - vke_tensor_rank(tensor);
    TRY(added >= 0);
    for (int axis = 0; axis < vke_tensor_rank(tensor); axis++) {
        int64_t extent = vke_tensor_shape(tensor)[axis];
        TRY(extent == 1 || extent == vke_tensor_shape(target)[added + axis]);
    }
    return true;
}

// The input and the arguments, of which there must be two in all.
static bool gather_pair(struct call *call, struct operands *operands)
{
    const struct value *input = NULL;
    TRY(require_input(call, &input) && gather_operands(call, 0, operands));
    return operands->count == (int)call->request->arguments.count + 1 ||
           refuse(call, input->span, "Invalid input", "expected one matrix, not a list of them");
}

static bool combine(struct call *call, vke_arithmetic arithmetic, struct value *result)
{
    const struct value *other = &call->request->arguments.items[0];
    vke_tensor *left = NULL;
    vke_scalar number;
    if (!is_operand(other))
        return refuse(call, other->span, "Invalid argument", "expected a matrix, int, or float");
    if (number_from(other, &number))
        return input_operand(call, &left) &&
               apply_to_number(call, left, arithmetic, number, result);

    struct operands operands;
    TRY(gather_pair(call, &operands));
    left = operands.tensors[0];
    vke_tensor *right = operands.tensors[1];
    if (!call_switch(call, "broadcast") && !shapes_are_equal(left, right))
        return refuse(call, other->span, "Shape mismatch",
                      "shapes do not match: %s vs %s. Use --broadcast to enable broadcasting.",
                      tensor_shape_text(call, left), tensor_shape_text(call, right));
    if (!broadcasts_to(right, left))
        return refuse(call, other->span, "Broadcast error",
                      "shapes are not compatible for broadcasting") ||
               advise(call, "%s cannot be stretched to %s", tensor_shape_text(call, right),
                      tensor_shape_text(call, left));
    return apply_to_tensor(call, left, arithmetic, right, result);
}

static bool run_add(struct call *call, struct value *result)
{
    return combine(call, VKE_ADD, result);
}

static bool run_subtract(struct call *call, struct value *result)
{
    return combine(call, VKE_SUBTRACT, result);
}

static bool run_divide(struct call *call, struct value *result)
{
    return combine(call, VKE_DIVIDE, result);
}

static bool run_scale(struct call *call, struct value *result)
{
    const struct value *factor = &call->request->arguments.items[0];
    vke_tensor *tensor = NULL;
    vke_scalar number;
    if (!(factor->kind == VALUE_STRING ? number_from_text(factor, &number)
                                       : number_from(factor, &number)))
        return refuse(call, factor->span, "Invalid argument", "expected a number");
    return input_operand(call, &tensor) &&
           apply_to_number(call, tensor, VKE_MULTIPLY, number, result);
}

static bool read_bound(struct call *call, int place, double open, vke_scalar *bound)
{
    const struct value *given = &call->request->arguments.items[place];
    *bound = vke_real(open);
    return given->kind == VALUE_NOTHING || number_from(given, bound) ||
           refuse(call, given->span, "Invalid argument", "expected a number, or null for no bound");
}

static bool run_clip(struct call *call, struct value *result)
{
    vke_tensor *tensor = NULL;
    vke_tensor *made = NULL;
    vke_scalar low;
    vke_scalar high;
    TRY(read_bound(call, 0, -INFINITY, &low) && read_bound(call, 1, INFINITY, &high));
    TRY(input_operand(call, &tensor));
    return give_made(call, vke_clip(tensor, low, high, &made), &made, result);
}

static const char *matrix_text(struct call *call, const struct shape *shape)
{
    return call_print(call, "(%" PRId64 " x %" PRId64 ")", shape->extents[shape->rank - 2],
                      shape->extents[shape->rank - 1]);
}

// In the words of Nushell's own `matrix multiply`.
static bool check_product(struct call *call, const vke_tensor *first, const vke_tensor *second)
{
    struct shape left = shape_of(first);
    struct shape right = shape_of(second);
    if (left.rank == 0 || right.rank == 0)
        return refuse(call, call->head, "Unsupported dimensions",
                      "matrix multiply only supports 1D and 2D arrays, got shapes %s and %s",
                      tensor_shape_text(call, first), tensor_shape_text(call, second)) ||
               advise(call,
                      "batches of matrices work too; for a scalar, use `vulkan matrix scale`");
    int64_t columns = left.extents[left.rank - 1];
    int64_t rows = right.extents[right.rank > 1 ? right.rank - 2 : 0];
    if (columns == rows)
        return true;
    if (left.rank == 1 && right.rank == 1)
        return refuse(call, call->head, "Shape mismatch",
                      "vectors must have the same length: %" PRId64 " vs %" PRId64, columns, rows);
    return refuse(call, call->head, "Shape mismatch", "inner dimensions do not match: %s dot %s",
                  left.rank > 1 ? matrix_text(call, &left) : call_print(call, "%" PRId64, columns),
                  left.rank > 1 && right.rank > 1 ? matrix_text(call, &right)
                                                  : call_print(call, "%" PRId64, rows));
}

static bool run_multiply(struct call *call, struct value *result)
{
    struct value *arguments = &call->request->arguments;
    if (!call_switch(call, "multall"))
        arguments->count = 1;
    for (uint32_t index = 0; index < arguments->count; index++) {
        const struct value *other = &arguments->items[index];
        if (other->kind != VALUE_CUSTOM && other->kind != VALUE_LIST)
            return refuse(call, other->span, "Can't convert to matrix.",
                          "can't convert %s to matrix", value_type_name(other));
    }
    struct operands operands;
    TRY(gather_pair(call, &operands));
    vke_tensor **factors = operands.tensors;
    vke_tensor *product = factors[call_switch(call, "swap")];
    if (product != factors[0]) {
        factors[1] = factors[0];
        factors[0] = product;
    }
    for (int index = 1; index < operands.count; index++) {
        vke_tensor *left = product;
        vke_tensor *right = factors[index];
        TRY(check_product(call, left, right));
        bool gives_number = index == operands.count - 1 && vke_tensor_rank(left) == 1 &&
                            vke_tensor_rank(right) == 1;
        // What a longer chain has given so far may have wrapped, so the total starts anew.
        if (gives_number && operands.placement.dtype == VKE_I32)
            return give_total(call, &(struct total){TOTAL_MATRIX_PRODUCT, operands.count, factors},
                              result);
        TRY(keep(call, vke_matmul(left, right, &product), &product));
    }
    return give_result(call, product, result);
}

static bool run_map(struct call *call, struct value *result)
{
    const struct value *input = NULL;
    struct operands operands;
    static const char term[] = "...,";
    char *terms = NULL;
    vke_tensor *made = NULL;
    TRY(check_formula(call, "vulkan matrix map 'a * 2 + 1'"));
    TRY(require_input(call, &input) && gather_operands(call, 1, &operands));
    TRY(CALL_NEW(call, terms, operands.count * strlen(term)));
    for (size_t index = 0; index + 1 < operands.count * strlen(term); index++)
        terms[index] = term[index % strlen(term)];
    TRY(run_formula(call, call_print(call, "%s->...", terms), operands.count, operands.tensors,
                    &made));
    return give_matrix(call, made, result);
}

#define OTHER_OPERAND                                                                              \
    {REQUIRED, "other", TYPE_ANY, "A matrix of the same shape, or a number"},                      \
    {                                                                                              \
        FLAG, "broadcast", TYPE_NOTHING, "Stretch the other matrix to the input's shape", 'b'      \
    }

const struct command arithmetic_commands[] = {
    {.name = "vulkan matrix add",
     .description = "Add a matrix or a number, element by element.",
     .search_terms = "plus sum broadcast",
     .output = TYPE_CUSTOM,
     .parameters = {OTHER_OPERAND},
     .examples = {{"Add a number", "[1 2] | vulkan matrix add 10 | vulkan matrix into-nu",
                   "[11.0 12.0]"},
                  {"Add a row to every row",
                   "[[1 2] [3 4]] | vulkan matrix add --broadcast [10 20] | vulkan matrix into-nu",
                   "[[11.0 22.0] [13.0 24.0]]"}},
     .run = run_add},
    {.name = "vulkan matrix subtract",
     .description = "Subtract a matrix or a number, element by element.",
     .search_terms = "minus difference broadcast",
     .output = TYPE_CUSTOM,
     .parameters = {OTHER_OPERAND},
     .examples = {{"Subtract a vector",
                   "[5 7] | vulkan matrix subtract [1 2] | vulkan matrix into-nu", "[4.0 5.0]"}},
     .run = run_subtract},
    {.name = "vulkan matrix divide",
     .description = "Divide by a matrix or a number, element by element.",
     .search_terms = "quotient ratio broadcast",
     .output = TYPE_CUSTOM,
     .parameters = {OTHER_OPERAND},
     .examples = {{"Divide each row by its own number",
                   "[[2 4] [4 8]] | vulkan matrix divide -b [[2] [4]] | vulkan matrix into-nu",
                   "[[1.0 2.0] [1.0 2.0]]"}},
     .run = run_divide},
    {.name = "vulkan matrix scale",
     .description = "Multiply every element by a number.",
     .search_terms = "times scalar factor",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "scalar", TYPE_ANY, "The number"}},
     .examples = {{"Halve", "[2 5] | vulkan matrix scale 0.5 | vulkan matrix into-nu",
                   "[1.0 2.5]"}},
     .run = run_scale},
    {.name = "vulkan matrix clip",
     .description = "Keep every element between two numbers.",
     .search_terms = "clamp limit bound saturate",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "low", TYPE_ANY, "The least value, or null for none"},
                    {REQUIRED, "high", TYPE_ANY, "The greatest value, or null for none"}},
     .examples = {{"Between 0 and 1", "[-2 0.5 3] | vulkan matrix clip 0 1 | vulkan matrix into-nu",
                   "[0.0 0.5 1.0]"},
                  {"Only from below", "[-2 3] | vulkan matrix clip 0 null | vulkan matrix into-nu",
                   "[0.0 3.0]"}},
     .run = run_clip},
    {.name = "vulkan matrix multiply",
     .description = "Take the matrix product.",
     .details = "A vector on either side loses its axis, so two vectors give a number, for which "
                "integers are taken in 64 bits.\nLeading axes "
                "are batches, and broadcast.",
     .search_terms = "matmul dot inner product gemm batch bmm",
     .parameters = {{REQUIRED, "other", TYPE_ANY, "The right factor"},
                    {REST, "rest", TYPE_ANY, "Further factors, which count only with --multall"},
                    {FLAG, "swap", TYPE_NOTHING, "Exchange the first two factors", 's'},
                    {FLAG, "multall", TYPE_NOTHING, "Multiply by all the factors in turn", 'a'}},
     .examples = {{"Two matrices",
                   "[[1 2] [3 4]] | vulkan matrix multiply [[5 6] [7 8]] | vulkan matrix into-nu",
                   "[[19.0 22.0] [43.0 50.0]]"},
                  {"Two vectors", "[1 2 3] | vulkan matrix multiply [4 5 6]", "32.0"}},
     .run = run_multiply},
    {.name = "vulkan matrix map",
     .description = "Apply a formula to every element.",
     .details = "The element is `a`. Further operands are `b`, `c` and so on, and broadcast.",
     .search_terms = "each apply elementwise function ufunc vectorize where exp log sqrt abs power",
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "formula", TYPE_ANY, "A formula, or a function's name",
                     .complete = complete_function},
                    {REST, "operands", TYPE_ANY, "Further operands"}},
     .examples = {{"A formula", "[-1 2] | vulkan matrix map 'relu(a) + 1' | vulkan matrix into-nu",
                   "[1.0 3.0]"},
                  {"A function", "[4 9] | vulkan matrix map sqrt | vulkan matrix into-nu",
                   "[2.0 3.0]"},
                  {"A mask", "[1 5] | vulkan matrix map 'a > b' [2 2] | vulkan matrix into-nu",
                   "[0.0 1.0]"}},
     .run = run_map},
    {0},
};
