// Walks the table of functions: each row that a formula can name, in each dtype. One shader serves
// many rows, by computing function n in row n of a matrix.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/forced.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST = 1040 };

static const int64_t lengths[] = {0,  2,  3,  4,   5,   15,  16,  17,  31,  32,   33,
                                  63, 64, 65, 127, 128, 129, 255, 257, 513, 1025, LONGEST};

struct batch {
    vke_dtype dtype;
    int count;
    enum function_id rows[FUNCTION_COUNT];
    element arguments[NODE_MAX_ARGUMENTS][FUNCTION_COUNT * LONGEST];
    element expected[FUNCTION_COUNT * LONGEST];
};

static void write_call(enum function_id id, struct text *spec)
{
    static const char *const arguments[] = {"1", "a", "a, b", "a, b, c"};
    const struct function *function = &functions[id];
    if (function->notation != NOTATION_OPERATOR)
        text_format(spec, "%s(%s)", function->name,
                    arguments[function->notation == NOTATION_SEEDED ? 0 : function->arity]);
    else
        text_format(spec, function->arity == 1 ? "%s a" : "a %s b", function->name);
}

static void write_spec(const struct batch *batch, struct text *spec)
{
    text_format(spec, "fi,fi,fi->fi; ");
    for (int row = 0; row < batch->count; row++) {
        text_format(spec, "where(index(f) == %d, ", row);
        write_call(batch->rows[row], spec);
        text_format(spec, ", ");
    }
    text_format(spec, "c");
    for (int row = 0; row < batch->count; row++)
        text_format(spec, ")");
}

// The first elements run through every combination of special values. Complex products and
// quotients overflow in their parts before the result does, so they get no extreme numbers.
static element draw(vke_dtype dtype, int place, int index, uint64_t *state)
{
    static const long double parts[] = {0, -2, 3, INFINITY, NAN};
    enum { PARTS = COUNT_OF(parts) };
    if (dtype_facts[dtype].kind == KIND_COMPLEX) {
        int own = place == 1 ? index / (PARTS * PARTS) : index;
        if (place < 2 && index < PARTS * PARTS * PARTS * PARTS)
            return element_of(parts[own % PARTS], parts[own / PARTS % PARTS]);
        return element_of(random_between(state, -4, 4), random_between(state, -4, 4));
    }
    long double specials[MAX_SPECIAL_VALUES];
    int count = special_values(dtype, specials);
    if (place < 2 && index < count * count)
        return specials[place == 1 ? index / count : index % count];
    long double any = random_of_any_size(state, dtype);
    bool is_normal = fabsl(any) >= ldexpl(1, format_of(dtype_facts[dtype].compute).least_exponent);
    return index % 2 && is_normal ? any : random_between(state, -4, 4);
}

static void fill(struct batch *batch)
{
    uint64_t state = batch->dtype;
    for (int index = 0; index < batch->count * LONGEST; index++) {
        element own[NODE_MAX_ARGUMENTS];
        for (int place = 0; place < NODE_MAX_ARGUMENTS; place++)
            batch->arguments[place][index] = own[place] =
                element_rounded(batch->dtype, draw(batch->dtype, place, index % LONGEST, &state));
        batch->expected[index] = reference_function(
            batch->rows[index / LONGEST], type_of_dtype(dtype_facts[batch->dtype].compute), own);
    }
}

// Correctly rounded, but for what Vulkan allows a division and elementary.c its functions. In 16
// bits that is the error before the last rounding.
static bool is_close(enum function_id function, vke_dtype dtype, element actual, element expected)
{
    int precision = format_of(dtype_facts[dtype].compute).precision;
    double limit = functions[function].uses & USES_ELEMENTARY                         ? 4
                   : function == FUNCTION_DIVIDE || function == FUNCTION_FLOOR_DIVIDE ? 2.5
                                                                                      : 0.501;
    if (dtype_facts[dtype].kind == KIND_COMPLEX)
        return element_matches(actual, expected, ldexp(8, -precision));
    if (precision > format_of(dtype).precision)
        limit = 0.5 + ldexp(limit, format_of(dtype).precision - precision);
    return error_in_ulp(dtype, creall(actual), creall(expected)) <= limit;
}

