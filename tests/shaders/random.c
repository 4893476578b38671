// uniform() and normal() against the same generator on the host, and against their distributions.
#include "runtime/numbers.h"
#include "tests/support/kept.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 66563, FAR = 256 };

// Known answers of the Random123 library, whose authors designed the generator.
Test(random, the_reference_is_philox)
{
    uint32_t zeros[4] = {0}, digits[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    reference_philox(0, zeros);
    reference_philox(0x299f31d0a4093822, digits);
    cr_expect_arr_eq(zeros, ((uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}), 16);
    cr_expect_arr_eq(digits, ((uint32_t[]){0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}), 16);
}

static void check_against_host(vke_dtype dtype, double tolerance)
{
    uint64_t state = 1;
    vke_tensor *shape = small_whole_tensor(dtype, SHAPE(37, 61), &state);
    expect_like_reference("ij->ji; uniform(0)", 1, &shape, 0);
    expect_like_reference("ij->ji; uniform(-1234567890123456789)", 1, &shape, 0);
    expect_like_reference("ij->ij; normal(9007199254740993)", 1, &shape, tolerance);
    vke_tensor_release(shape);
}

Test(random, f32_is_as_on_the_host)
{
    // Rounding the radius's uniform number moves the smallest radii most.
    check_against_host(VKE_F32, 1e-5);
}

Test(random, f64_is_as_on_the_host)
{
    check_against_host(VKE_F64, 2e-14);
}

static element *draw(vke_dtype dtype, const char *spec)
{
    return einsum_elements_as(dtype, SHAPE(COUNT), spec, 0, NULL);
}

// Pearson's test on pairs of numbers that should be independent and uniform. The limit is five
// standard deviations.
static void expect_evenly_spread(const char *what, const element *left, const element *right)
{
    enum { SIDE = 32, CELLS = SIDE * SIDE, PAIRS = COUNT - FAR };
    int counts[CELLS] = {0};
    for (int index = 0; index < PAIRS; index++) {
        long double x = creall(left[index]), y = creall(right[index]);
        if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
            cr_assert_fail("%s: %Lg or %Lg is outside [0, 1)", what, x, y);
        counts[(int)(x * SIDE) * SIDE + (int)(y * SIDE)]++;
    }
    double statistic = 0, mean = (double)PAIRS / CELLS;
    for (int cell = 0; cell < CELLS; cell++)
        statistic += (counts[cell] - mean) * (counts[cell] - mean) / mean;
    cr_expect(fabs(statistic - CELLS) < 5 * sqrt(2 * CELLS), "%s: chi-squared is %g", what,
              statistic);
}

Test(random, numbers_are_independent_and_have_their_distributions)
{
    element *uniform = draw(VKE_F32, "->i; i=66563; uniform(1)");
    element *next_seed = draw(VKE_F32, "->i; i=66563; uniform(2)");
    element *normal = draw(VKE_F32, "->i; i=66563; normal(1)");
    for (int index = 0; index < COUNT; index++)
        normal[index] = erfcl(-creall(normal[index]) * M_SQRT1_2l) / 2;
    expect_evenly_spread("neighbours", uniform, uniform + 1);
    expect_evenly_spread("distant positions", uniform, uniform + FAR);
    expect_evenly_spread("neighbouring seeds", uniform, next_seed);
    expect_evenly_spread("normal neighbours", normal, normal + 1);
    expect_evenly_spread("normal and uniform of one seed", normal, uniform);
    free(uniform);
    free(next_seed);
    free(normal);
}

Test(random, uniform_stays_below_one_in_16_bits)
{
    element *wide = draw(VKE_F32, "->i; i=66563; uniform(3)");
    for (vke_dtype dtype = VKE_F16; dtype <= VKE_BF16; dtype++) {
        element *narrow = draw(dtype, "->i; i=66563; uniform(3)");
        long double below_one = 1 - ldexpl(1, -format_of(dtype).precision);
        int wrong = 0, would_be_one = 0;
        for (int index = 0; index < COUNT; index++) {
            long double rounded = creall(element_rounded(dtype, wide[index]));
            would_be_one += rounded == 1;
            wrong += creall(narrow[index]) != fminl(rounded, below_one);
        }
        cr_expect(would_be_one > 0 && wrong == 0, "%d wrong in %s", wrong, vke_dtype_name(dtype));
        free(narrow);
    }
    free(wide);
}

// `spec` must give what `formula` gives for the draws, which an operand holds as `a`.
static void expect_draws(const char *spec, struct shape shape, const char *drawn,
                         const char *formula)
{
    vke_tensor *zeros = kept_full(VKE_F32, shape, 0), *draws = KEPT(vke_einsum, drawn, 1, &zeros);
    element *expected = einsum_elements(formula, 1, &draws);
    expect_elements(spec, KEPT(vke_einsum, spec, 1, &zeros), expected, 2e-6);
    free(expected);
}

Test(random, a_draw_varies_along_the_output_and_the_reductions_around_it, .fini = release_kept)
{
    expect_draws("n->; mean[n](a + uniform(1))", SHAPE(100000), "n->n; uniform(1)", "n->; mean(a)");
    expect_draws("n->; max[n](normal(1))", SHAPE(300), "n->n; normal(1)", "n->; max(a)");
    expect_draws("vb->b; argmax[v](a - log(-log(uniform(7))))", SHAPE(50, 40), "vb->bv; uniform(7)",
                 "bv->b; argmax(a)");
    expect_draws("ijk->j; min[k](sum[i](a + uniform(1)))", SHAPE(3, 4, 5), "ijk->jki; uniform(1)",
                 "jki->j; min[k](sum[i](a))");
    expect_draws("...j->j; sum(a + uniform(1))", SHAPE(3, 4, 5), "...j->j...; uniform(1)",
                 "j...->j; sum(a)");
    // A label that the output has too keeps its place.
    expect_draws("ij->ij; uniform(1) - mean[i](uniform(1))", SHAPE(3, 4), "ij->ij; uniform(1)",
                 "ij->ij; a - mean[i](a)");
}

Test(random, a_draw_with_brackets_varies_along_exactly_those_labels, .fini = release_kept)
{
    expect_draws("ijk->ijk; uniform[ki](1)", SHAPE(3, 4, 5), "ijk->ki; uniform(1)",
                 "ki->ijk; j=4; a");
    expect_draws("qk->q; sum(normal[qk](2))", SHAPE(3, 70), "qk->qk; normal(2)", "qk->q");
    expect_draws("...k->k; sum[...](a + uniform[...](1))", SHAPE(3, 4, 5), "...k->...; uniform(1)",
                 "...->k; k=5; sum(a)");
    vke_tensor *zeros = kept_full(VKE_F32, SHAPE(3), 0);
    cr_expect_eq(vke_einsum("i->; uniform[i](1)", 1, &zeros, next_kept()), VKE_ERROR_SPEC);
    cr_expect_eq(vke_einsum("i->i; uniform[j](1)", 1, &zeros, next_kept()), VKE_ERROR_SPEC);
    cr_expect_eq(vke_einsum("i->i; uniform[ii](1)", 1, &zeros, next_kept()), VKE_ERROR_SPEC);
}
