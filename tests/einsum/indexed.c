// Index expressions, scans and sorts at the sizes and limits where their steps are split.
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "shaders/kernels/contract.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdlib.h>
#include <string.h>

TestSuite(indexed, .fini = release_kept);

static uint64_t state = 19;

static vke_tensor *values_of(struct shape shape)
{
    return keep(small_whole_tensor(VKE_F32, shape, &state));
}

static vke_tensor *indices_below(int64_t bound, int64_t count)
{
    element *values = calloc((size_t)count, sizeof *values);
    for (int64_t index = 0; values && index < count; index++)
        values[index] = random_below(&state, bound);
    vke_tensor *tensor = keep(tensor_of(VKE_I32, SHAPE(count), values));
    free(values);
    return tensor;
}

Test(indexed, a_large_window_is_cut_at_its_borders)
{
    vke_tensor *image = values_of(SHAPE(259, 261));
    const char *spec = "[y+u-1|reflect][x-v+1|-2]->yx; u=2; v=3";
    cr_expect_eq(test_count_launches(spec, OPERANDS(image)), 1 + 2 * 3);
    expect_like_reference(spec, OPERANDS(image), 0);
}

static bool leads_depth_with_channels(const struct launch *launch)
{
    return launch->step->kind == STEP_FOLD && launch->groups[DEPTH].axes[0].extent == 9;
}

Test(indexed, a_convolution_through_texels_goes_along_its_channels)
{
    if (test_capabilities()->fast_loads != LOADS_TEXEL)
        cr_skip_test("other kernels unroll the lines of a window");
    const char *spec = "c[y+u][x+v],ocuv->oyx";
    vke_tensor *operands[] = {values_of(SHAPE(9, 7, 12)), values_of(SHAPE(33, 9, 3, 3))};
    test_force_tiled("contract");
    cr_expect(test_has_launch(leads_depth_with_channels, spec, 2, operands));
    expect_like_reference(spec, 2, operands, 0);
}

// No cut of a folded axis spares the copy. Both its borders are looked up, and the rest is copied.
Test(indexed, a_large_copy_of_a_window_has_an_inside)
{
    vke_tensor *line = values_of(SHAPE(540001)),
               *backwards =
                   KEPT(vke_tensor_view, line, 1, (int64_t[]){540001}, (int64_t[]){-1}, 540000);
    const char *spec = "[x-2|wrap],x->; max(a - b * index(x))";
    cr_expect_eq(test_count_launches("[x+u-2|wrap],x->; u=4; max(a * b)", OPERANDS(line, line)),
                 test_count_launches("[x+u],x->; u=4; max(a * b)",
                                     OPERANDS(values_of(SHAPE(540004)), line)) +
                     3);
    expect_like_reference(spec, OPERANDS(backwards, line), 0);
    expect_like_reference("[x+3|5],x->", OPERANDS(line, backwards), 0);
}

// Along a row that is looked up the lanes load together, and across such rows they cannot.
Test(indexed, a_fold_along_rows_that_are_looked_up)
{
    vke_tensor *operands[] = {values_of(SHAPE(37, 45)), indices_below(37, 45),
                              values_of(SHAPE(45))};
    static const struct {
        const char *spec;
        bool has_runs;
    } cases[] = {{"[@b]d,t,d->t", true},
                 {"[@b]d,t,d->td; a - max[d](a * c)", true},
                 {"[@b]d,d,t->t; max(a * c)", false},
                 {"[@b]d,d,t->td; a - max[d](a * c - min[d](a))", false}};
    test_force_tiled("rows");
    for (int index = 0; index < COUNT_OF(cases); index++) {
        cr_expect_eq(test_has_launch(reads_table_in_runs, cases[index].spec, 3, operands),
                     cases[index].has_runs && test_capabilities()->fast_loads == LOADS_UNIFORM,
                     "%s", cases[index].spec);
        expect_like_reference(cases[index].spec, 3, operands, 0);
    }
}

