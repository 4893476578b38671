// Contractions on lavapipe that bring parts of a large operand into the cache ahead of their use.
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(fetches, .fini = release_kept);

static void check(const char *spec, vke_tensor *few, vke_tensor *large)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only the kernel with uniform loads fetches");
    test_force_tile("contract_uniform", 4, 1);
    cr_expect(test_sets_macro("FETCHED", spec, OPERANDS(few, large)), "%s", spec);
    expect_like_reference(spec, OPERANDS(few, large), 0);
}

// Its last blocks overhang along the rows and down them.
Test(fetches, in_pieces_of_the_depth)
{
    check("td,df->tf", kept_whole(VKE_F64, SHAPE(2, 1100)), kept_whole(VKE_F64, SHAPE(1100, 731)));
}

// Its blocks then go on beyond the tensor's highest address.
Test(fetches, from_the_last_row_to_the_first)
{
    enum { DEPTH = 101, COLUMNS = 8001 };
    vke_tensor *reversed =
        KEPT(vke_tensor_view, kept_whole(VKE_F64, SHAPE(DEPTH, COLUMNS)), 2,
             (int64_t[]){DEPTH, COLUMNS}, (int64_t[]){-COLUMNS, 1}, (int64_t)(DEPTH - 1) * COLUMNS);
    check("td,df->tf", kept_whole(VKE_F64, SHAPE(2, DEPTH)), reversed);
}
