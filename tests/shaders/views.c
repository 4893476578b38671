// lavapipe writes large results through a view, in units as wide as their layout allows. Here it
// does so for small ones too, on any processor.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

static void view_all_results(struct capabilities *capabilities)
{
    capabilities->min_view_bytes = 0;
    capabilities->scatters_slowly = true;
    capabilities->compute_units = 1; // so that few parts fill a workgroup with subgroups
}

static void require_views(void)
{
    if (test_capabilities()->max_view_bytes == 0 || test_capabilities()->subgroup_size != 8)
        cr_skip_test("this device has no views, or other vectors than these cases are made for");
}

TestSuite(views, .fini = release_kept);

// Of a result that is a matrix: rows that start `skipped` elements into lines of `pitch`.
struct layout {
    vke_dtype dtype;
    int64_t rows, length, pitch, skipped;
    int unit;      // that the last launch should store, or 0 for no view
    int subgroups; // in each of its workgroups, or 0 if it should not be straight
};

static vke_status note_view(void *context, const struct launch *launch,
                            const struct planned_launch *planned)
{
    (void)planned;
    struct layout *found = context;
    found->unit = launch->view_unit;
    found->subgroups = launch->subgroups;
    return VKE_OK;
}

// A null operand stands for the result itself. Nothing around its rows may change.
static void check(struct layout layout, const char *spec, int count, vke_tensor *operands[])
{
    int64_t pitch = magnitude(layout.pitch), last = (layout.rows - 1) * pitch;
    int64_t first = layout.skipped + (layout.pitch < 0 ? last : 0);
    vke_tensor *whole = kept_whole(layout.dtype, SHAPE(layout.skipped + last + pitch + 32));
    vke_tensor *result = KEPT(vke_tensor_view, whole, 2, (int64_t[]){layout.rows, layout.length},
                              (int64_t[]){layout.pitch, 1}, first);
    for (int index = 0; index < count; index++)
        operands[index] = operands[index] ? operands[index] : result;
    element *expected = tensor_elements(whole), *rows = reference_einsum(spec, count, operands);
    for (int64_t at = 0; at < layout.rows * layout.length; at++)
        expected[first + at / layout.length * layout.pitch + at % layout.length] =
            element_rounded(layout.dtype, rows[at]);
    struct layout found = {.unit = -1};
    struct kernel_options *options = &test_device()->kernel_options;
    options->observe = note_view;
    options->context = &found;
    MUST(vke_einsum_into(spec, count, operands, result));
    options->observe = NULL;
    options->context = NULL;
    cr_expect(found.unit == layout.unit && found.subgroups == layout.subgroups,
              "%s in %d rows of %d: a unit of %d, and %d subgroups", spec, (int)layout.rows,
              (int)layout.length, found.unit, found.subgroups);
    expect_elements(spec, whole, expected, 0);
    free(expected);
    free(rows);
}

enum place { APART, IN_PLACE };

static vke_tensor *input_for(struct layout layout, enum place place)
{
    return place == IN_PLACE ? NULL : kept_whole(layout.dtype, SHAPE(layout.rows, layout.length));
}

static void check_maps(const char *kernel, enum place place, const struct layout *layouts,
                       int count)
{
    test_device_narrow(view_all_results);
    require_views();
    test_force_tiled(kernel);
    for (const struct layout *layout = layouts; layout < layouts + count; layout++)
        check(
            *layout, "ij,j->ij; a * b + a",
            OPERANDS(input_for(*layout, place), kept_whole(layout->dtype, SHAPE(layout->length))));
}

Test(views, long_rows_in_each_width_of_element_and_unit)
{
    static const struct layout layouts[] = {
        {VKE_F32, 3, 120, 136, 8, 32}, {VKE_F32, 3, 100, -108, 4, 16}, {VKE_F32, 4, 99, 101, 1, 8},
        {VKE_F16, 3, 72, 80, 0, 16},   {VKE_BF16, 5, 131, 133, 0, 8},  {VKE_F64, 3, 67, 67, 0, 8},
        {VKE_C64, 3, 40, 44, 0, 32},   {VKE_C128, 3, 24, 25, 1, 16},   {VKE_F32, 3, 20, 24, 0, 0},
    };
    check_maps("map_long_rows", IN_PLACE, layouts, COUNT_OF(layouts));
}

// Some last pieces are shorter than a run, or than what precedes the row's first whole unit.
Test(views, long_rows_whose_last_runs_are_moved_back)
{
    static const struct layout layouts[] = {
        {VKE_F32, 131, 100, -108, 4, 16, 16}, {VKE_F32, 35, 99, 101, 1, 16, 4},
        {VKE_F32, 4, 257, 259, 0, 16, 1},     {VKE_F32, 4, 513, 515, 0, 16, 1},
        {VKE_BF16, 9, 131, 133, 0, 16, 1},    {VKE_F64, 3, 67, 67, 0, 16, 1},
        {VKE_C128, 3, 45, 47, 1, 16, 1},
    };
    check_maps("map_long_rows", APART, layouts, COUNT_OF(layouts));
}

