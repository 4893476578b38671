// lavapipe's kernels take neighbouring elements in one load or store where the layout allows it,
// and must not where it does not.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(neighbours, .fini = release_kept);

static void check(const char *macro, bool is_set, const char *spec, int count,
                  vke_tensor *const operands[])
{
    cr_expect_eq(test_sets_macro(macro, spec, count, operands), is_set, "%s for %s", macro, spec);
    expect_like_reference(spec, count, operands, 0);
}

// A row-major matrix that starts at its storage's second element.
static vke_tensor *unaligned(vke_dtype dtype, int64_t rows, int64_t columns)
{
    return KEPT(vke_tensor_view, kept_whole(dtype, SHAPE(rows * columns + 1)), 2,
                (int64_t[]){rows, columns}, (int64_t[]){columns, 1}, 1);
}

Test(neighbours, a_permutation_stores_two_rows_at_once)
{
    if (test_capabilities()->fast_loads == LOADS_VECTOR)
        cr_skip_test("a GPU permutes through shared memory");
    test_force_tiled("permute");
    static const vke_dtype dtypes[] = {VKE_F32, VKE_F16};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        check("ROWS_IN_PAIRS", true, "bij,i->bji; a + b",
              OPERANDS(kept_whole(dtypes[index], SHAPE(3, 10, 37)),
                       kept_whole(dtypes[index], SHAPE(10))));
    check("ROWS_IN_PAIRS", false, "ij->ji", OPERANDS(kept_whole(VKE_F32, SHAPE(11, 37))));
}

Test(neighbours, a_contraction_stores_two_rows_at_once)
{
    test_force_tile("contract_uniform", 4, 3);
    const char *spec = "akb,kc,a->bca; sum(a * b) + c";
    static const vke_dtype dtypes[] = {VKE_F32, VKE_BF16};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        check("ROWS_IN_PAIRS", true, spec,
              OPERANDS(kept_whole(dtypes[index], SHAPE(6, 3, 5)),
                       kept_whole(dtypes[index], SHAPE(3, 21)),
                       kept_whole(dtypes[index], SHAPE(6))));
    check("ROWS_IN_PAIRS", false, spec,
          OPERANDS(kept_whole(VKE_F32, SHAPE(7, 3, 5)), kept_whole(VKE_F32, SHAPE(3, 21)),
                   kept_whole(VKE_F32, SHAPE(7))));
}

// The result's fastest axis is the rows where it is short. The last tiles overhang.
Test(neighbours, a_contraction_of_texels_stores_two_rows_or_columns_at_once)
{
    test_force_tiled("contract_texel");
    const char *spec = "bak,kc,a->bca; sum(a * b) + c";
    static const struct {
        vke_dtype dtype;
        int64_t fastest, other;
        bool rows, columns;
    } cases[] = {{VKE_F32, 2, 61, true, false},
                 {VKE_BF16, 2, 61, true, false},
                 {VKE_F32, 30, 7, false, true},
                 {VKE_F32, 7, 61, false, false}};
    for (int index = 0; index < COUNT_OF(cases); index++) {
        vke_dtype dtype = cases[index].dtype;
        vke_tensor *operands[] = {kept_whole(dtype, SHAPE(2, cases[index].fastest, 40)),
                                  kept_whole(dtype, SHAPE(40, cases[index].other)),
                                  kept_whole(dtype, SHAPE(cases[index].fastest))};
        cr_expect_eq(test_sets_macro("ROWS_IN_PAIRS", spec, 3, operands), cases[index].rows);
        check("COLUMNS_IN_PAIRS", cases[index].columns, spec, 3, operands);
    }
}

static bool spreads_rows(const struct launch *launch)
{
    return launch->step->kind == STEP_FOLD && launch->numbers[2] > 1;
}

// The last rows of the last tiles overhang, in each batch.
Test(neighbours, a_tall_operands_rows_are_spread_alone_or_in_pairs)
{
    test_force_tile("contract_uniform", 4, 3);
    for (int rows = 37; rows <= 38; rows++) {
        vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(2, rows, 20)),
                                  kept_whole(VKE_F32, SHAPE(20, 24)),
                                  kept_whole(VKE_F32, SHAPE(rows))};
        const char *upright = "bik,kj,i->bij; sum(a * b) - c",
                   *turned = "bik,kj,i->bji; sum(a * b) - c";
        cr_expect(test_has_launch(spreads_rows, upright, 3, operands));
        cr_expect(test_has_launch(spreads_rows, turned, 3, operands));
        check("ROWS_IN_PAIRS", false, upright, 3, operands);
        check("ROWS_IN_PAIRS", rows % 2 == 0, turned, 3, operands);
    }
}

