// lavapipe's kernel that gives each lane a small block of results, whose shape is compiled in.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(blocks_in_lanes, .fini = release_kept);

// Five whole pieces of eight blocks, and a short one.
enum { BLOCKS = 43 };

static void check(const char *spec, int count, vke_tensor *const operands[], double tolerance)
{
    test_force_tiled("blocks");
    cr_expect(test_reaches_forced_tile(spec, count, operands), "%s", spec);
    expect_like_reference(spec, count, operands, tolerance);
}

Test(blocks_in_lanes, steps_that_differ_only_in_strides_do_not_share_a_shader)
{
    struct shape shape = SHAPE(BLOCKS, 3, 3);
    check("bij,bjk,blk->bil",
          OPERANDS(kept_whole(VKE_F32, shape), kept_whole(VKE_F32, shape),
                   kept_whole(VKE_F32, shape)),
          0);
}

Test(blocks_in_lanes, any_fold_and_finish_over_further_axes)
{
    vke_tensor *points = kept_whole(VKE_F32, SHAPE(BLOCKS, 5, 3));
    check("bki->bi; argmax(a)", 1, &points, 0);
    check("bki->bi; std(a)", 1, &points, 5e-7);
    check("mbkli,lk,mi->mbi; min[kl](a + b * index(l)) * c - index(b) + index(i)",
          OPERANDS(kept_whole(VKE_F32, SHAPE(19, BLOCKS, 2, 3, 4)),
                   kept_whole(VKE_F32, SHAPE(3, 2)), kept_whole(VKE_F32, SHAPE(19, 4))),
          0);
}

// The last piece repeats blocks, which must not be added to twice. Neighbours share a store, also
// where they are odd in number, or start at an odd place.
Test(blocks_in_lanes, results_are_written_once_and_nothing_beside_them)
{
    static const struct {
        vke_dtype dtype;
        int64_t results, stride, start;
    } cases[] = {{VKE_F32, 3, 3, 1}, {VKE_F32, 4, 6, 2}, {VKE_F32, 4, 4, 1},
                 {VKE_F32, 2, 3, 0}, {VKE_F16, 5, 7, 0}, {VKE_F64, 3, 4, 1}};
    const char *spec = "bik,bk,bi->bi; sum(a * b) + c";
    test_force_tiled("blocks");
    for (const __typeof__(*cases) *own = cases; own < cases + COUNT_OF(cases); own++) {
        struct shape shape = SHAPE(BLOCKS * own->stride + own->start);
        vke_tensor *whole = kept_counting(own->dtype, shape, -100);
        vke_tensor *operands[] = {kept_whole(own->dtype, SHAPE(BLOCKS, own->results, 2)),
                                  kept_whole(own->dtype, SHAPE(BLOCKS, 2)),
                                  KEPT(vke_tensor_view, whole, 2, (int64_t[]){BLOCKS, own->results},
                                       (int64_t[]){own->stride, 1}, own->start)};
        element *expected = reference_einsum("i->i", 1, &whole),
                *results = reference_einsum(spec, COUNT_OF(operands), operands);
        for (int64_t index = 0; index < BLOCKS * own->results; index++)
            expected[own->start + index / own->results * own->stride + index % own->results] =
                results[index];
        cr_expect(test_reaches_forced_tile(spec, COUNT_OF(operands), operands));
        MUST(vke_einsum_into(spec, COUNT_OF(operands), operands, operands[2]));
        expect_elements(spec, whole, expected, 0);
        free(expected);
        free(results);
    }
}

Test(blocks_in_lanes, a_reversed_axis_is_left_to_other_kernels)
{
    vke_tensor *points = kept_whole(VKE_F32, SHAPE(BLOCKS, 3));
    vke_tensor *operands[] = {
        kept_whole(VKE_F32, SHAPE(3, 3)),
        KEPT(vke_tensor_view, points, 2, (int64_t[]){BLOCKS, 3}, (int64_t[]){3, -1}, 2)};
    test_force_tiled("blocks");
    expect_like_reference("ik,bk->bi", COUNT_OF(operands), operands, 0);
}
