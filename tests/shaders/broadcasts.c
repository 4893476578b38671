// Steps that fold a row and then write each of its elements, in one launch and taken apart.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <string.h>

TestSuite(broadcasts, .fini = release_kept);

static void expect_right_in_one_launch(const char *spec, int count, vke_tensor *const operands[],
                                       double tolerance)
{
    cr_expect_eq(test_count_launches(spec, count, operands), 1, "%s", spec);
    expect_like_reference(spec, count, operands, tolerance);
}

// The reference would fold a row anew for each of its elements, so it is asked for the sums alone.
static void check_in_place(int64_t length)
{
    const char *spec = "ij->ij; 3 * a - sum[j](a) + index(j)";
    vke_tensor *rows = kept_whole(VKE_F32, SHAPE(3, length));
    element *expected = tensor_elements(rows), *sums = reference_einsum("ij->i", 1, &rows);
    for (int64_t at = 0; at < 3 * length; at++)
        expected[at] = 3 * expected[at] - sums[at / length] + (long double)(at % length);
    cr_expect_eq(test_count_launches(spec, 1, &rows), 1);
    MUST(vke_einsum_into(spec, 1, &rows, rows));
    expect_elements(spec, rows, expected, 0);
    free(expected);
    free(sums);
}

Test(broadcasts, every_tile_goes_over_several_blocks_in_place)
{
    const struct capabilities *device = test_capabilities();
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        if (!kernel->can_broadcast || !kernel_runs_on(kernel, device) || test_is_foreign(kernel))
            continue;
        for (const struct tile *tile = kernel->tiles; tile < kernel->tiles + kernel->tile_count;
             tile++) {
            int64_t threads = tile->threads ? tile->threads : device->subgroup_size;
            int64_t block = threads * tile->run * larger(tile->depth, 1);
            if (threads > device->max_workgroup_size)
                continue;
            test_force_kernel(kernel, tile);
            check_in_place(block);
            if (strcmp(kernel->name, "rows_together") == 0)
                continue; // it takes rows of one block
            check_in_place(2 * block + 4);
            check_in_place(block + 1);
        }
    }
}

// On a CPU a workgroup takes several of these in turn, and the last one fewer.
Test(broadcasts, many_short_rows)
{
    test_force_tiled("rows");
    expect_right_in_one_launch("ij->ij; a - sum[j](a)",
                               OPERANDS(kept_whole(VKE_F32, SHAPE(1031, 6))), 0);
}

TEST_EACH_DTYPE(broadcasts_dtypes, with_inputs_in_the_body_the_finish_and_the_broadcast)
{
    test_force_tiled("rows");
    expect_right_in_one_launch("ij,j,i->ij; a * b - (sum[j](a * b) + 2 * c) * 3 + c",
                               OPERANDS(kept_whole(dtype, SHAPE(5, 12)),
                                        kept_whole(dtype, SHAPE(12)), kept_whole(dtype, SHAPE(5))),
                               0);
    release_kept();
}

Test(broadcasts, over_several_labels_in_any_layout)
{
    test_force_tiled("rows");
    vke_tensor *cube = kept_whole(VKE_F32, SHAPE(6, 5, 36));
    vke_tensor *backwards =
        KEPT(vke_tensor_view, cube, 3, (int64_t[]){6, 2, 17}, (int64_t[]){-180, 36, -2}, 935);
    expect_right_in_one_launch("ijk->ijk; a - sum[ik](a)", OPERANDS(cube), 0);
    expect_right_in_one_launch("ijk->kij; a - max[jk](a * index(j))", OPERANDS(cube), 0);
    expect_right_in_one_launch("ijk->ijk; a - sum[ijk](a)", OPERANDS(backwards), 0);
    expect_right_in_one_launch("ijk->ijk; softmax[k](a)", OPERANDS(backwards), 1e-6);
}

Test(broadcasts, a_row_of_nan_or_infinity_leaves_the_others_alone)
{
    test_force_tiled("rows");
    vke_tensor *rows = keep(tensor_of(
        VKE_F32, SHAPE(4, 3),
        (element[]){0, NAN, 1, 5, -INFINITY, 5, -INFINITY, -INFINITY, -INFINITY, 1e30, 0, 0}));
    cr_expect_eq(test_count_launches("ij->ij; softmax[j](a)", 1, &rows), 1);
    expect_elements("softmax", KEPT(vke_einsum, "ij->ij; softmax[j](a)", 1, &rows),
                    (element[]){NAN, NAN, NAN, 0.5, 0, 0.5, NAN, NAN, NAN, 1, 0, 0}, 0);
}

