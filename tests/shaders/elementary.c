// The elementary functions against the long double ones of libm, in units of the last place.
// Run with --verbose to see the worst errors.
#include "runtime/numbers.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 20000 };

struct sample {
    long double x, y; // the arguments, or the parts of a complex one
};

typedef struct sample (*sampler)(uint64_t *state, vke_dtype dtype);

static long double log_of_largest(vke_dtype dtype)
{
    return (format_of(dtype).max_exponent + 1) * M_LN2l;
}

// A number whose distance from 1 has any size that the dtype can show.
static long double near_one(uint64_t *state, vke_dtype dtype)
{
    int closeness = (int)random_below(state, format_of(dtype).precision);
    return creall(element_rounded(dtype, 1 + ldexpl(random_between(state, -0.5L, 1), -closeness)));
}

static struct sample for_exponential(uint64_t *state, vke_dtype dtype)
{
    long double end = 1.2L * log_of_largest(dtype);
    return (struct sample){random_between(state, -end, end), random_between(state, -10, 10)};
}

static struct sample for_logarithm(uint64_t *state, vke_dtype dtype)
{
    long double radius = near_one(state, dtype), angle = random_between(state, -M_PIl, M_PIl);
    if (dtype_facts[dtype].kind == KIND_REAL)
        return (struct sample){radius};
    return (struct sample){radius * cosl(angle), radius * sinl(angle)};
}

// Close to a multiple of π/2, where nearly all bits cancel. Of all numbers of their types, the two
// that are written out come closest.
static struct sample for_sine(uint64_t *state, vke_dtype dtype)
{
    if (random_below(state, 1000) == 0)
        return (struct sample){dtype == VKE_F32 ? 16367173 * 0x1p72L : 6381956970095103 * 0x1p797L};
    long double x = random_below(state, 2LL << random_below(state, 30)) * M_PI_2l;
    bool is_real = dtype_facts[dtype].kind == KIND_REAL;
    return (struct sample){x, is_real ? 0 : for_exponential(state, dtype).x};
}

// Between -1 and 1, or close to one of them.
static struct sample near_either_end(uint64_t *state, vke_dtype dtype)
{
    long double size =
        random_below(state, 2) ? near_one(state, dtype) : random_between(state, 0, 1);
    return (struct sample){random_below(state, 2) ? size : -size};
}

// Results over the whole range, also from bases near 1 and from negative ones.
static struct sample for_power(uint64_t *state, vke_dtype dtype)
{
    long double base =
        random_below(state, 2) ? near_one(state, dtype) : fabsl(random_of_any_size(state, dtype));
    long double exponent = for_exponential(state, dtype).x / logl(base);
    return random_below(state, 4) ? (struct sample){base, exponent}
                                  : (struct sample){-base, roundl(exponent)};
}

static struct sample for_exponent(uint64_t *state, vke_dtype dtype)
{
    return (struct sample){0, 1.5L * for_exponential(state, dtype).x};
}

