// Contractions whose body has further operands, which stay the same along the depth.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(held, .fini = release_kept);

static void check(const char *spec, int count, vke_tensor *const operands[])
{
    test_force_tiled("contract");
    cr_expect(test_reaches_forced_tile(spec, count, operands), "%s", spec);
    expect_like_reference(spec, count, operands, 0);
}

// It comes first among the inputs, and the result asks for the other two to be exchanged.
Test(held, beside_each_total_of_ragged_tiles)
{
    vke_tensor *centres = kept_whole(VKE_F32, SHAPE(37, 19)),
               *points = kept_whole(VKE_F32, SHAPE(45, 19)),
               *weights = kept_whole(VKE_F32, SHAPE(37, 45));
    check("id,jd,ij->id; sum[j]((a - b) * c)", OPERANDS(centres, points, weights));
    check("id,jd,ij->di; max[j]((a - b) * c) + a", OPERANDS(centres, points, weights));
}

Test(held, several_in_batches_and_of_other_dtypes)
{
    check("hik,hkxy,xiy,h->hixy; sum[k](abs(a * c - b * d))",
          OPERANDS(kept_whole(VKE_F32, SHAPE(2, 9, 7)), kept_whole(VKE_F32, SHAPE(2, 7, 3, 5)),
                   kept_whole(VKE_BF16, SHAPE(3, 9, 5)), kept_whole(VKE_I32, SHAPE(2))));
}
