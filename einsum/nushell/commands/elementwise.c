#include "commands/elementwise.h"

#include "commands/resident.h"

bool apply_to_number(struct call *call, vke_tensor *left, vke_arithmetic arithmetic,
                     vke_scalar right, struct value *result)
{
    vke_tensor *made = NULL;
    return give_made(call, vke_apply_scalar(left, arithmetic, right, &made), &made, result);
}

bool apply_to_tensor(struct call *call, vke_tensor *left, vke_arithmetic arithmetic,
                     vke_tensor *right, struct value *result)
{
    static vke_status (*const functions[])(vke_tensor *, vke_tensor *,
                                           vke_tensor **) = {[VKE_ADD] = vke_add,
                                                             [VKE_SUBTRACT] = vke_subtract,
                                                             [VKE_MULTIPLY] = vke_multiply,
                                                             [VKE_DIVIDE] = vke_divide};
    vke_tensor *made = NULL;
    return give_made(call, functions[arithmetic](left, right, &made), &made, result);
}

bool check_formula(struct call *call, const char *example)
{
    const struct value *formula = &call->request->arguments.items[0];
    if (formula->kind == VALUE_STRING && strlen(formula->text) == formula->count)
        return true;
    return refuse(call, formula->span, "Invalid formula", "%s",
                  formula->kind == VALUE_CLOSURE ? "a closure cannot run on a GPU"
                                                 : "expected a formula, as a string") ||
           advise(call, "write a formula, in which `a` is the element: %s", example);
}

// Operands are named by one letter, or by `a` and a number.
static bool is_function_name(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789");
    return strspn(text, "abcdefghijklmnopqrstuvwxyz") > 1 && text[length] == '\0' &&
           strcmp(text, "inf") != 0 && strcmp(text, "nan") != 0 && strcmp(text, "pi") != 0;
}

bool run_formula(struct call *call, const char *subscripts, int count, vke_tensor *const operands[],
                 vke_tensor **result)
{
    const struct value *formula = call_argument(call, 0);
    const char *spec = call_print(call, "%s;%s%s", subscripts, formula->text,
                                  is_function_name(formula->text) ? "(a)" : "");
    TRY(spec_succeeded(call, vke_einsum(spec, count, operands, result), formula,
                       strlen(subscripts) + 1));
    return keep(call, VKE_OK, result);
}