Test(broadcasts, into_a_target_that_other_rows_still_read)
{
    static const char *const specs[] = {"ij,ij->ji; a - sum[j](a) + 0 * b",
                                        "ij,ji->ij; a - sum[j](b)", "ij,ji->ij; b - sum[j](a)"};
    test_force_tiled("rows");
    for (int index = 0; index < COUNT_OF(specs); index++) {
        vke_tensor *square = kept_whole(VKE_F32, SHAPE(40, 40));
        element *expected = reference_einsum(specs[index], OPERANDS(square, square));
        MUST(vke_einsum_into(specs[index], OPERANDS(square, square), square));
        expect_elements(specs[index], square, expected, 0);
        free(expected);
    }
}

static const char *const chain =
    "ij,j->ij; (a - max[j](a)) * min[j](a * (a - max[j](a))) + sum[j](a * b) * b";

Test(broadcasts, a_chain_of_folds_over_one_row)
{
    test_force_tiled("rows");
    vke_tensor *rows = kept_whole(VKE_F32, SHAPE(3, 44)), *line = kept_whole(VKE_F32, SHAPE(44));
    expect_right_in_one_launch(
        "ij,j->ij; (a - mean[j](a)) / sqrt(mean[j]((a - mean[j](a))^2) + 1e-5) * b + b",
        OPERANDS(rows, line), 1e-6);
    expect_right_in_one_launch("ij,j->i; sum(a * b) * sum(a * a) - max(a)", OPERANDS(rows, line),
                               0);
    expect_right_in_one_launch("ij->i; argmax[j](abs(a - min[j](a)))", OPERANDS(rows), 0);
    expect_like_reference(chain, OPERANDS(rows, line), 0);
}

Test(broadcasts, a_chain_taken_apart)
{
    test_force_tiled("columns");
    expect_like_reference(
        chain, OPERANDS(kept_whole(VKE_F32, SHAPE(3, 44)), kept_whole(VKE_F32, SHAPE(44))), 0);
}

// As in the gradient of a layer norm. Taken apart, its last step has all the inputs that one takes.
static void check_shared_inputs(int64_t length, bool is_whole)
{
    const char *spec = "ij,ij,j,i,i->ij; let x = (a - d) * e; let g = b * c;"
                       " e * (g - sum[j](g) - x * max[j](g * x - sum[j](g)))";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(9, length)),
                              kept_whole(VKE_F32, SHAPE(9, length)),
                              kept_whole(VKE_F32, SHAPE(length)), kept_whole(VKE_F32, SHAPE(9)),
                              kept_whole(VKE_F32, SHAPE(9))};
    cr_expect_eq(test_count_launches(spec, COUNT_OF(operands), operands), is_whole ? 1 : 3);
    expect_like_reference(spec, COUNT_OF(operands), operands, 0);
}

Test(broadcasts, the_passes_over_a_row_share_their_inputs)
{
    test_force_tiled("rows");
    check_shared_inputs(21, true);
    test_force_tiled("columns");
    check_shared_inputs(21, false);
}

Test(broadcasts, a_row_with_a_third_level_of_blocks)
{
    test_force_tiled("rows");
    check_in_place(4099);
}

static void shrink_span(struct capabilities *capabilities)
{
    capabilities->max_span_bytes = KIB;
}

Test(broadcasts, rows_beyond_32_bit_offsets_are_taken_apart)
{
    test_device_narrow(shrink_span);
    test_force_tiled("rows");
    const char *spec = "ij,j,i->ij; a * b - (sum[j](a * b) + 2 * c) * 3 + c";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(3, 300)), kept_whole(VKE_F32, SHAPE(300)),
                              kept_whole(VKE_F32, SHAPE(3))};
    cr_expect_geq(test_count_launches(spec, 3, operands), 12);
    expect_like_reference(spec, 3, operands, 0);
}

static void shrink_allocations(struct capabilities *capabilities)
{
    capabilities->max_allocation_bytes = 256 * KIB;
}

// A row of two f16 takes half as much memory as its maximum and sum.
Test(broadcasts, totals_too_many_for_one_allocation_are_taken_in_turns)
{
    test_device_narrow(shrink_allocations);
    test_force_tiled("columns");
    vke_tensor *rows = kept_whole(VKE_F16, SHAPE(50001, 2));
    cr_expect_eq(test_count_launches("ij->ij; softmax[j](a)", 1, &rows), 4);
    expect_like_reference("ij->ij; softmax[j](a)", 1, &rows, 0x1p-11);
}
