// Plans that give a mantissa and an exponent. The reference has the range of a long double.
#include "runtime/numbers.h"
#include "tests/einsum/lattice.h"

#include <stdlib.h>
#include <string.h>

// To within the tolerance of the largest element. Releases the two.
static void expect_stripped(const char *what, vke_tensor *results[2], const element *expected,
                            double tolerance)
{
    int32_t exponent = 0;
    cr_assert(vke_tensor_dtype(results[1]) == VKE_I32 && vke_tensor_rank(results[1]) == 0);
    MUST(vke_tensor_to_host(results[1], &exponent, sizeof exponent));
    element *mantissas = tensor_elements(results[0]);
    long double largest = 0;
    for (int64_t index = 0; index < vke_tensor_size(results[0]); index++) {
        element own = mantissas[index], wanted = expected[index] * ldexpl(1, -exponent);
        cr_expect(element_matches(own, wanted, tolerance), "%s: %Lg × 2^%d for %Lg", what,
                  creall(own), exponent, creall(expected[index]));
        cr_expect(cabsl(expected[index]) > 0 || cabsl(own) == 0, "%s", what);
        largest = fmaxl(largest, fmaxl(fabsl(creall(own)), fabsl(cimagl(own))));
    }
    bool is_zero = largest == 0 && exponent == 0;
    for (int64_t index = 0; is_zero && index < vke_tensor_size(results[0]); index++)
        is_zero = expected[index] == 0;
    cr_expect(is_zero || (largest >= 0.5 && largest <= 1), "%s: %Lg × 2^%d", what, largest,
              exponent);
    free(mantissas);
    vke_tensor_release(results[0]);
    vke_tensor_release(results[1]);
}

// Element N of the operand is multiplied by 2^(power + N * slope).
static void scale(struct plan_case *made, int operand, int power, int slope)
{
    vke_tensor *given = made->operands[operand];
    struct shape shape = {vke_tensor_rank(given)};
    element *values = tensor_elements(given);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = vke_tensor_shape(given)[axis];
    for (int index = 0; index < vke_tensor_size(given); index++)
        values[index] *= ldexpl(1, power + index * slope);
    made->operands[operand] = tensor_of(vke_tensor_dtype(given), shape, values);
    vke_tensor_release(given);
    free(values);
}

static void expect_case(struct plan_case *made, vke_plan_params params, double tolerance)
{
    vke_tensor *results[2];
    params.strips_exponent = true;
    vke_plan *plan = case_plan(made, params);
    element *expected = reference_einsum(made->spec, made->count, made->operands);
    MUST(vke_plan_run_many(plan, made->count, made->operands, NULL, 2, results));
    expect_stripped(made->spec, results, expected, tolerance);
    free(expected);
    vke_plan_release(plan);
}

static void expect_scaled(const char *spec, vke_dtype dtype, int power, double tolerance)
{
    struct plan_case made = case_of(spec, "i=3 j=4 k=5 l=2", dtype);
    for (int operand = 0; operand < made.count; operand++)
        scale(&made, operand, power, 0);
    expect_case(&made, (vke_plan_params){0}, tolerance);
    case_release(&made);
}

Test(exponents, round_nothing_from_the_least_operands_to_the_greatest)
{
    static const int powers[] = {-125, -40, 0, 70, 126};
    for (int index = 0; index < COUNT_OF(powers); index++) {
        expect_scaled("ij,jk,kl,li->i", VKE_F32, powers[index], 0);
        expect_scaled("ij,jk,kl,li->", VKE_C64, powers[index], 0);
        expect_scaled("ij->", VKE_F32, powers[index], 0);
    }
    expect_scaled("ij,jk->ik", VKE_F16, 14, 0);
    if (vke_device_get_info(test_device())->dtypes >> VKE_F64 & 1)
        for (int power = -1020; power <= 1020; power += 2040)
            expect_scaled("ij,jk,kl,li->i", VKE_F64, power, 0);
}

Test(exponents, take_formulas_that_scale_with_their_operands)
{
    expect_scaled("ij,jk->ik; mean(conj(a) * b) * 1e30", VKE_C64, 100, 1e-6);
    expect_scaled("ij,j->i; sum[j](a * b)^2 - 3 * sum[j](abs(a)^4)", VKE_F32, -100, 1e-6);
    expect_scaled("ij,j->i; sum[j](a * b) / sum[j](b^2)^3", VKE_F32, 100, 1e-6);
}