// Doing a part twice would give another result.
Test(views, a_step_in_place_repeats_nothing)
{
    static const struct layout layouts[] = {{VKE_F32, 131, 64, 64, 0, 16, 1},
                                            {VKE_F32, 132, 64, 64, 0, 16, 4},
                                            {VKE_F32, 2, 352, 352, 0, 16, 1}};
    check_maps("map_long_rows", IN_PLACE, layouts, COUNT_OF(layouts));
}

Test(views, moved_runs_start_within_the_words_of_bytes)
{
    test_device_narrow(view_all_results);
    require_views();
    test_force_tiled("map_long_rows");
    check((struct layout){VKE_F64, 3, 70, 72, 0, 16, 1}, "ij,j->ij; a + b",
          OPERANDS(kept_whole(VKE_F64, SHAPE(3, 70)), kept_whole(VKE_U8, SHAPE(70))));
}

// The last piece of the first has whole runs that lie beyond the end.
Test(views, short_rows_whose_last_piece_overhangs)
{
    static const struct layout layouts[] = {
        {VKE_F32, 200, 8, 8, 0, 32}, {VKE_BF16, 77, 5, 5, 4, 8}, {VKE_F32, 77, 5, 5, 1, 0}};
    check_maps("map_short_rows", IN_PLACE, layouts, COUNT_OF(layouts));
}

Test(views, short_rows_whose_last_piece_is_moved_back)
{
    static const struct layout layouts[] = {{VKE_F32, 200, 8, 8, 0, 16, 1},
                                            {VKE_F32, 78, 5, 5, 0, 8, 1},
                                            {VKE_BF16, 76, 5, 5, 4, 8, 1},
                                            {VKE_F32, 77, 5, 5, 0, 32}};
    check_maps("map_short_rows", APART, layouts, COUNT_OF(layouts));
}

Test(views, rows_that_are_folded_first)
{
    static const struct {
        const char *kernel, *spec;
        enum place place;
        struct layout layout;
    } cases[] = {
        {"rows_uniform", "ij->ij; a - max[j](a)", IN_PLACE, {VKE_F32, 3, 76, 80, 0, 32}},
        {"rows_uniform", "ij->ij; a - max[j](a)", IN_PLACE, {VKE_F32, 41, 24, 28, 0, 16, 1}},
        {"rows_uniform", "ij->ij; a - max[j](a)", APART, {VKE_F32, 41, 24, 28, 0, 16, 4}},
        {"rows_together", "ij->ij; a - max[j](a)", IN_PLACE, {VKE_F32, 11, 77, 77, 0, 8}},
        {"rows_together", "ij->ij; a - max[j](a)", APART, {VKE_F32, 11, 77, 77, 0, 8, 1}},
        {"rows_together", "ij->ij; a - max[j](a)", IN_PLACE, {VKE_F16, 11, 16, 24, 0, 16}},
        {"scan_lanes", "ij->ij; cumsum[j](a)", IN_PLACE, {VKE_I32, 3, 76, 76, 0, 16}},
    };
    test_device_narrow(view_all_results);
    require_views();
    for (int index = 0; index < COUNT_OF(cases); index++) {
        test_force_tiled(cases[index].kernel);
        check(cases[index].layout, cases[index].spec,
              OPERANDS(input_for(cases[index].layout, cases[index].place)));
    }
    // The finish of the fold has an operand for each row, of which the last piece has few.
    test_force_tiled("rows_together");
    check((struct layout){VKE_F32, 19, 10, 10, 0, 8, 1}, "ij,i->ij; a - sum[j](a) * b",
          OPERANDS(kept_whole(VKE_F32, SHAPE(19, 10)), kept_whole(VKE_U8, SHAPE(19))));
}

Test(views, short_folds_down_columns)
{
    static const struct layout layouts[] = {
        {VKE_F32, 3, 64, 64, 0, 16, 1},  {VKE_F32, 5, 70, 72, 0, 8, 4},
        {VKE_C128, 2, 13, 13, 0, 16, 1}, {VKE_F32, 3, 71, 71, 0, 4, 1},
        {VKE_BF16, 3, 70, 74, 2, 4, 1},  {VKE_BF16, 3, 71, -75, 1, 2, 1}};
    test_device_narrow(view_all_results);
    require_views();
    test_force_tiled("columns");
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        check(*layout, "ikj->ij",
              OPERANDS(kept_whole(layout->dtype, SHAPE(layout->rows, 3, layout->length))));
}

// The last piece is moved back, which may leave it less aligned than the others.
Test(views, blocks_of_results_that_adjoin)
{
    static const struct layout layouts[] = {
        {VKE_F32, 40, 3, 3, 0, 16, 1},   {VKE_F32, 42, 3, 3, 0, 8, 1},
        {VKE_F32, 41, 3, 3, 0, 4, 1},    {VKE_BF16, 40, 3, 3, 1, 2, 1},
        {VKE_F64, 41, 10, 10, 0, 16, 1}, {VKE_F32, 40, 3, 4, 0, 0}};
    test_device_narrow(view_all_results);
    require_views();
    test_force_tiled("blocks_uniform");
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        check(*layout, "ik,jk->ij",
              OPERANDS(kept_whole(layout->dtype, SHAPE(layout->rows, 3)),
                       kept_whole(layout->dtype, SHAPE(layout->length, 3))));
    // In place, no block may be stored twice.
    for (int rows = 40; rows <= 41; rows++)
        check(
            (struct layout){VKE_F32, rows, 3, 3, 0, rows == 40 ? 16 : 0, rows == 40},
            "ik,jk,ij->ij; sum[k](a * b) + c",
            OPERANDS(kept_whole(VKE_F32, SHAPE(rows, 3)), kept_whole(VKE_F32, SHAPE(3, 3)), NULL));
}

