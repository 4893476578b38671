// x^n for a whole n that is written in the formula.
#include "runtime/numbers.h"
#include "tests/support/kept.h"
#include "tests/support/reference_numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 4000 };

TestSuite(whole_powers, .fini = release_kept);

static element *raised(vke_dtype dtype, const element *bases, int64_t exponent)
{
    char spec[64];
    (void)snprintf(spec, sizeof spec, "i->i; a^%" PRId64, exponent);
    return einsum_elements(spec, OPERANDS(keep(tensor_of(dtype, SHAPE(SAMPLES), bases))));
}

// One whose power lies anywhere in the range, or a little beyond.
static long double size_for(vke_dtype dtype, int64_t exponent, double reach, uint64_t *state)
{
    long double end = reach * format_of(dtype).max_exponent / fabsl((long double)exponent);
    return exp2l(random_between(state, -end, end));
}

static void check_real(vke_dtype dtype, int64_t exponent, double limit)
{
    static element bases[SAMPLES];
    long double specials[MAX_SPECIAL_VALUES];
    uint64_t state = 1;
    int count = special_values(dtype, specials);
    for (int index = 0; index < SAMPLES; index++)
        bases[index] = element_rounded(
            dtype, index < count ? specials[index]
                                 : (index % 2 ? -1 : 1) * size_for(dtype, exponent, 1.1, &state));
    element *actual = raised(dtype, bases, exponent);
    double worst = 0;
    for (int index = 0; index < SAMPLES; index++)
        worst = fmax(worst, error_in_ulp(dtype, creall(actual[index]),
                                         powl(creall(bases[index]), (long double)exponent)));
    cr_log_info("a^%" PRId64 " in %s: %.2f ulp", exponent, vke_dtype_name(dtype), worst);
    cr_expect(worst <= limit, "a^%" PRId64 " in %s is %g ulp off", exponent, vke_dtype_name(dtype),
              worst);
    free(actual);
}

Test(whole_powers, are_accurate_at_any_exponent)
{
    for (vke_dtype dtype = VKE_F32; dtype <= VKE_F64 && test_has_dtype(dtype); dtype++) {
        check_real(dtype, 6, 5);
        check_real(dtype, 7, 1);
        check_real(dtype, 365, 1);
        check_real(dtype, -1000, 1.5);
        check_real(dtype, 1048575, 2);
        check_real(dtype, 100000037, 3);
        check_real(dtype, -INT64_MAX, 3);
    }
}

Test(whole_powers, that_the_dtype_holds_are_exact)
{
    vke_tensor *bases = keep(tensor_of(VKE_F32, SHAPE(4), (element[]){3, -3, 0.5, 6}));
    expect_like_reference("i->i; a^15", 1, &bases, 0);
}

Test(whole_powers, of_complex_numbers_are_accurate_in_the_larger_part)
{
    static element bases[SAMPLES];
    static const int exponents[] = {365, -9};
    for (vke_dtype dtype = VKE_C64; dtype <= VKE_C128 && test_has_dtype(dtype); dtype++) {
        for (const int *exponent = exponents; exponent < exponents + COUNT_OF(exponents);
             exponent++) {
            uint64_t state = 1;
            for (int index = 0; index < SAMPLES; index++)
                bases[index] = element_rounded(dtype, size_for(dtype, *exponent, 0.9, &state) *
                                                          cexpl(element_of(0, index)));
            bases[0] = *exponent > 0 ? 0 : 1;
            element *actual = raised(dtype, bases, *exponent);
            for (int index = 0; index < SAMPLES; index++) {
                element expected = 1;
                for (int factor = 0; factor < abs(*exponent); factor++)
                    expected = *exponent > 0 ? expected * bases[index] : expected / bases[index];
                if (!(cabsl(actual[index] - expected) <=
                      ldexpl(4 * cabsl(expected), -format_of(dtype).precision)))
                    cr_assert_fail("element %d of a^%d in %s", index, *exponent,
                                   vke_dtype_name(dtype));
            }
            free(actual);
        }
    }
}