Test(exponents, give_a_partition_function_beyond_f32_without_waiting)
{
    static struct lattice lattice;
    vke_tensor *results[2],
        *bond = tensor_of(VKE_F32, SHAPE(2, 2), (element[]){expl(1), expl(-1), expl(-1), expl(1)});
    element expected = lattice_sum(12, bond);
    lattice_build(12, bond, &lattice);
    vke_plan *plan = lattice_plan(&lattice, (vke_plan_params){.strips_exponent = true});
    vke_device_statistics before = statistics_now();
    MUST(vke_plan_run_many(plan, lattice.count, lattice.operands, NULL, 2, results));
    cr_expect_leq(statistics_now().waits - before.waits, statistics_now().submits - before.submits);
    uint64_t shaders = statistics_now().pipelines_created - before.pipelines_created;
    cr_expect_leq(shaders, vke_plan_get_info(plan)->step_count / 25, "%d shaders", (int)shaders);
    cr_expect_gt(creall(expected), 1e100);
    expect_stripped("the lattice", results, &expected, 1e-5);
    vke_plan_release(plan);
    vke_tensor_release(bond);
}

// The slices differ in size by far more than f32 spans, and some are zero.
Test(exponents, join_slices_tiles_and_ranges)
{
    for (int round = 0; round < 3; round++) {
        struct plan_case made =
            case_of("ik,k,kj->ij", "i=5 j=3 k=40", round == 2 ? VKE_C64 : VKE_F32);
        scale(&made, 0, round == 1 ? -120 : 120, round == 1 ? 1 : -1);
        scale(&made, 1, -120, 3);
        scale(&made, 2, -110, 0);
        MUST(vke_einsum_into("ik->ik; where(index(i) < 2, 0, a)", 1, made.operands,
                             made.operands[0]));
        vke_plan_params params = {.sliced_labels = (int[]){'i', 'k'},
                                  .slice_extents = (int64_t[]){2, 1},
                                  .sliced_label_count = 2,
                                  .strips_exponent = true};
        expect_case(&made, params, 1e-6);

        vke_plan *plan = case_plan(&made, params), *joining = NULL;
        vke_tensor *parts[4];
        for (int part = 0; part < 2; part++) {
            vke_run_params range = {sizeof range, part ? 23 : 0, part ? 0 : 23};
            MUST(vke_plan_run_many(plan, made.count, made.operands, &range, 2,
                                   &parts[2 * (size_t)part]));
        }
        params = (vke_plan_params){sizeof params, vke_plan_get_info(plan)->combine_spec,
                                   .operand_count = 4, .operands = parts, .strips_exponent = true};
        MUST(vke_plan_create(test_device(), &params, &joining));
        MUST(vke_plan_run_many_into(joining, 4, parts, NULL, 2, parts));
        element *expected = reference_einsum(made.spec, made.count, made.operands);
        expect_stripped("two ranges", parts, expected, 1e-6);
        free(expected);
        vke_tensor_release(parts[2]);
        vke_tensor_release(parts[3]);
        vke_plan_release(joining);
        vke_plan_release(plan);
        case_release(&made);
    }
}

Test(exponents, are_0_for_zeros_and_for_nothing)
{
    static const char *const sizes[] = {"i=3 j=4 k=5", "i=3 j=0 k=5", "i=0 j=4 k=5"};
    for (int index = 0; index < COUNT_OF(sizes); index++) {
        struct plan_case made = case_of("ij,jk->ik", sizes[index], VKE_F32);
        scale(&made, 0, -1000, 0);
        scale(&made, 1, 120, 0);
        expect_case(&made, (vke_plan_params){.min_slices = 1}, 0);
        expect_case(&made, (vke_plan_params){.min_slices = 30}, 0);
        case_release(&made);
    }
}

Test(exponents, are_refused_with_the_reason)
{
    static const struct {
        const char *spec, *cause;
        vke_dtype dtype;
    } cases[] = {
        {"ij,jk->ik; tanh(sum(a * b))", "'tanh'", VKE_F32},
        {"ij,jk->ik; min(a + b)", "'min'", VKE_F32},
        {"ij,jk->ik; sum(a^b)", "'^'", VKE_F32},
        {"ij,jk->ik; sum(a^9 * b)", "power", VKE_F32},
        {"ij,jk->i,k; sum(a), sum(b)", "one output", VKE_F32},
        {"ij,jk->ik", "integers", VKE_I32},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        struct plan_case made = case_of(cases[index].spec, "i=2 j=3 k=4", cases[index].dtype);
        vke_plan *plan = NULL;
        vke_plan_params params = {sizeof params, made.spec, .operand_count = made.count,
                                  .operands = made.operands, .strips_exponent = true};
        cr_expect_neq(vke_plan_create(test_device(), &params, &plan), VKE_OK);
        cr_expect(strstr(vke_last_error(), cases[index].cause), "%s", vke_last_error());
        case_release(&made);
    }
}
