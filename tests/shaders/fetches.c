// Contractions on lavapipe that bring parts of a large operand into the cache ahead of their use.
#include "shaders/kernels/contract.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

static void follow_few_pages(struct capabilities *capabilities)
{
    capabilities->followed_pages = 0;
}

static void fetch_on_any_processor(void)
{
    test_device_narrow(follow_few_pages);
}

TestSuite(fetches, .init = fetch_on_any_processor, .fini = release_kept);

static void check(const char *spec, int fetched, vke_tensor *few, vke_tensor *large)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only the kernel with uniform loads fetches");
    test_force_tile("contract_uniform", 4, 1);
    cr_expect_eq(test_macro_bits("FETCHED", spec, OPERANDS(few, large)), fetched, "%s", spec);
    expect_like_reference(spec, OPERANDS(few, large), 0);
}

// Its last blocks overhang along the rows and down them.
Test(fetches, in_pieces_of_the_depth)
{
    check("td,df->tf", RIGHT, kept_whole(VKE_F64, SHAPE(2, 1100)),
          kept_whole(VKE_F64, SHAPE(1100, 731)));
}

// Its blocks then go on beyond the tensor's highest address.
Test(fetches, from_the_last_row_to_the_first)
{
    enum { HEIGHT = 101, WIDTH = 8001 };
    vke_tensor *reversed =
        KEPT(vke_tensor_view, kept_whole(VKE_F64, SHAPE(HEIGHT, WIDTH)), 2,
             (int64_t[]){HEIGHT, WIDTH}, (int64_t[]){-WIDTH, 1}, (int64_t)(HEIGHT - 1) * WIDTH);
    check("td,df->tf", RIGHT, kept_whole(VKE_F64, SHAPE(2, HEIGHT)), reversed);
}

Test(fetches, of_the_operand_that_gives_the_rows)
{
    check("df,dt->tf", LEFT, kept_whole(VKE_F64, SHAPE(101, 8)),
          kept_whole(VKE_F64, SHAPE(101, 8001)));
}

// Whole words are loaded, and every other row starts in the middle of one.
Test(fetches, of_halves)
{
    check("td,df->tf", RIGHT, kept_whole(VKE_F16, SHAPE(2, 101)),
          kept_whole(VKE_F16, SHAPE(101, 32001)));
}
