#include "tests/planner/networks.h"

#include <math.h>

void start_network(struct built *built, int terms, int labels, int64_t extent)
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

void give_label(struct built *built, int term, int label)
{
    int *room = NULL;
    MUST(ARENA_NEW(&built->arena, room, 1));
    *room = label;
    MUST(labels_union(&built->arena, built->terms[term], (struct label_set){room, 1},
                      &built->terms[term]));
}

double cost_of(struct built *built)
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
    double cost = built->widest = 0;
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
        built->widest = fmax(built->widest, labels_size(sets[made], built->extents));
    }
    return cost;
}

void build_grid(struct built *built, int side, int64_t extent)
{
    start_network(built, side * side, 2 * side * side, extent);
    for (int site = 0; site < side * side; site++) {
        for (int down = 0; down < 2; down++) {
            if ((down ? site / side : site % side) == side - 1)
                continue;
            give_label(built, site, 2 * site + down);
            give_label(built, site + (down ? side : 1), 2 * site + down);
        }
    }
}
