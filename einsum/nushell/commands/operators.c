// Operators with a matrix on the left, as Nushell's own `matrix` has them.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/elementwise.h"
#include "commands/operands.h"

#include <inttypes.h>

// Nushell's `matrix` equals a number when it is this close.
#define TOLERANCE "2.220446049250313e-16"

static const struct operation {
    const char *name;
    enum { ARITHMETIC, POWER, EQUAL, UNEQUAL, ORDER } kind;
    vke_arithmetic arithmetic;
    // For comparisons, which count the elements that pass this test. Those that do not hold for all
    // count the exceptions.
    const char *test, *test_with_number;
} operations[] = {
    {"Add", ARITHMETIC, VKE_ADD},
    {"Subtract", ARITHMETIC, VKE_SUBTRACT},
    {"Multiply", ARITHMETIC, VKE_MULTIPLY},
    {"Divide", ARITHMETIC, VKE_DIVIDE},
    {"Pow", POWER},
    {"Equal", EQUAL, .test = "a != b", "1 - (abs(a - b) < " TOLERANCE ")"},
    {"NotEqual", UNEQUAL, .test = "a != b", "abs(a - b) >= " TOLERANCE},
    {"LessThan", ORDER, .test = "1 - (a < b)"},
    {"LessThanOrEqual", ORDER, .test = "1 - (a <= b)"},
    {"GreaterThan", ORDER, .test = "1 - (a > b)"},
    {"GreaterThanOrEqual", ORDER, .test = "1 - (a >= b)"},
};

static bool refuse_operands(struct call *call, const char *help)
{
    const struct value *right = &call->request->operand;
    const char *type = right->kind == VALUE_CUSTOM ? "matrix" : value_type_name(right);
    call_fail(call, call->head, "Incompatible operands",
              "does not operate between 'matrix' and '%s'", type);
    call_add_label(call, call->request->input.span, "matrix");
    call_add_label(call, right->span, type);
    return advise(call, "%s", help);
}

static bool holds_anywhere(struct call *call, const char *test, vke_tensor *left, vke_tensor *right,
                           bool *holds)
{
    vke_tensor *count = NULL;
    const char *spec = call_print(call, "...,...->; sum(%s)", test);
    TRY(keep(call, vke_einsum(spec, 2, (vke_tensor *[]){left, right}, &count), &count));
    return download_truth(call, count, holds);
}

bool compare_equal(struct call *call, vke_tensor *left, vke_tensor *right, struct value *result)
{
    bool differ = vke_tensor_device(left) != vke_tensor_device(right) ||
                  vke_tensor_dtype(left) != vke_tensor_dtype(right) ||
                  !shapes_are_equal(left, right);
    TRY(differ || holds_anywhere(call, "a != b", left, right, &differ));
    *result = value_bool(!differ);
    return true;
}

static bool compare(struct call *call, const struct operation *operation, vke_tensor *left,
                    struct value *result)
{
    const struct value *operand = &call->request->operand;
    bool is_number = operand->kind != VALUE_CUSTOM;
    vke_tensor *right = NULL;
    TRY(operand_beside(call, operand, left, &right));
    bool is_loose =
        is_number && operation->test_with_number && !dtype_is_integer(vke_tensor_dtype(right));
    bool is_found = !is_number && !shapes_are_equal(left, right);
    if (is_found && operation->kind == ORDER)
        return refuse_operands(call, "cannot compare matrices with different shapes");
    TRY(is_found || holds_anywhere(call, is_loose ? operation->test_with_number : operation->test,
                                   left, right, &is_found));
    *result = value_bool(is_found == (operation->kind == UNEQUAL));
    return true;
}

// The exponent is written into the formula, where a whole one suits negative bases too.
static bool raise_to_number(struct call *call, vke_tensor *base, vke_scalar exponent,
                            struct value *result)
{
    if (exponent.imaginary != 0)
        return refuse_operands(call, "an exponent must be real");
    vke_tensor *made = NULL;
    const char *spec = exponent.is_integer
                           ? call_print(call, "...->...; a^%" PRId64, exponent.integer)
                           : call_print(call, "...->...; a^%.17g", exponent.real);
    return give_made(call, vke_einsum(spec, 1, &base, &made), &made, result);
}

static bool calculate(struct call *call, const struct operation *operation, vke_tensor *left,
                      struct value *result)
{
    vke_scalar number;
    if (number_from(&call->request->operand, &number))
        return operation->kind == POWER
                   ? raise_to_number(call, left, number, result)
                   : apply_to_number(call, left, operation->arithmetic, number, result);
    vke_tensor *pair[2] = {left};
    vke_tensor *made = NULL;
    TRY(operand_beside(call, &call->request->operand, left, &pair[1]));
    if (!shapes_are_equal(left, pair[1]))
        return refuse_operands(call, "shapes do not match");
    if (operation->kind == POWER)
        return give_made(call, vke_einsum("...,...->...; a^b", 2, pair, &made), &made, result);
    return apply_to_tensor(call, left, operation->arithmetic, pair[1], result);
}

bool serve_operator(struct call *call, vke_tensor *left, struct value *result)
{
    const struct value *right = &call->request->operand;
    for (size_t index = 0; index < sizeof operations / sizeof *operations; index++) {
        const struct operation *operation = &operations[index];
        if (strcmp(operation->name, call->request->name) != 0)
            continue;
        if (!is_operand(right) || right->kind == VALUE_LIST)
            return refuse_operands(call, operation->test ? "expected a matrix or numeric scalar"
                                                         : "expected a matrix or scalar");
        return (operation->test ? compare : calculate)(call, operation, left, result);
    }
    call_fail(call, call->head, "Unsupported operator", "does not support 'matrix'");
    call_add_label(call, call->request->input.span, "matrix");
    return false;
}
