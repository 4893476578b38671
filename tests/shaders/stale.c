// A row's last run overhangs into whatever was in that memory before.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(stale, .fini = release_kept);

// Scratch memory comes from the same pool, and next from this place.
static void leave_nan_in_the_pool(void)
{
    vke_tensor *spoiled = NULL;
    MUST(vke_einsum("i->i; a * nan", OPERANDS(kept_full(VKE_F32, SHAPE(1 << 14), 1)), &spoiled));
    vke_tensor_release(spoiled);
    MUST(vke_device_wait(test_device()));
}

Test(stale, what_lies_beyond_the_last_partial_result_does_not_count)
{
    static const char *const specs[] = {"i->; logsumexp(a)", "i->; sum(a)", "i->; norm(a)",
                                        "i->; var(a)", "i->; max(a)"};
    test_force_tile("rows", 0, 4);
    vke_tensor *ones = kept_full(VKE_F32, SHAPE(150001), 1);
    for (int index = 0; index < COUNT_OF(specs); index++) {
        cr_expect_gt(test_count_launches(specs[index], 1, &ones), 1);
        leave_nan_in_the_pool();
        expect_like_reference(specs[index], 1, &ones, 5e-7);
    }
}