// The limits leave room for a GPU that fuses other multiply-adds than lavapipe does.
static const struct check {
    enum function_id function;
    const char *spec;
    sampler hard_sample;
    double real_limit, complex_limit;
    double exponent, base; // if the spec has that as a number
} checks[] = {
    {FUNCTION_SQRT, "i,i->i; sqrt(a)", for_logarithm, 1, 5},
    {FUNCTION_EXP, "i,i->i; exp(a)", for_exponential, 1.5, 5},
    {FUNCTION_LOG, "i,i->i; log(a)", for_logarithm, 2, 5},
    {FUNCTION_TANH, "i,i->i; tanh(a)", for_logarithm, 4, 9},
    {FUNCTION_SIN, "i,i->i; sin(a)", for_sine, 2, 7},
    {FUNCTION_COS, "i,i->i; cos(a)", for_sine, 2, 7},
    {FUNCTION_POWER, "i,i->i; a^b", for_power, 3},
    {FUNCTION_POWER, "i,i->i; a^0.5", for_logarithm, 1, .exponent = 0.5},
    {FUNCTION_POWER, "i,i->i; a^-0.5", for_logarithm, 1.1, .exponent = -0.5},
    {FUNCTION_POWER, "i,i->i; a^(3 / 2)", for_logarithm, 1, .exponent = 1.5},
    {FUNCTION_POWER, "i,i->i; a^-1.5", for_logarithm, 1.1, .exponent = -1.5},
    {FUNCTION_POWER, "i,i->i; a^2.5", for_logarithm, 1, .exponent = 2.5},
    {FUNCTION_POWER, "i,i->i; a^-2.5", for_logarithm, 1.1, .exponent = -2.5},
    {FUNCTION_POWER, "i,i->i; a^3.5", for_logarithm, 1, .exponent = 3.5},
    {FUNCTION_POWER, "i,i->i; a^-(7 / 2)", for_logarithm, 1.1, .exponent = -3.5},
    {FUNCTION_POWER, "i,i->i; 2^b", for_exponent, 3, .base = 2},
    {FUNCTION_POWER, "i,i->i; 0.3^b", for_exponent, 3, .base = 0.3},
    {FUNCTION_POWER, "i,i->i; 1^b", for_exponent, 0.5, .base = 1},
    {FUNCTION_RSQRT, "i,i->i; rsqrt(a)", for_logarithm, 2},
    {FUNCTION_EXPM1, "i,i->i; expm1(a)", for_exponential, 3},
    {FUNCTION_LOG1P, "i,i->i; log1p(a)", near_either_end, 2},
    {FUNCTION_LOG2, "i,i->i; log2(a)", for_logarithm, 1},
    {FUNCTION_LOG10, "i,i->i; log10(a)", for_logarithm, 1},
    {FUNCTION_SIGMOID, "i,i->i; sigmoid(a)", for_exponential, 3},
    {FUNCTION_ERF, "i,i->i; erf(a)", near_either_end, 3},
    {FUNCTION_TAN, "i,i->i; tan(a)", for_sine, 4},
    {FUNCTION_ASIN, "i,i->i; asin(a)", near_either_end, 4},
    {FUNCTION_ACOS, "i,i->i; acos(a)", near_either_end, 4},
    {FUNCTION_ATAN, "i,i->i; atan(a)", near_either_end, 3},
    {FUNCTION_ATAN2, "i,i->i; atan2(a, b)", for_exponential, 3},
    {FUNCTION_ANGLE, "i,i->i; angle(a)", for_logarithm, 1, 3},
    {FUNCTION_SINH, "i,i->i; sinh(a)", for_exponential, 3},
    {FUNCTION_COSH, "i,i->i; cosh(a)", for_exponential, 2},
};

// Every pair of special values, and then in turn any numbers, moderate ones and hard ones.
static struct sample draw(const struct check *check, vke_dtype dtype, int index, uint64_t *state)
{
    long double specials[MAX_SPECIAL_VALUES];
    int count =
        index < MAX_SPECIAL_VALUES * MAX_SPECIAL_VALUES ? special_values(dtype, specials) : 0;
    if (index < count * count)
        return (struct sample){specials[index / count], specials[index % count]};
    if (index % 3 == 0)
        return (struct sample){random_of_any_size(state, dtype), random_of_any_size(state, dtype)};
    if (index % 3 == 1)
        return (struct sample){random_between(state, -8, 8), random_between(state, -8, 8)};
    return check->hard_sample(state, dtype);
}

static bool is_subnormal(vke_dtype dtype, long double value)
{
    return value != 0 && fabsl(value) < ldexpl(1, format_of(dtype).least_exponent);
}