Test(neighbours, the_runs_of_a_tile_adjoin_where_they_divide_the_lines)
{
    test_force_tile("contract_uniform", 4, 3);
    static const vke_dtype dtypes[] = {VKE_F32, VKE_BF16};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        check("RUNS_ADJOIN", true, "ik,lkj,j->lij; sum(a * b) - c",
              OPERANDS(kept_whole(dtypes[index], SHAPE(7, 5)),
                       kept_whole(dtypes[index], SHAPE(3, 5, 48)),
                       kept_whole(dtypes[index], SHAPE(48))));
}

Test(neighbours, bf16_is_read_in_words_where_they_are_aligned)
{
    test_force_tile("contract_uniform", 4, 3);
    vke_tensor *right = kept_whole(VKE_BF16, SHAPE(8, 23));
    check("LEFT_IN_WORDS", true, "ik,kj->ij", OPERANDS(kept_whole(VKE_BF16, SHAPE(7, 8)), right));
    check("LEFT_IN_WORDS", false, "ik,kj->ij", OPERANDS(unaligned(VKE_BF16, 7, 8), right));
}

Test(neighbours, f16_is_read_in_runs_whatever_the_depth)
{
    test_force_tile("contract_uniform", 4, 3);
    for (int depth = 5; depth < 100; depth += 38)
        check("LEFT_IN_RUNS", true, "ik,kj->ij",
              OPERANDS(unaligned(VKE_F16, 7, depth), kept_whole(VKE_F16, SHAPE(depth, 23))));
}

// Of six rows, the last two come from the second half of a run.
Test(neighbours, f16_is_read_in_runs_across_the_rows_of_whole_tiles)
{
    vke_tensor *right = kept_whole(VKE_F16, SHAPE(11, 16));
    for (int rows = 4; rows <= 6; rows += 2) {
        test_force_tile("contract_uniform", rows, 2);
        check("RUNS_CROSS_ROWS", true, "ki,kj->ij", OPERANDS(unaligned(VKE_F16, 11, 12), right));
    }
    check("RUNS_CROSS_ROWS", false, "ki,kj->ij", OPERANDS(unaligned(VKE_F16, 11, 11), right));
}

// Neither operand has runs along the columns, so one is packed.
Test(neighbours, complex_panels_have_their_parts_apart)
{
    test_force_tiled("contract_uniform");
    static const vke_dtype dtypes[] = {VKE_C64, VKE_C128};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        check("RIGHT_PART_BYTES", true, "ik,jk->ij",
              OPERANDS(kept_whole(dtypes[index], SHAPE(19, 11)),
                       kept_whole(dtypes[index], SHAPE(21, 11))));
}

Test(neighbours, complex_panels_may_be_several_vectors_wide)
{
    test_force_tiled("contract_uniform");
    const struct kernel *kernel = test_device()->kernel_options.forced.kernel;
    for (const struct tile *tile = kernel->tiles; tile < kernel->tiles + kernel->tile_count;
         tile++) {
        if (tile->run == 1 || tile->bytes < 8)
            continue;
        vke_dtype dtype = tile->bytes == 8 ? VKE_C64 : VKE_C128;
        test_force_kernel(kernel, tile);
        check("RIGHT_PART_BYTES", true, "ik,jk->ij",
              OPERANDS(kept_whole(dtype, SHAPE(35, 3)), kept_whole(dtype, SHAPE(37, 3))));
    }
}

static void check_table(bool is_in_runs, const char *spec, vke_tensor *table, vke_tensor *positions)
{
    cr_expect_eq(test_has_launch(reads_table_in_runs, spec, OPERANDS(table, positions)), is_in_runs,
                 "%s", spec);
    expect_like_reference(spec, OPERANDS(table, positions), 0);
}

// The positions reach the table's last row, and on both sides beyond it.
Test(neighbours, a_row_that_is_looked_up_is_read_in_runs)
{
    enum { WIDTH = 43 };
    test_force_tiled("map_uniform");
    vke_tensor *picks = kept_whole(VKE_I32, SHAPE(30)), *table = unaligned(VKE_F32, 3, WIDTH),
               *each_its_own = kept_whole(VKE_I32, SHAPE(5, WIDTH));
    static const vke_dtype dtypes[] = {VKE_F32, VKE_F16, VKE_F64, VKE_C128};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        check_table(true, "[@b|0]d,t->td", unaligned(dtypes[index], 3, WIDTH), picks);
    check_table(false, "[@b|0]d,td->td", table, each_its_own);
    check_table(false, "d[@b|0],t->td", kept_whole(VKE_F32, SHAPE(WIDTH, 3)), picks);

    test_force_tiled("map_long_rows");
    check_table(true, "[@b|0]d,t->td; 2 * a", table, picks);
    test_force_tiled("columns");
    check_table(true, "[@b|0]d,nt->nd", table, kept_whole(VKE_I32, SHAPE(4, 9)));
    check_table(false, "[@b|0]d,td->d", table, each_its_own);
}
