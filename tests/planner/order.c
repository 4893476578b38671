// The search for an order, judged by a cost function of the test's own.
#include "tests/planner/networks.h"

#include <math.h>
#include <string.h>

enum { SMALL_LABELS = 10, SMALL_MAX_TERMS = 7 };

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
        start_network(&built, count, SMALL_LABELS, 0);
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
    start_network(&built, SIDE * SIDE, 2 * SIDE, 2);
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
        start_network(&built, TERMS, TERMS + 1, 3);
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