static double error_of(enum function_id function, vke_dtype dtype, element argument, element actual,
                       element expected)
{
    if (dtype_facts[dtype].kind == KIND_REAL)
        return error_in_ulp(dtype, creall(actual), creall(expected));
    // A device may take a subnormal part for zero.
    if (is_subnormal(dtype, creall(argument)) || is_subnormal(dtype, cimagl(argument)))
        return 0;
    // C leaves open the signs that come of an undefined angle.
    bool turns_with_real = function == FUNCTION_SIN || function == FUNCTION_COS;
    if (turns_with_real ? !isfinite(creall(argument)) || isnan(cimagl(argument))
                        : isinf(creall(argument)) && !isfinite(cimagl(argument))) {
        actual = element_of(fabsl(creall(actual)), fabsl(cimagl(actual)));
        expected = element_of(fabsl(creall(expected)), fabsl(cimagl(expected)));
    }
    // |z|² is found to twice the precision, which bounds log|z| absolutely on the unit circle.
    long double epsilon = ldexpl(2, -format_of(dtype).precision);
    if (function == FUNCTION_LOG && fabsl(creall(expected)) < epsilon) {
        actual = element_of(creall(actual) - creall(expected) + epsilon, cimagl(actual));
        expected = element_of(epsilon, cimagl(expected));
    }
    return fmax(error_in_ulp(dtype, creall(actual), creall(expected)),
                error_in_ulp(dtype, cimagl(actual), cimagl(expected)));
}

static void check_accuracy(const struct check *check, vke_dtype dtype, double limit)
{
    static element first[SAMPLES], second[SAMPLES];
    uint64_t state = check->function;
    for (int index = 0; index < SAMPLES; index++) {
        struct sample sample = draw(check, dtype, index, &state);
        first[index] =
            element_rounded(dtype, check->base != 0 ? check->base : element_of(sample.x, sample.y));
        second[index] = element_rounded(dtype, check->exponent != 0 ? check->exponent : sample.y);
    }
    vke_tensor *left = tensor_of(dtype, SHAPE(SAMPLES), first);
    vke_tensor *right = tensor_of(dtype, SHAPE(SAMPLES), second);
    element *actual = einsum_elements(check->spec, OPERANDS(left, right));

    double worst = -1;
    int place = 0;
    for (int index = 0; index < SAMPLES; index++) {
        element expected = reference_function(check->function, type_of_dtype(dtype),
                                              (element[]){first[index], second[index], 0});
        double error = error_of(check->function, dtype, first[index], actual[index], expected);
        // These scale or divide their arguments, in which a device may take a subnormal for zero.
        if ((check->function == FUNCTION_ERF || check->function == FUNCTION_ATAN2) &&
            (is_subnormal(dtype, creall(first[index])) ||
             is_subnormal(dtype, creall(second[index]))))
            continue;
        place = error > worst ? index : place;
        worst = fmax(worst, error);
    }
    cr_log_info("%s in %s: %.2f ulp", check->spec, vke_dtype_name(dtype), worst);
    cr_expect(worst <= limit, "%s in %s is %.2f ulp off for %.17Lg and %.17Lg: %.17Lg%+.17Lgi",
              check->spec, vke_dtype_name(dtype), worst, creall(first[place]),
              creall(second[place]), creall(actual[place]), cimagl(actual[place]));
    free(actual);
    vke_tensor_release(left);
    vke_tensor_release(right);
}

static void check_all(vke_dtype dtype)
{
    test_require_dtype(dtype);
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++)
        if (functions[check->function].kinds & dtype_facts[dtype].kind)
            check_accuracy(check, dtype,
                           dtype_facts[dtype].kind == KIND_REAL ? check->real_limit
                                                                : check->complex_limit);
}

Test(elementary, f32)
{
    check_all(VKE_F32);
}

Test(elementary, f64)
{
    check_all(VKE_F64);
}

Test(elementary, c64)
{
    check_all(VKE_C64);
}

Test(elementary, c128)
{
    check_all(VKE_C128);
}