// Returns false on a wrong result.
static bool check_length(const struct batch *batch, const char *spec, vke_tensor *const whole[],
                         int64_t length)
{
    vke_tensor *operands[NODE_MAX_ARGUMENTS];
    for (int place = 0; place < NODE_MAX_ARGUMENTS; place++)
        operands[place] = corner_of(whole[place], batch->count, length);
    element *results = einsum_elements(spec, NODE_MAX_ARGUMENTS, operands);
    bool is_right = true;
    for (int row = 0; row < batch->count; row++) {
        for (int64_t index = 0, at = (int64_t)row * LONGEST; index < length; index++, at++) {
            element actual = results[row * length + index];
            if (is_close(batch->rows[row], batch->dtype, actual, batch->expected[at]))
                continue;
            element x = batch->arguments[0][at], y = batch->arguments[1][at];
            cr_expect_fail("%s of %Lg%+Lgi and %Lg%+Lgi in %s is %Lg%+Lgi, not %Lg%+Lgi",
                           functions[batch->rows[row]].glsl, creall(x), cimagl(x), creall(y),
                           cimagl(y), vke_dtype_name(batch->dtype), creall(actual), cimagl(actual),
                           creall(batch->expected[at]), cimagl(batch->expected[at]));
            is_right = false;
            break;
        }
    }
    free(results);
    for (int place = 0; place < NODE_MAX_ARGUMENTS; place++)
        vke_tensor_release(operands[place]);
    return is_right;
}

static bool is_long(enum function_id id)
{
    return functions[id].uses & (USES_ELEMENTARY | USES_QUOTIENTS);
}

// elementary.c checks these, special values included, in each type that they are computed in.
static bool is_left_to_elementary(enum function_id id, vke_dtype dtype)
{
    bool is_periodic = id == FUNCTION_SIN || id == FUNCTION_COS || id == FUNCTION_TANH;
    return functions[id].uses & USES_FURTHER_ELEMENTARY ||
           (is_periodic && dtype_facts[dtype].kind == KIND_COMPLEX);
}

// The seeded functions are in random.c.
static void check_functions(vke_dtype dtype, bool are_long)
{
    static struct batch batch;
    batch.dtype = dtype;
    batch.count = 0;
    for (enum function_id id = 0; id < FUNCTION_COUNT; id++)
        if (functions[id].notation != NOTATION_NONE && functions[id].notation != NOTATION_SEEDED &&
            functions[id].kinds & dtype_facts[dtype].kind && !is_left_to_elementary(id, dtype) &&
            is_long(id) == are_long)
            batch.rows[batch.count++] = id;
    if (batch.count == 0)
        return;
    fill(&batch);
    struct text spec = {0};
    write_spec(&batch, &spec);
    vke_tensor *whole[NODE_MAX_ARGUMENTS];
    for (int place = 0; place < NODE_MAX_ARGUMENTS; place++)
        whole[place] = tensor_of(dtype, SHAPE(batch.count, LONGEST), batch.arguments[place]);
    for (int index = 0; index < COUNT_OF(lengths); index++)
        if (!check_length(&batch, spec.data, whole, lengths[index]))
            break;
    for (int place = 0; place < NODE_MAX_ARGUMENTS; place++)
        vke_tensor_release(whole[place]);
    text_free(&spec);
}

TEST_EACH_DTYPE(functions, every_row)
{
    test_force_tiled("map");
    check_functions(dtype, false);
    // All of these in one shader are too long for a tile to unroll.
    test_force_kernel(&kernels[0], NULL);
    check_functions(dtype, true);
}

static void expect_refusal(const char *spec, vke_tensor *operand)
{
    vke_tensor *result = NULL;
    cr_expect_eq(vke_einsum(spec, OPERANDS(operand, operand, operand), &result), VKE_ERROR_DTYPE,
                 "%s in %s", spec, vke_dtype_name(vke_tensor_dtype(operand)));
    vke_tensor_release(result);
}

// Integers are promoted instead.
Test(functions, rows_refuse_the_complex_dtypes_that_they_do_not_list)
{
    for (vke_dtype dtype = 0; dtype_is_valid(dtype); dtype++) {
        if (!test_has_dtype(dtype) || dtype_facts[dtype].kind != KIND_COMPLEX)
            continue;
        vke_tensor *operand = tensor_of(dtype, SHAPE(2), (element[]){1, 2});
        for (enum function_id id = 0; id < FUNCTION_COUNT; id++) {
            // A random number is real, and so may join complex ones.
            unsigned kinds = functions[id].kinds |
                             (functions[id].notation == NOTATION_SEEDED ? KIND_COMPLEX : 0);
            if (functions[id].notation == NOTATION_NONE || kinds & dtype_facts[dtype].kind)
                continue;
            struct text spec = {0};
            text_format(&spec, "i,i,i->i; ");
            write_call(id, &spec);
            expect_refusal(spec.data, operand);
            text_free(&spec);
        }
        for (const struct reduction *row = reductions; row < reductions + REDUCTION_COUNT; row++) {
            struct text spec = {0};
            text_format(&spec, "i,i,i->%s; %s[i](a)", row->form == FORM_NORMALISED ? "i" : "",
                        row->name);
            if (!(row->kinds & dtype_facts[dtype].kind))
                expect_refusal(spec.data, operand);
            text_free(&spec);
        }
        vke_tensor_release(operand);
    }
}
