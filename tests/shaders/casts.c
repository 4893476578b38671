// Every cast between dtypes, and every bit pattern of the 16-bit ones.
#include "runtime/numbers.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VALUES = 8192, PATTERNS = 1 << 16 };

static element cast_on_host(vke_dtype dtype, element value)
{
    if (dtype_facts[dtype].kind != KIND_INTEGER)
        return element_rounded(dtype, value);
    long double real = creall(value);
    return isnan(real)
               ? 0
               : fminl(fmaxl(truncl(real), dtype_facts[dtype].least), dtype_facts[dtype].greatest);
}

// Halfway between two numbers of the target, or one step of the source to either side. Rounding
// twice gets those wrong.
static long double near_a_tie(vke_dtype source, vke_dtype target, uint64_t *state)
{
    long double value = random_of_any_size(state, random_below(state, 2) ? source : target);
    value = creall(cast_on_host(target, value));
    if (value == 0 || !isfinite(value))
        return value;
    int exponent = (int)larger(ilogbl(value), format_of(target).least_exponent);
    long double tie = value + ldexpl(1, exponent - format_of(target).precision);
    long double step = dtype_facts[source].kind == KIND_INTEGER
                           ? 1
                           : ldexpl(2, ilogbl(value) - format_of(source).precision);
    return tie + step * (long double)(random_below(state, 3) - 1);
}

static void draw_values(vke_dtype source, vke_dtype target, element values[MAX_VALUES])
{
    uint64_t state = source * DTYPE_COUNT + target;
    long double parts[MAX_VALUES];
    int count = special_values(source, parts);
    count += special_values(target, parts + count);
    // Around where the target overflows or saturates.
    struct format format = format_of(target);
    long double end = dtype_facts[target].kind == KIND_INTEGER
                          ? ldexpl(1, format.precision)
                          : ldexpl(2 - ldexpl(1, -format.precision), format.max_exponent);
    for (int step = -4; step <= 4; step++) {
        parts[count++] = end * (1 + ldexpl(step, -format_of(source).precision));
        parts[count++] = -end * (1 + ldexpl(step, -format_of(source).precision));
    }
    for (; count < MAX_VALUES; count++)
        parts[count] = count % 3 == 0   ? random_of_any_size(&state, source)
                       : count % 3 == 1 ? random_between(&state, -3, 3)
                                        : near_a_tie(source, target, &state);
    for (int index = 0; index < MAX_VALUES; index++)
        values[index] =
            cast_on_host(source, element_of(parts[index], parts[MAX_VALUES - 1 - index]));
}

// A device may flush a number that is subnormal in the f32 or f64 that holds it.
static bool part_is_right(vke_dtype source, vke_dtype target, long double given, long double actual)
{
    long double expected = creall(cast_on_host(target, given));
    int least = (int)larger(format_of(dtype_facts[target].compute).least_exponent,
                            dtype_facts[source].kind == KIND_INTEGER
                                ? -1
                                : format_of(dtype_facts[source].compute).least_exponent);
    bool may_flush = source != target && fabsl(given) < ldexpl(1, least);
    if (isnan(expected))
        return isnan(actual);
    return (actual == expected || (actual == 0 && may_flush)) &&
           (dtype_facts[target].kind == KIND_INTEGER || !signbit(actual) == !signbit(expected));
}

static void check_cast(vke_dtype source, vke_dtype target)
{
    static element values[MAX_VALUES];
    draw_values(source, target, values);
    for (int index = 0; dtype_facts[source].kind == KIND_INTEGER && index < MAX_VALUES; index++)
        values[index] = element_rounded(source, values[index]); // no negative zero
    vke_tensor *operand = tensor_of(source, SHAPE(MAX_VALUES), values);
    element *actual = einsum_elements_as(target, SHAPE(MAX_VALUES), "i->i", 1, &operand);
    for (int index = 0; index < MAX_VALUES; index++) {
        if (part_is_right(source, target, creall(values[index]), creall(actual[index])) &&
            part_is_right(source, target, cimagl(values[index]), cimagl(actual[index])))
            continue;
        cr_expect_fail("%La%+Lai from %s to %s is %La%+Lai", creall(values[index]),
                       cimagl(values[index]), vke_dtype_name(source), vke_dtype_name(target),
                       creall(actual[index]), cimagl(actual[index]));
        break;
    }
    free(actual);
    vke_tensor_release(operand);
}

static void check_refusal(vke_dtype source, vke_dtype target)
{
    vke_tensor *operand = tensor_of(source, SHAPE(1), (element[]){1});
    vke_tensor *result = tensor_of(target, SHAPE(1), (element[]){0});
    cr_expect_eq(vke_einsum_into("i->i", 1, &operand, result), VKE_ERROR_DTYPE);
    vke_tensor_release(operand);
    vke_tensor_release(result);
}

Test(casts, between_all_dtypes)
{
    for (vke_dtype source = 0; dtype_is_valid(source); source++) {
        for (vke_dtype target = 0; dtype_is_valid(target); target++) {
            if (!test_has_dtype(source) || !test_has_dtype(target))
                continue;
            if (dtype_facts[source].kind == KIND_COMPLEX &&
                dtype_facts[target].kind != KIND_COMPLEX)
                check_refusal(source, target);
            else
                check_cast(source, target);
        }
    }
}

Test(casts, of_positions)
{
    enum { LENGTH = 2052 };
    static element rising[LENGTH];
    for (int index = 0; index < LENGTH; index++)
        rising[index] = index;
    vke_tensor *operand = tensor_of(VKE_F32, SHAPE(LENGTH), rising);
    for (vke_dtype target = 0; dtype_is_valid(target); target++) {
        if (!test_has_dtype(target))
            continue;
        element *last = einsum_elements_as(target, SCALAR, "i->; argmax(a)", 1, &operand);
        cr_expect(*last == cast_on_host(target, LENGTH - 1), "%s", vke_dtype_name(target));
        free(last);
    }
    vke_tensor_release(operand);
}

// Out to f32 and back. Both ways move bits, so subnormal numbers survive on any device.
Test(casts, every_16_bit_pattern)
{
    static uint16_t patterns[PATTERNS];
    for (int bits = 0; bits < PATTERNS; bits++)
        patterns[bits] = (uint16_t)bits;
    for (vke_dtype dtype = VKE_F16; dtype <= VKE_BF16; dtype++) {
        vke_tensor *narrow = NULL;
        MUST(vke_tensor_from_host(test_device(), dtype, 1, (int64_t[]){PATTERNS}, patterns,
                                  &narrow));
        element *expected = tensor_elements(narrow);
        vke_tensor *wide = tensor_of(VKE_F32, SHAPE(PATTERNS), expected);
        element *widened = einsum_elements_as(VKE_F32, SHAPE(PATTERNS), "i->i", 1, &narrow);
        element *narrowed = einsum_elements_as(dtype, SHAPE(PATTERNS), "i->i", 1, &wide);
        int wrong = 0;
        for (int bits = 0; bits < PATTERNS; bits++)
            wrong += !part_is_right(dtype, dtype, creall(expected[bits]), creall(widened[bits])) +
                     !part_is_right(dtype, dtype, creall(expected[bits]), creall(narrowed[bits]));
        cr_expect_eq(wrong, 0, "%d wrong in %s", wrong, vke_dtype_name(dtype));
        free(expected);
        free(widened);
        free(narrowed);
        vke_tensor_release(narrow);
        vke_tensor_release(wide);
    }
}
