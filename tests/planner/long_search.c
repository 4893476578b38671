// The search beyond the brief one: its moves, its simplifying, its threads and its slicing.
#include "planner/order/search.h"
#include "tests/planner/networks.h"

#include <sched.h>
#include <string.h>

enum { SIDE = 12, SITES = SIDE * SIDE, BONDS = 2 * SITES };

// A lattice in no helpful order. Each bond passes through a matrix, and has a vector on it.
static void build_cluttered(struct built *built, int64_t extent)
{
    enum { TERMS = SITES + 2 * BONDS, SCRAMBLE = 277 };
    start_network(built, TERMS, 2 * BONDS, extent);
    for (int bond = 0; bond < BONDS; bond++) {
        int site = bond / 2, step = bond % 2 ? SIDE : 1;
        bool is_edge = (bond % 2 ? site / SIDE : site % SIDE) == SIDE - 1;
        int holders[] = {site, SITES + bond, SITES + BONDS + bond, SITES + bond, site + step};
        for (int index = 0; index < (is_edge ? 3 : 5); index++)
            give_label(built, holders[index] * SCRAMBLE % TERMS, 2 * bond + index / 3);
    }
}

static double search(struct built *built, struct effort effort, struct cuts *cuts)
{
    MUST(order_network(&built->network, &effort, built->pairs));
    MUST(order_improve(&built->network, &effort, built->pairs, cuts));
    return cost_of(built);
}

Test(long_search, slides_keep_every_size_and_cost_right)
{
    struct built built;
    struct tree tree;
    uint64_t random = 1;
    build_cluttered(&built, 2);
    built.is_kept[5] = built.is_kept[100] = true;
    MUST(order_network(&built.network, &(struct effort){0}, built.pairs));
    MUST(tree_create(&built.arena, &built.network, &tree));
    tree_load(&tree, built.pairs);
    double first = tree.order.cost;
    // At no temperature, a slide that is judged rightly cannot lose.
    for (int round = 0; round < 300; round++) {
        double before = tree.order.cost;
        tree_slide(&tree, INFINITY, 10, &random);
        cr_assert_leq(tree_add_up(&tree), before);
    }
    cr_expect_lt(tree.order.cost, first);
    tree_slide(&tree, 8, 3000, &random);
    double tracked = tree_add_up(&tree);
    MUST(order_measure(&built.network, &tree.order));
    memcpy(built.pairs, tree.order.pairs, (size_t)(tree.leaves - 1) * sizeof *built.pairs);
    cr_expect_float_eq(cost_of(&built) / tracked, 1, 1e-12);
    arena_free(&built.arena);
}

Test(long_search, absorbs_vectors_and_matrices_and_merges_parallel_labels)
{
    struct built built;
    struct core core;
    build_cluttered(&built, 3);
    MUST(core_create(&built.arena, &built.network, 1000, &core));
    // The corners are matrices too.
    cr_expect_leq(core.network.term_count, SITES - 4);
    cr_expect_gt(core.network.term_count, SITES / 2);
    MUST(core_create(&built.arena, &built.network, 1, &core));
    cr_expect_eq(core.network.term_count, built.network.term_count);
    arena_free(&built.arena);

    // Each two of four terms share two labels.
    start_network(&built, 4, 12, 3);
    for (int left = 0, label = 0; left < 4; left++)
        for (int right = 0; right < 2 * left; right++, label++) {
            give_label(&built, left, label);
            give_label(&built, right / 2, label);
        }
    MUST(core_create(&built.arena, &built.network, INFINITY, &core));
    cr_expect(core.network.term_count == 4 && core.network.label_count == 6 &&
              core.network.extents[5] == 9);
    arena_free(&built.arena);
}

Test(long_search, beats_the_brief_one_with_the_same_order_on_one_core_as_on_all)
{
    struct built built, plain;
    struct pair *first = NULL;
    build_grid(&plain, SIDE, 4);
    order_as_written(SITES, plain.pairs);
    build_cluttered(&built, 4);
    MUST(order_network(&built.network, &(struct effort){.seed = 3}, built.pairs));
    double brief = cost_of(&built),
           found = search(&built, (struct effort){.seed = 3}, &(struct cuts){0});
    cr_expect(found < brief && found < cost_of(&plain), "%g after %g", found, brief);

    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    MUST(ARENA_COPY(&built.arena, first, built.pairs, built.network.term_count - 1));
    search(&built, (struct effort){.seed = 3}, &(struct cuts){0});
    cr_expect_arr_eq(first, built.pairs, (size_t)(built.network.term_count - 1) * sizeof *first);
    arena_free(&built.arena);
    arena_free(&plain.arena);
}

Test(long_search, cuts_only_what_it_may_until_the_order_is_within_its_confines)
{
    enum { WIDTH = 1 << 14 };
    struct built built;
    struct cuts cuts = {0};
    enum label_role roles[BONDS];
    build_grid(&built, 9, 4);
    for (int label = 0; label < BONDS; label++)
        roles[label] = label % 7 == 0 ? ROLE_WHOLE : ROLE_FOLDED;
    built.network.confines = &(struct confines){WIDTH, INFINITY, 1, roles};
    double whole = search(&built, (struct effort){0}, &cuts), slices = 1;
    cr_expect_gt(built.widest, WIDTH);
    for (const struct sliced_label *cut = cuts.each; cut < cuts.each + cuts.count; cut++) {
        cr_expect_eq(roles[cut->label], ROLE_FOLDED);
        slices *= 4 / (double)(built.extents[cut->label] = cut->piece);
    }
    cr_expect(cost_of(&built) < whole && built.widest <= WIDTH && slices <= 1 << 16,
              "%g slices of %g", slices, built.widest);
    arena_free(&built.arena);
}

static bool stop_on_the_way(void *context, double fraction)
{
    cr_expect(fraction >= *(double *)context && fraction <= 1);
    *(double *)context = fraction;
    return fraction == 0;
}

Test(long_search, reports_how_far_it_is_and_can_be_cancelled)
{
    struct built built;
    double fraction = 0;
    build_grid(&built, 6, 2);
    cr_expect_lt(search(&built, (struct effort){.seconds = 0.05}, &(struct cuts){0}), 36 * 256);
    arena_free(&built.arena);

    build_cluttered(&built, 64);
    MUST(order_network(&built.network, &(struct effort){0}, built.pairs));
    built.network.watch = &(struct watch){stop_on_the_way, &fraction};
    cr_expect_eq(order_improve(&built.network, &(struct effort){0}, built.pairs, &(struct cuts){0}),
                 VKE_ERROR_CANCELLED);
    cr_expect(fraction > 0 && fraction < 1);
    // A cancelled watch ends even a search of days.
    cr_expect_eq(
        order_improve(&built.network, &(struct effort){1e6}, built.pairs, &(struct cuts){0}),
        VKE_ERROR_CANCELLED);
    arena_free(&built.arena);
}
