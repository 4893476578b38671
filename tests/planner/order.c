// The search for an order, judged by a cost function of the test's own.
#include "planner/order/order.h"

#include "tests/support/tensors.h"

#include <math.h>
#include <string.h>

enum { SMALL_LABELS = 10, SMALL_MAX_TERMS = 7 };

struct built {
    struct arena arena;
    struct network network;
    struct label_set *terms;
    int64_t *extents;
    bool *is_kept;
    struct pair *pairs;
};

static void start(struct built *built, int terms, int labels, int64_t extent)
{
    *built = (struct built){0};
    MUST(ARENA_NEW(&built->arena, built->terms, terms));
    MUST(ARENA_NEW(&built->arena, built->pairs, terms));
    MUST(ARENA_NEW(&built->arena, built->extents, labels));
    MUST(ARENA_NEW(&built->arena, built->is_kept, labels));
    for (int label = 0; label < labels; label++)
        built->extents[label] = extent;
    built->network = (struct network){terms, labels, built->terms, built->is_kept, built->extents};
}

static void give_label(struct built *built, int term, int label)
{
    int *room = NULL;
    MUST(ARENA_NEW(&built->arena, room, 1));
    *room = label;
    MUST(labels_union(&built->arena, built->terms[term], (struct label_set){room, 1},
                      &built->terms[term]));
}

// Also checks that the pairs use each term once.
static double cost_of(struct built *built)
{
    int count = built->network.term_count, *holders = NULL, *labels = NULL;
    struct label_set *sets = NULL;
    bool *is_used = NULL;
    MUST(ARENA_NEW(&built->arena, holders, built->network.label_count));
    MUST(ARENA_NEW(&built->arena, sets, 2 * count));
    MUST(ARENA_NEW(&built->arena, is_used, 2 * count));
    for (int term = 0; term < count; term++) {
        sets[term] = built->terms[term];
        for (int index = 0; index < sets[term].count; index++)
            holders[sets[term].labels[index]]++;
    }
    double cost = 0;
    for (int made = count; made < 2 * count - 1; made++) {
        int left = built->pairs[made - count].left, right = built->pairs[made - count].right;
        if (left == right || left >= made || right >= made || is_used[left] || is_used[right])
            cr_assert_fail("pair %d is (%d, %d)", made - count, left, right);
        is_used[left] = is_used[right] = true;
        struct label_set all;
        if (labels_union(&built->arena, sets[left], sets[right], &all) ||
            ARENA_NEW(&built->arena, labels, all.count))
            cr_assert_fail("out of memory");
        cost += labels_size(all, built->extents);
        sets[made].labels = labels;
        for (const int *label = all.labels; label < all.labels + all.count; label++) {
            holders[*label] -=
                labels_contain(sets[left], *label) && labels_contain(sets[right], *label);
            if (holders[*label] > 1 || built->is_kept[*label])
                labels[sets[made].count++] = *label;
        }
    }
    return cost;
}

static double search(struct built *built, struct effort effort)
{
    MUST(order_network(&built->network, &effort, built->pairs));
    return cost_of(built);
}

// Tries every pair at every step. NOLINTNEXTLINE(misc-no-recursion)
static double brute_force(const unsigned *terms, int count, unsigned kept, const int64_t *extents)
{
    double best = count == 1 ? 0 : INFINITY;
    for (int left = 0; left < count; left++) {
        for (int right = 0; right < left; right++) {
            unsigned rest[SMALL_MAX_TERMS], needed = kept, both = terms[left] | terms[right];
            int rest_count = 0;
            for (int other = 0; other < count; other++)
                if (other != left && other != right)
                    needed |= rest[rest_count++] = terms[other];
            rest[rest_count++] = both & needed;
            double cost = 1;
            for (int label = 0; label < SMALL_LABELS; label++)
                cost *= both >> label & 1 ? (double)extents[label] : 1;
            best = fmin(best, cost + brute_force(rest, rest_count, kept, extents));
        }
    }
    return best;
}

// These have shared labels, kept labels, scalars and disconnected parts.
Test(order, is_optimal_for_small_networks)
{
    uint64_t state = 1;
    for (int round = 0; round < 150; round++) {
        int count = 3 + round % (SMALL_MAX_TERMS - 2);
        unsigned terms[SMALL_MAX_TERMS] = {0}, kept = 0;
        struct built built;
        start(&built, count, SMALL_LABELS, 0);
        for (int label = 0; label < SMALL_LABELS; label++) {
            int holders = 0;
            built.extents[label] = 2 + random_below(&state, round % 2 ? 3 : 40);
            for (int term = 0; term < count; term++) {
                if (random_below(&state, count) >= 2)
                    continue;
                give_label(&built, term, label);
                terms[term] |= 1U << label;
                holders++;
            }
            built.is_kept[label] = holders == 1 || random_below(&state, 6) == 0;
            kept |= (unsigned)built.is_kept[label] << label;
        }
        double best = brute_force(terms, count, kept, built.extents);
        cr_expect_float_eq(search(&built, (struct effort){0}) / best, 1, 1e-14, "round %d", round);
        arena_free(&built.arena);
    }
}

