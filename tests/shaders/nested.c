// A fold within a fold, in each way that it can run: in registers, through shared memory, and
// apart.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <criterion/parameterized.h>
#include <math.h>

TestSuite(nested, .fini = release_kept);

enum way { IN_REGISTERS, THROUGH_SHARED_MEMORY, APART, WAYS };

static struct criterion_test_params all_ways(void)
{
    static int ways[] = {IN_REGISTERS, THROUGH_SHARED_MEMORY, APART};
    return cr_make_param_array(int, ways, WAYS);
}

#define TEST_EACH_WAY(name)                                                                        \
    ParameterizedTestParameters(nested, name)                                                      \
    {                                                                                              \
        return all_ways();                                                                         \
    }                                                                                              \
    ParameterizedTest(const int *way, nested, name)

static void force(int way)
{
    if (way == THROUGH_SHARED_MEMORY && test_capabilities()->fast_loads != LOADS_VECTOR)
        cr_skip_test("that kernel is tested on the devices that use it");
    if (way == APART)
        test_force_kernel(&kernels[0], NULL);
    else
        test_force_tiled(way == IN_REGISTERS ? "nested" : "nested_shared");
}

static void check(int way, const char *spec, int count, vke_tensor *const operands[],
                  double tolerance)
{
    cr_expect(way == APART || test_reaches_forced_tile(spec, count, operands), "%s", spec);
    expect_like_reference(spec, count, operands, tolerance);
}

static vke_tensor *points(int64_t count)
{
    return kept_whole(VKE_F32, SHAPE(count, 3));
}

TEST_EACH_WAY(any_outer_reduction)
{
    force(*way);
    vke_tensor *left = points(37), *right = points(203);
    check(*way, "id,jd->i; argmin[j](sum[d]((a - b)^2))", OPERANDS(left, right), 0);
    check(*way, "id,jd->i; 2 * logsumexp[j](index(j) / 64 - max[d](abs(a - b)))",
          OPERANDS(left, right), 1e-6);
    check(*way, "id,jd->; sum[ij](sum[d](a * b) > 2)", OPERANDS(left, right), 0);
}

// The label d is both the depth and the width.
TEST_EACH_WAY(a_result_with_a_width_of_its_own)
{
    force(*way);
    check(*way, "bid,bjd,j->bid; sum[j](c * (b - a) * abs(sum[d](a * b))) + a",
          OPERANDS(kept_whole(VKE_F32, SHAPE(2, 19, 3)), kept_whole(VKE_F32, SHAPE(2, 23, 3)),
                   kept_whole(VKE_F32, SHAPE(23))),
          0);
}

TEST_EACH_WAY(two_inner_folds)
{
    force(*way);
    const char *spec = "id,jd,ie,je->i; max[j](sum[d]((a - b)^2) * sum[e](c * d))";
    vke_tensor *operands[] = {points(33), points(35), kept_whole(VKE_F32, SHAPE(33, 2)),
                              kept_whole(VKE_F32, SHAPE(35, 2))};
    check(*way == IN_REGISTERS ? IN_REGISTERS : APART, spec, 4, operands, 0);
}

static const char *const attention = "hqd,kd,kv->hqv; sum[k](softmax[k](where(index(k) + 20 >= "
                                     "index(q), sum[d](a * b) * 3, -inf)) * c)";

// Later rows start with nothing but -inf, and the scores rise and fall by more than exp() can hold.
TEST_EACH_WAY(attention_over_several_blocks)
{
    force(*way);
    check(*way, attention,
          OPERANDS(kept_whole(VKE_F32, SHAPE(2, 41, 3)), points(101),
                   kept_whole(VKE_F32, SHAPE(101, 2))),
          2e-6);
}

// Each call has the same shapes, and so the same shaders.
TEST_EACH_WAY(attention_keeps_special_values)
{
    enum { QUERIES = 40, KEYS = 13 }; // the last queries see no key
    force(*way);
    vke_tensor *queries = kept_whole(VKE_F32, SHAPE(2, QUERIES, 3)), *keys = points(KEYS);
    vke_tensor *huge = kept_full(VKE_F32, SHAPE(KEYS, 2), 3e38);
    check(*way, attention, OPERANDS(queries, keys, huge), 2e-6);

    element values[KEYS * 2] = {INFINITY, 1, 2, 3, 4, NAN};
    vke_tensor *level = kept_full(VKE_F32, SHAPE(KEYS, 3), 1);
    check(*way, attention,
          OPERANDS(queries, level, keep(tensor_of(VKE_F32, SHAPE(KEYS, 2), values))), 2e-6);

    element spoilt[KEYS * 3] = {[3] = NAN, [9] = INFINITY};
    check(*way, attention,
          OPERANDS(queries, keep(tensor_of(VKE_F32, SHAPE(KEYS, 3), spoilt)), huge), 2e-6);
}

static bool leaves_gaps_between_rows(const struct launch *launch)
{
    const struct step *step = launch->step;
    bool has_gaps = false;
    for (int index = 0; index < step->axis_count; index++)
        has_gaps |= step->axes[index].strides[1] == 304; // for 301 keys
    return has_gaps;
}

