// Every row of the tables of functions and reductions, against finite differences.
#include "planner/gradient/derivatives.h"
#include "runtime/text.h"
#include "tests/gradients/support.h"

// Rows share a formula, as each shader takes long to compile.
enum { FUNCTIONS_AT_ONCE = 14 };

// The elements are where every function is real and finite.
static void check_formula(struct text *spec, vke_dtype dtype, int count, struct shape shape)
{
    uint64_t state = spec->length;
    vke_tensor *operands[NODE_MAX_ARGUMENTS] = {0};
    for (int index = 0; index < count; index++)
        operands[index] = uniform_tensor(dtype, shape, 0.1, 0.9, &state);
    cr_expect_eq(expect_like_differences(spec->data, count, operands), count, "%s", spec->data);
    for (int index = 0; index < count; index++)
        vke_tensor_release(operands[index]);
    text_free(spec);
}

static void write_call(const struct function *row, struct text *spec)
{
    static const char *const lists[] = {"", "a", "a, b", "a, b, c"};
    if (row->notation == NOTATION_SEEDED)
        text_format(spec, "a * %s(1)", row->name);
    else if (row->notation == NOTATION_OPERATOR)
        text_format(spec, row->arity == 2 ? "(a %s b)" : "(%s a)", row->name);
    else if (row == &functions[FUNCTION_WHERE])
        text_format(spec, "where(real(a) < 0.5, b, c)");
    else
        text_format(spec, "%s(%s)", row->name, lists[row->arity]);
}

static void check_functions(vke_dtype dtype)
{
    test_require_dtype(dtype);
    struct text spec = {0};
    for (int id = 0, count = 0; id < FUNCTION_COUNT; id++) {
        if (functions[id].notation != NOTATION_NONE &&
            functions[id].kinds & dtype_facts[dtype].kind) {
            // Each has a weight of its own, so that no two faults cancel.
            text_format(&spec, "%s %d * ", count++ == 0 ? "i,i,i->i;" : " +", id);
            write_call(&functions[id], &spec);
        }
        if (count == FUNCTIONS_AT_ONCE || (count > 0 && id == FUNCTION_COUNT - 1)) {
            check_formula(&spec, dtype, NODE_MAX_ARGUMENTS, SHAPE(24));
            count = 0;
        }
    }
}

Test(tables, real_functions)
{
    check_functions(VKE_F64);
}

Test(tables, complex_functions)
{
    check_functions(VKE_C128);
}

static void check_reductions(vke_dtype dtype)
{
    test_require_dtype(dtype);
    struct text spec = {0};
    text_format(&spec, "ij->ij; 0");
    for (int id = 0; id < NAMED_FOLD_COUNT; id++)
        if (reductions[id].kinds & dtype_facts[dtype].kind && reductions[id].form != FORM_RANKED)
            text_format(&spec, " + %d * %s[j](a)", id + 1, reductions[id].name);
    check_formula(&spec, dtype, 1, SHAPE(2, 3));
}

Test(tables, real_reductions)
{
    check_reductions(VKE_F64);
}

Test(tables, complex_reductions)
{
    check_reductions(VKE_C128);
}

Test(tables, every_row_that_a_spec_can_name_has_a_derivative)
{
    for (int id = 0; id < FUNCTION_COUNT; id++)
        cr_expect(functions[id].notation == NOTATION_NONE ||
                      derivative_exists(&function_derivatives[id]),
                  "%s", functions[id].name);
    for (int id = 0; id < NAMED_FOLD_COUNT; id++)
        cr_expect(reduction_gives_positions(&reductions[id]) ||
                      reduction_derivatives[id].is_lowered ||
                      derivative_exists(&reduction_derivatives[id]),
                  "%s", reductions[id].name);
}