Test(indexed, a_product_gathers_a_block_of_rows_at_a_time)
{
    vke_plan *plan = NULL;
    vke_plan_params params = {sizeof params,
                              "[@b]d,t,de->te",
                              .operand_count = 3,
                              .ranks = (int[]){2, 1, 2},
                              .shapes =
                                  (const int64_t *[]){(int64_t[]){150000, 256}, (int64_t[]){200000},
                                                      (int64_t[]){256, 64}},
                              .dtypes = (vke_dtype[]){VKE_F32, VKE_I32, VKE_F32}};
    MUST(vke_plan_create(test_device(), &params, &plan));
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_expect(info->step_count == 1 && info->slices == 1);
    cr_expect_leq(info->peak_memory, 200000.0 * 64 * 4 + 64 * MIB);
    vke_plan_release(plan);
    expect_like_reference("[@b|1]d,t,de,e->te; sum(a * c) - d",
                          OPERANDS(values_of(SHAPE(9, 24)), indices_below(11, 300),
                                   values_of(SHAPE(24, 40)), values_of(SHAPE(40))),
                          0);
}

static bool weighs_each_product(const struct launch *launch)
{
    bool weighs = false;
    for (int index = 0; index < launch->step->body.count; index++)
        weighs |= launch->step->body.nodes[index].function == FUNCTION_SCALED_SHARE;
    return weighs;
}

Test(indexed, attention_to_blocks_that_are_looked_up_is_two_plain_products)
{
    const char *spec = "nqd,[@d]kd,[@d]kv,nm->nqv; sum[mk](softmax[mk](sum[d](a * b) / 8) * c)";
    vke_tensor *blocks = values_of(SHAPE(8, 32, 32));
    vke_tensor *operands[] = {
        blocks, blocks, blocks,
        KEPT(vke_tensor_view, indices_below(8, 24), 2, (int64_t[]){8, 3}, (int64_t[]){3, 1}, 0)};
    cr_expect_not(test_has_launch(weighs_each_product, spec, 4, operands));
    vke_plan *plan = NULL;
    vke_plan_params params = {sizeof params, spec, .operand_count = 4, .operands = operands};
    MUST(vke_plan_create(test_device(), &params, &plan));
    const char *gathering = vke_plan_get_step(plan, 0)->spec;
    cr_expect(strstr(gathering, "->nmkd;"), "%s does not keep the blocks whole", gathering);
    vke_plan_release(plan);
}

Test(indexed, a_scatter_to_one_cell_or_to_many)
{
    vke_tensor *values = values_of(SHAPE(3001));
    expect_like_reference("n,n->[k=@b]; k=3000", OPERANDS(values, indices_below(1, 3001)), 0);
    expect_like_reference("n,n->[k=@b]; k=3000", OPERANDS(values, indices_below(3000, 3001)), 0);
}

Test(indexed, long_rows_are_scanned_and_selected_in_pieces)
{
    vke_tensor *rows = values_of(SHAPE(2, 20011));
    expect_like_reference("ij->ij; cumsum[j](a)", OPERANDS(rows), 0);
    expect_like_reference("ij->ik; k=3; argtopk[j->k](a)", OPERANDS(rows), 0);
}

// Each element is the best so far, and takes a trip of a loop. The rows are enough for the device.
Test(indexed, a_selection_outlasts_no_limit_on_loops)
{
    enum { COUNT = 32, LENGTH = 70001 };
    test_device_narrow(leave_one_unit);
    vke_tensor *rows = KEPT(vke_tensor_view, kept_counting(VKE_F32, SHAPE(LENGTH), 0), 2,
                            (int64_t[]){COUNT, LENGTH - COUNT}, (int64_t[]){1, 1}, 0);
    element best[COUNT][2];
    for (int row = 0; row < COUNT; row++) {
        best[row][0] = LENGTH - COUNT - 1 + row;
        best[row][1] = best[row][0] - 1;
    }
    const char *spec = "ij->ik; k=2; topk[j->k](a)";
    expect_elements(spec, KEPT(vke_einsum, spec, OPERANDS(rows)), *best, 0);
}