// A CPU divides the weights of a long row by their sum after the fold, which takes a launch more.
Test(nested, attention_apart_over_many_keys)
{
    enum { QUERIES = 5, KEYS = 301, FEW_KEYS = 101 };
    force(APART);
    const char *spec = "hqd,kd,kv->hqv; 1 + sum[k](softmax[k](where(index(k) < 99 * index(q), "
                       "sum[d](a * b) * 3, -inf)) * c) / 2";
    vke_tensor *queries = kept_whole(VKE_F32, SHAPE(2, QUERIES, 3)), *keys = points(KEYS),
               *values = kept_whole(VKE_F32, SHAPE(KEYS, 2));
    cr_expect_eq(test_count_launches(spec, OPERANDS(queries, keys, values)) -
                     test_count_launches(spec, OPERANDS(queries, points(FEW_KEYS),
                                                        kept_whole(VKE_F32, SHAPE(FEW_KEYS, 2)))),
                 test_capabilities()->fast_loads != LOADS_VECTOR);
    cr_expect(test_has_launch(leaves_gaps_between_rows, spec, OPERANDS(queries, keys, values)));
    check(APART, spec, OPERANDS(queries, keys, values), 2e-6);

    vke_tensor *level = kept_full(VKE_F32, SHAPE(KEYS, 3), 1),
               *huge = kept_full(VKE_F32, SHAPE(KEYS, 2), 3e38);
    check(APART, spec, OPERANDS(queries, level, huge), 2e-6);
    element special[KEYS * 2] = {[200] = INFINITY, [401] = NAN};
    check(APART, spec, OPERANDS(queries, level, keep(tensor_of(VKE_F32, SHAPE(KEYS, 2), special))),
          2e-6);
    element spoilt[KEYS * 3] = {[450] = INFINITY, [750] = NAN};
    check(APART, spec, OPERANDS(queries, keep(tensor_of(VKE_F32, SHAPE(KEYS, 3), spoilt)), values),
          2e-6);
}

Test(nested, a_width_beyond_one_tile_of_shared_memory)
{
    force(THROUGH_SHARED_MEMORY);
    check(THROUGH_SHARED_MEMORY, "qd,kd,kv->qv; sum[k](softmax[k](sum[d](a * b) / 4) * c)",
          OPERANDS(kept_whole(VKE_F32, SHAPE(35, 9)), kept_whole(VKE_F32, SHAPE(19, 9)),
                   kept_whole(VKE_F32, SHAPE(19, 22))),
          2e-6);
}

Test(nested, a_fold_beyond_the_kernels_limit_is_split)
{
    force(IN_REGISTERS);
    vke_tensor *operands[] = {points(9), points(40001)};
    const char *spec =
        "id,jd->i; argmin[j](sum[d]((a - b)^2) - (index(j) == 30000 + index(i)) * 999)";
    cr_expect_gt(test_count_launches(spec, 2, operands), 1);
    check(IN_REGISTERS, spec, 2, operands, 0);
}

static void shrink_span(struct capabilities *capabilities)
{
    capabilities->max_span_bytes = 2 * KIB;
}

Test(nested, values_that_are_stored_go_a_block_of_rows_at_a_time)
{
    test_device_narrow(shrink_span);
    force(APART);
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(2, 41, 3)), points(29),
                              kept_whole(VKE_F32, SHAPE(29, 2))};
    cr_expect_gt(test_count_launches(attention, 3, operands), 12);
    check(APART, attention, 3, operands, 2e-6);
}

Test(nested, into_one_of_its_own_operands)
{
    force(IN_REGISTERS);
    const char *spec = "id,jd->id; sum[j](b * abs(sum[d](a * b)))";
    vke_tensor *both = points(150);
    element *expected = reference_einsum(spec, OPERANDS(both, both));
    MUST(vke_einsum_into(spec, OPERANDS(both, both), both));
    expect_elements(spec, both, expected, 0);
    free(expected);
}

static void check_paired(const char *spec, int count, vke_tensor *const operands[])
{
    cr_expect_gt(test_count_launches(spec, count, operands), 1, "%s pairs nothing", spec);
    expect_like_reference(spec, count, operands, 0);
}

// The contraction kernel takes a third and a fourth operand in pairs, which a launch makes first.
Test(nested, operands_that_are_paired_keep_their_values)
{
    test_device_narrow(leave_one_unit); // so that the further launch pays at this size
    vke_tensor *left = kept_whole(VKE_F32, SHAPE(130, 70)),
               *right = kept_whole(VKE_F32, SHAPE(75, 70));
    check_paired("nd,kd,d->nk; sum(c * (a - b)^2)",
                 OPERANDS(left, right, kept_whole(VKE_F32, SHAPE(70))));
    check_paired("nd,kd,kd,nd->nk; max(abs(a - b) * (c - d))",
                 OPERANDS(left, right, kept_whole(VKE_F32, SHAPE(75, 70)),
                          kept_whole(VKE_F32, SHAPE(130, 70))));
}
