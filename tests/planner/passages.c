// A contraction on lavapipe goes through its operands as suits the processor's caches.
#include "runtime/numbers.h"
#include "shaders/kernels/lavapipe/passage.h"
#include "tests/planner/planning.h"

#include <string.h>

enum { FETCHED_IN_BLOCK = 32 }; // lines

struct seen {
    int64_t band;          // columns
    int64_t fetched_lines; // by one workgroup
    int64_t rows;          // of one workgroup
    int64_t columns;       // of all tiles
    bool spreads_rows;
    int64_t depth;
};

static vke_status note_passage(void *context, const struct launch *launch,
                               const struct planned_launch *planned)
{
    if (strstr(launch->template_name, "contract_uniform"))
        *(struct seen *)context =
            (struct seen){launch->numbers[1] * launch->groups[COLUMNS].width,
                          launch->group_count > WORKGROUPS + 1
                              ? FETCHED_IN_BLOCK * group_size(&launch->groups[WORKGROUPS + 1])
                              : 0,
                          launch->numbers[0],
                          round_up(group_size(&launch->groups[COLUMNS]),
                                   (int64_t)planned->tile->run * launch->lanes),
                          launch->numbers[2] > 1,
                          group_size(&launch->groups[DEPTH])};
    return VKE_OK;
}

static struct seen passage_of(const char *spec, const char *sizes, int64_t own_cache_bytes,
                              int followed_pages)
{
    struct capabilities capabilities = made_up_cpu(LOADS_UNIFORM);
    capabilities.vector_registers = 32;
    capabilities.min_view_bytes = MIB;
    capabilities.max_view_bytes = 128 * MIB;
    capabilities.own_cache_bytes = own_cache_bytes;
    capabilities.followed_pages = followed_pages;
    struct seen seen = {0};
    struct plan_options options = {.kernels = {.observe = note_passage, .context = &seen}};
    struct plan plan;
    MUST(try_planning_in(VKE_F64, spec, sizes, capabilities, &options, &plan));
    plan_free(&plan);
    cr_assert_gt(seen.band, 0, "%s is on another kernel", spec);
    return seen;
}

Test(passages, a_band_stays_in_the_cache_that_can_feed_it)
{
    const char *sizes = "i=4096 j=4096 k=2048";
    int64_t column_bytes = 2048 * sizeof(double);
    cr_expect_gt(passage_of("ik,kj->ij", sizes, 0, 0).band * column_bytes, MIB);
    cr_expect_leq(passage_of("ik,kj->ij", sizes, MIB, 0).band * column_bytes, MIB / 2);
}

// The thread that had a short last band would stand idle for the difference.
Test(passages, the_last_band_is_nearly_full)
{
    static const char *const cases[] = {"i=4096 j=112 k=640", "i=2048 j=80 k=2048",
                                        "i=300 j=3000 k=200", "i=3000 j=80 k=333",
                                        "i=4096 j=72 k=500",  "i=1536 j=200 k=256"};
    for (int index = 0; index < COUNT_OF(cases); index++) {
        struct seen seen = passage_of("ik,jk->ij", cases[index], MIB, 0);
        cr_expect_leq(round_up(seen.columns, seen.band), seen.columns * 8 / 7, "%s", cases[index]);
    }
}

Test(passages, a_shallow_product_writes_long_runs_of_each_row)
{
    cr_expect_geq(passage_of("ki,kj->ji", "i=137496 j=48 k=48", MIB, 64).band, 128);
}

// Else each column of the result would be written in as many places as a tile has rows.
Test(passages, rows_that_share_lines_of_a_large_result_stay_together)
{
    const char *sizes = "i=129411 j=51 k=51";
    cr_expect(passage_of("ik,kj->ij", sizes, MIB, 64).spreads_rows);
    cr_expect_not(passage_of("ik,kj->ji", sizes, MIB, 64).spreads_rows);
    cr_expect(passage_of("ik,kj->ji", "i=50176 j=20 k=100", MIB, 64).spreads_rows);
}

Test(passages, a_depth_whose_lines_outgrow_the_cache_goes_in_pieces)
{
    cr_expect_leq(passage_of("ik,jk->ij", "i=128 j=128 k=16384", MIB, 64).depth, 512);
    cr_expect_eq(passage_of("ik,jk->ij", "i=128 j=128 k=4096", MIB, 64).depth, 4096);
}

Test(passages, only_what_the_processor_does_not_follow_is_fetched)
{
    const char *spec = "bik,bkj->bij", *shallow = "b=45 i=16 k=32 j=4096";
    cr_expect_gt(passage_of(spec, shallow, 0, 0).fetched_lines, 0);
    cr_expect_eq(passage_of(spec, shallow, 0, 64).fetched_lines, 0);
    cr_expect_gt(passage_of(spec, "b=23 i=16 k=256 j=1000", 0, 64).fetched_lines, 0);
}

// Its two fastest axes have three lines and two, and the blocks must go along longer ones.
Test(passages, a_fetch_of_short_runs_loads_little_beside_them)
{
    struct seen seen = passage_of("afbce,df->edcba", "a=24 b=20 c=20 d=24 e=24 f=24", 0, 0);
    int64_t used_lines = seen.rows * 24 * (int64_t)sizeof(double) / CACHE_LINE_BYTES;
    cr_expect_gt(seen.fetched_lines, 0);
    cr_expect_leq(seen.fetched_lines, 4 * used_lines);
}