Test(views, transposes_with_whole_and_partial_blocks)
{
    static const struct layout layouts[] = {
        {VKE_F32, 21, 24, 32, 0, 16, 1}, {VKE_F32, 37, 86, 86, 0, 8, 4},
        {VKE_F32, 11, 24, 32, 0, 32},    {VKE_BF16, 21, 20, 20, 4, 8, 1},
        {VKE_F64, 21, 18, 18, 0, 16},    {VKE_F32, 21, 19, 20, 0, 0}};
    test_device_narrow(view_all_results);
    require_views();
    test_force_tiled("permute");
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        check(*layout, "ji,i->ij; a + b",
              OPERANDS(kept_whole(layout->dtype, SHAPE(layout->length, layout->rows)),
                       kept_whole(layout->dtype, SHAPE(layout->rows))));
    check((struct layout){VKE_F32, 21, 24, 32, 0, 32}, "ji,ij->ij; a + b",
          OPERANDS(kept_whole(VKE_F32, SHAPE(24, 21)), NULL));
}

// The right operand lies across the columns, and so is packed through a view too.
Test(views, products_whose_tiles_overhang)
{
    static const struct layout layouts[] = {{VKE_F32, 7, 48, 56, 0, 16, 1},
                                            {VKE_F32, 7, 70, 70, 2, 8},
                                            {VKE_F32, 27, 112, 114, 2, 8, 4},
                                            {VKE_F32, 7, 48, 51, 0, 4, 1},
                                            {VKE_BF16, 7, 40, 40, 0, 16, 1}};
    test_device_narrow(view_all_results);
    require_views();
    test_force_tile("contract_uniform", 4, 3);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        check(*layout, "ik,jk->ij",
              OPERANDS(kept_whole(layout->dtype, SHAPE(layout->rows, 5)),
                       kept_whole(layout->dtype, SHAPE(layout->length, 5))));
}

// No depth is a whole number of pieces.
Test(views, panels_are_packed_straight)
{
    static const struct {
        vke_dtype left, right;
        int run, depth;
        bool is_turned;
        int subgroups;
    } cases[] = {{VKE_F32, VKE_F32, 3, 21, true, 4},
                 {VKE_F32, VKE_F16, 3, 11, true, 4},
                 {VKE_F64, VKE_F64, 1, 35, false, 16}};
    test_device_narrow(view_all_results);
    require_views();
    for (int index = 0; index < COUNT_OF(cases); index++) {
        test_force_tile("contract_uniform", 4, cases[index].run);
        vke_tensor *operands[] = {kept_whole(cases[index].left, SHAPE(100, cases[index].depth)),
                                  kept_whole(cases[index].right, SHAPE(64, cases[index].depth))};
        cr_expect_eq(test_sets_macro("TURNS", "ik,jk->ij", 2, operands), cases[index].is_turned);
        check((struct layout){cases[index].left, 100, 64, 64, 0, 16, cases[index].subgroups},
              "ik,jk->ij", 2, operands);
    }
}

Test(views, a_product_that_is_added_to_its_target_repeats_no_tile)
{
    static const struct layout layouts[] = {
        {VKE_F32, 8, 48, 48, 0, 16, 1}, {VKE_F32, 7, 48, 48, 0, 32}, {VKE_F32, 8, 40, 40, 0, 32}};
    test_device_narrow(view_all_results);
    require_views();
    test_force_tile("contract_uniform", 4, 3);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
        check(*layout, "ik,kj,ij->ij; sum[k](a * b) + c",
              OPERANDS(kept_whole(VKE_F32, SHAPE(layout->rows, 5)),
                       kept_whole(VKE_F32, SHAPE(5, layout->length)), NULL));
}

static void shrink_views(struct capabilities *capabilities)
{
    view_all_results(capabilities);
    capabilities->max_view_bytes = smaller(capabilities->max_view_bytes, 4 * KIB);
}

Test(views, a_result_beyond_one_view_goes_in_pieces_unless_it_is_permuted)
{
    test_device_narrow(shrink_views);
    require_views();
    test_force_tiled("map_long_rows");
    check((struct layout){VKE_F32, 37, 100, 100, 0, 16}, "ij,j->ij; a * b + a",
          OPERANDS(NULL, kept_whole(VKE_F32, SHAPE(100))));
    test_force_tiled("permute");
    check((struct layout){VKE_F32, 40, 96, 96, 0, 0}, "ji->ij",
          OPERANDS(kept_whole(VKE_F32, SHAPE(96, 40))));
}
