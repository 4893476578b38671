// A row's last run overhangs into whatever was in that memory before.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(stale, .fini = release_kept);

// Scratch memory comes from the same pool, and next from this place.
static void spoil_the_pool(const char *spec, int64_t count)
{
    vke_tensor *spoiled = NULL;
    MUST(vke_einsum(spec, OPERANDS(kept_full(VKE_F32, SHAPE(count), 1)), &spoiled));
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
        spoil_the_pool("i->i; a * nan", 1 << 14);
        expect_like_reference(specs[index], 1, &ones, 5e-7);
    }
}

// Its offsets are stored, as several channels share them. As integers, these numbers are far beyond
// either end of the table.
Test(stale, what_lies_beyond_the_last_offset_is_not_looked_up)
{
    enum { POINTS = 10001 };
    const char *spec = "c[@b+u+3],p,pu->cp";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(16, 8)), kept_whole(VKE_I32, SHAPE(POINTS)),
                              kept_whole(VKE_F32, SHAPE(POINTS, 2))};
    for (int sign = 0; sign < 2; sign++) {
        spoil_the_pool(sign ? "i->i; a * -3" : "i->i; a * 1e9", 1 << 18);
        expect_like_reference(spec, 3, operands, 0);
    }
}
