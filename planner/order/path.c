// The terms still in the list are counted in a Fenwick tree, so that a position is found in
// logarithmic time.
#include "planner/order/order.h"

struct list {
    int *counts; // from 1
    int size;
};

static void list_change(struct list list, int term, int change)
{
    for (int index = term + 1; index <= list.size; index += index & -index)
        list.counts[index] += change;
}

static vke_status list_create(struct arena *arena, int term_count, struct list *list)
{
    list->size = 2 * term_count;
    TRY(ARENA_NEW(arena, list->counts, list->size + 1));
    for (int term = 0; term < term_count; term++)
        list_change(*list, term, 1);
    return VKE_OK;
}

static void list_join(struct list list, struct pair pair, int result)
{
    list_change(list, pair.left, -1);
    list_change(list, pair.right, -1);
    list_change(list, result, 1);
}

static int position_of(struct list list, int term)
{
    int position = 0;
    for (int index = term; index > 0; index -= index & -index)
        position += list.counts[index];
    return position;
}

static int term_at(struct list list, int position)
{
    int term = 0;
    for (int stride = 1 << (31 - __builtin_clz((unsigned)list.size)); stride > 0; stride /= 2) {
        if (term + stride <= list.size && list.counts[term + stride] <= position) {
            term += stride;
            position -= list.counts[term];
        }
    }
    return term;
}

static int write_pair(struct list list, struct pair pair, int result, int **path)
{
    *(*path)++ = position_of(list, pair.left);
    *(*path)++ = position_of(list, pair.right);
    list_join(list, pair, result);
    return result;
}

// The factors of a term are joined before anything else.
vke_status path_from_pairs(struct arena *arena, struct factors factors, int term_count,
                           const struct pair *pairs, int *path)
{
    struct list list;
    int *entries = NULL, next = factors.count; // for each term and result, its number in the list
    TRY(list_create(arena, factors.count, &list));
    TRY(ARENA_NEW(arena, entries, 2 * term_count));
    for (int index = 0; index < factors.count; index++) {
        int *entry = &entries[factors.each[index].term];
        bool is_first = index == 0 || factors.each[index - 1].term != factors.each[index].term;
        *entry = is_first ? index : write_pair(list, (struct pair){*entry, index}, next++, &path);
    }
    for (int index = 0; index < term_count - 1; index++) {
        struct pair pair = {entries[pairs[index].left], entries[pairs[index].right]};
        entries[term_count + index] = write_pair(list, pair, next++, &path);
    }
    return VKE_OK;
}

vke_status path_to_pairs(struct arena *arena, struct factors factors, int term_count,
                         const int *path, struct pair *pairs)
{
    enum { NO_TERM = -1 };
    struct list list;
    int *terms = NULL, joined = 0; // for each entry of the list, the term or result that it holds
    TRY(list_create(arena, factors.count, &list));
    TRY(ARENA_NEW(arena, terms, 2 * factors.count));
    for (int index = 0; index < factors.count; index++)
        terms[index] = factors.each[index].is_main ? factors.each[index].term : NO_TERM;
    for (int index = 0; index < factors.count - 1; index++, path += 2) {
        int left = path[0], right = path[1], length = factors.count - index;
        if (left == right || left < 0 || right < 0 || left >= length || right >= length)
            return fail(VKE_ERROR_ARGUMENT,
                        "pair %d of the path is (%d, %d), but must be two different positions "
                        "from 0 to %d",
                        index, left, right, length - 1);
        struct pair entries = {term_at(list, left), term_at(list, right)};
        struct pair pair = {terms[entries.left], terms[entries.right]};
        list_join(list, entries, factors.count + index);
        terms[factors.count + index] = pair.left == NO_TERM ? pair.right : pair.left;
        if (pair.left != NO_TERM && pair.right != NO_TERM) {
            pairs[joined] = pair;
            terms[factors.count + index] = term_count + joined++;
        }
    }
    return VKE_OK;
}