static void build_grid(struct built *built, int side, int64_t extent)
{
    start(built, side * side, 2 * side * side, extent);
    for (int site = 0; site < side * side; site++) {
        for (int down = 0; down < 2; down++) {
            if ((down ? site / side : site % side) == side - 1)
                continue;
            give_label(built, site, 2 * site + down);
            give_label(built, site + (down ? side : 1), 2 * site + down);
        }
    }
}

Test(order, beats_sweeping_a_lattice_at_costs_beyond_64_bits_and_repeats_itself)
{
    enum { SIDE = 12, TERMS = SIDE * SIDE };
    struct built built;
    struct pair first[TERMS - 1];
    build_grid(&built, SIDE, 64);
    for (int index = 0; index < TERMS - 1; index++)
        built.pairs[index] = (struct pair){index == 0 ? 0 : TERMS + index - 1, index + 1};
    double sweeping = cost_of(&built), found = search(&built, (struct effort){.seed = 7});
    cr_expect(found > 0x1p64 && found < sweeping, "%g against %g", found, sweeping);
    memcpy(first, built.pairs, sizeof first);
    search(&built, (struct effort){.seed = 7});
    cr_expect_arr_eq(first, built.pairs, sizeof first);
    arena_free(&built.arena);
}

// Every label of one side meets every label of the other. No pair folds anything, and the best is
// to fold one side, a label at a time.
Test(order, handles_labels_that_many_terms_share)
{
    enum { SIDE = 16 };
    struct built built;
    start(&built, SIDE * SIDE, 2 * SIDE, 2);
    for (int term = 0; term < SIDE * SIDE; term++) {
        give_label(&built, term, term / SIDE);
        give_label(&built, term, SIDE + term % SIDE);
    }
    cr_expect_leq(search(&built, (struct effort){0}), SIDE * 5.0 * (1 << SIDE));
    arena_free(&built.arena);
}

Test(order, copes_with_a_hundred_thousand_terms)
{
    enum { TERMS = 100000 };
    struct built built;
    for (int is_star = 0; is_star < 2; is_star++) {
        start(&built, TERMS, TERMS + 1, 3);
        for (int term = 0; term < TERMS; term++) {
            give_label(&built, term, is_star ? TERMS : term);
            give_label(&built, term, is_star ? term / 2 : (term + 1) % TERMS);
        }
        cr_expect_leq(search(&built, (struct effort){0}), 27.0 * TERMS);
        arena_free(&built.arena);
    }
}

Test(order, gives_a_valid_order_where_costs_overflow)
{
    struct built built;
    build_grid(&built, 18, (int64_t)1 << 60);
    cr_expect(isinf(search(&built, (struct effort){0})));
    arena_free(&built.arena);
}

static bool refuse(void *context, double fraction)
{
    *(double *)context = fraction;
    return false;
}

Test(order, a_timed_search_ends_and_can_be_cancelled)
{
    struct built built;
    double fraction = -1;
    build_grid(&built, 6, 2);
    cr_expect_lt(search(&built, (struct effort){.seconds = 0.05}), 36 * 256);
    built.network.watch = &(struct watch){refuse, &fraction};
    cr_expect_eq(order_network(&built.network, &(struct effort){1e6}, built.pairs),
                 VKE_ERROR_CANCELLED);
    cr_expect_eq(fraction, 0);
    arena_free(&built.arena);
}

Test(path, counts_positions_in_a_shrinking_list)
{
    struct arena arena = {0};
    struct pair pairs[4], expected[] = {{1, 3}, {5, 0}, {2, 4}, {6, 7}};
    struct factor each[] = {{0, true}, {1, true}, {2, true}, {3, true}, {4, true}};
    struct factors five = {each, 5}, three = {each, 3};
    int path[] = {1, 3, 3, 0, 0, 1, 0, 1}, back[8];
    MUST(path_to_pairs(&arena, five, 5, path, pairs));
    cr_expect_arr_eq(pairs, expected, sizeof pairs);
    MUST(path_from_pairs(&arena, five, 5, pairs, back));
    cr_expect_arr_eq(back, path, sizeof path);
    cr_expect_eq(path_to_pairs(&arena, three, 3, (int[]){0, 1, 0, 2}, pairs), VKE_ERROR_ARGUMENT);
    cr_expect_eq(path_to_pairs(&arena, three, 3, (int[]){1, 1, 0, 1}, pairs), VKE_ERROR_ARGUMENT);
    arena_free(&arena);
}

// a * (2 * b) * c, by a path that takes the 2 to `a`.
Test(path, counts_each_factor_of_a_scaled_term)
{
    struct arena arena = {0};
    struct factors factors = {(struct factor[]){{0, true}, {1, false}, {1, true}, {2, true}}, 4};
    struct pair pairs[2], expected[] = {{1, 2}, {0, 3}};
    int back[6];
    MUST(path_to_pairs(&arena, factors, 3, (int[]){0, 1, 0, 1, 0, 1}, pairs));
    cr_expect_arr_eq(pairs, expected, sizeof pairs);
    MUST(path_from_pairs(&arena, factors, 3, pairs, back));
    cr_expect_arr_eq(back, ((int[]){1, 2, 2, 1, 0, 1}), sizeof back);
    arena_free(&arena);
}
