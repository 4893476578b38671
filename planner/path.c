// The terms still in the list are counted in a Fenwick tree, so that a position is found in
// logarithmic time.
#include "planner/order.h"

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

vke_status path_from_pairs(struct arena *arena, int term_count, const struct pair *pairs, int *path)
{
    struct list list;
    TRY(list_create(arena, term_count, &list));
    for (int index = 0; index < term_count - 1; index++) {
        *path++ = position_of(list, pairs[index].left);
        *path++ = position_of(list, pairs[index].right);
        list_join(list, pairs[index], term_count + index);
    }
    return VKE_OK;
}

vke_status path_to_pairs(struct arena *arena, int term_count, const int *path, struct pair *pairs)
{
    struct list list;
    TRY(list_create(arena, term_count, &list));
    for (int index = 0; index < term_count - 1; index++, path += 2) {
        int left = path[0], right = path[1], length = term_count - index;
        if (left == right || left < 0 || right < 0 || left >= length || right >= length)
            return fail(VKE_ERROR_ARGUMENT,
                        "pair %d of the path is (%d, %d), but must be two different positions "
                        "from 0 to %d",
                        index, left, right, length - 1);
        pairs[index] = (struct pair){term_at(list, left), term_at(list, right)};
        list_join(list, pairs[index], term_count + index);
    }
    return VKE_OK;
}