Test(indexed, a_draw_does_not_vary_along_what_a_topk_or_a_scatter_gives)
{
    vke_tensor *operands[] = {values_of(SHAPE(9)), indices_below(2, 9)};
    static const char *const specs[][2] = {
        {"i,i->k; k=3; argtopk[i->k](uniform(1))", "i,i->k; k=3; argtopk[i->k](uniform[i](1))"},
        {"i,i->; k=3; min[k](topk[i->k](uniform(1)))",
         "i,i->; k=3; min[k](topk[i->k](uniform[i](1)))"},
        {"i,i->[k=@b]; k=2; max(uniform(1))", "i,i->[k=@b]; k=2; max(uniform[i](1))"}};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        vke_tensor *result = NULL;
        MUST(vke_einsum(specs[index][0], 2, operands, &result));
        element *expected = reference_einsum(specs[index][1], 2, operands);
        expect_elements(specs[index][0], keep(result), expected, 0);
        free(expected);
    }
}

static void shrink_limits(struct capabilities *capabilities)
{
    capabilities->max_span_bytes = 4 * KIB;
}

// With this limit small tensors are split as those of many gigabytes are.
Test(indexed, rows_beyond_32_bit_offsets_are_split)
{
    test_device_narrow(shrink_limits);
    vke_tensor *matrix = values_of(SHAPE(67, 131)), *line = values_of(SHAPE(5003));
    expect_like_reference("ij->ij; cumsum[i](a)", OPERANDS(matrix), 0);
    expect_like_reference("i->k; k=2; argtopk[i->k](a)", OPERANDS(line), 0);
    expect_like_reference("ij->ij; sort[i](a)", OPERANDS(matrix), 0);
}

Test(indexed, slices_keep_their_borders_and_cells)
{
    vke_tensor *operands[] = {values_of(SHAPE(41, 6)), indices_below(7, 41)};
    static const char *const specs[] = {"[n+u-2|1]d,n->[k=@b]d; k=7; u=3",
                                        "nd,n->n[k=@b+d|drop]; k=9; max(a)"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        vke_plan *plan = NULL;
        vke_tensor *result = NULL;
        vke_plan_params params = {sizeof params, specs[index], .operand_count = 2,
                                  .operands = operands, .min_slices = 8};
        MUST(vke_plan_create(test_device(), &params, &plan));
        cr_expect(vke_plan_get_info(plan)->slices >= 8);
        MUST(vke_plan_run(plan, 2, operands, NULL, &result));
        element *expected = reference_einsum(specs[index], 2, operands);
        expect_elements(specs[index], keep(result), expected, 0);
        free(expected);
        vke_plan_release(plan);
    }
}

Test(indexed, a_bad_index_leaves_the_target_as_it_was)
{
    const element before[] = {5, 6, 7};
    vke_tensor *target = keep(tensor_of(VKE_F32, SHAPE(3), before));
    vke_tensor *indices = keep(tensor_of(VKE_I32, SHAPE(3), (element[]){0, 1, 3}));
    cr_expect_eq(vke_einsum_into("[@b],i->i", OPERANDS(values_of(SHAPE(3)), indices), target),
                 VKE_ERROR_INDEX);
    cr_expect_eq(
        vke_einsum_into("i,i->[k=@b]; k=3", OPERANDS(values_of(SHAPE(3)), indices), target),
        VKE_ERROR_INDEX);
    expect_elements("the target", target, before, 0);
}

Test(indexed, a_window_within_its_axis_can_be_a_view)
{
    vke_tensor *line = values_of(SHAPE(9)), *view = NULL;
    const char *spec = "[2*t-u+2]->tu; u=2";
    MUST(vke_einsum_view(spec, line, &view));
    cr_expect_eq(keep(view)->storage, line->storage);
    element *expected = reference_einsum(spec, OPERANDS(line));
    expect_elements(spec, view, expected, 0);
    free(expected);
}
