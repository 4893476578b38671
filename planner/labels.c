#include "planner/labels.h"

#include <stdlib.h>
#include <string.h>

static int compare_labels(const void *left, const void *right)
{
    int first = *(const int *)left, second = *(const int *)right;
    return (first > second) - (first < second);
}

struct label_set labels_from(int *labels, int count)
{
    if (count > 1)
        qsort(labels, (size_t)count, sizeof *labels, compare_labels);
    int distinct = 0;
    for (int index = 0; index < count; index++)
        if (distinct == 0 || labels[distinct - 1] != labels[index])
            labels[distinct++] = labels[index];
    return (struct label_set){labels, distinct};
}

int labels_find(struct label_set set, int label)
{
    if (set.count == 0)
        return -1;
    const int *found = bsearch(&label, set.labels, (size_t)set.count, sizeof label, compare_labels);
    return found ? (int)(found - set.labels) : -1;
}

bool labels_equal(struct label_set left, struct label_set right)
{
    return left.count == right.count &&
           (left.count == 0 ||
            memcmp(left.labels, right.labels, (size_t)left.count * sizeof(int)) == 0);
}

// Counts the labels of `set` that `other` lacks, and copies them to `out` unless that is null.
static int collect_missing(struct label_set set, struct label_set other, int *out)
{
    int count = 0;
    for (int index = 0; index < set.count; index++) {
        if (labels_contain(other, set.labels[index]))
            continue;
        if (out)
            out[count] = set.labels[index];
        count++;
    }
    return count;
}

bool labels_meet(struct label_set left, struct label_set right)
{
    return collect_missing(left, right, NULL) < left.count;
}

vke_status labels_union(struct arena *arena, struct label_set left, struct label_set right,
                        struct label_set *result)
{
    struct label_set large = left.count < right.count ? right : left;
    struct label_set small = left.count < right.count ? left : right;
    int added = collect_missing(small, large, NULL), *labels = NULL;
    *result = large;
    if (added == 0)
        return VKE_OK;
    TRY(ARENA_NEW(arena, labels, large.count + added));
    memcpy(labels, large.labels, (size_t)large.count * sizeof *labels);
    collect_missing(small, large, labels + large.count);
    *result = labels_from(labels, large.count + added);
    return VKE_OK;
}

vke_status labels_without(struct arena *arena, struct label_set set, struct label_set removed,
                          struct label_set *result)
{
    int count = collect_missing(set, removed, NULL), *labels = NULL;
    *result = set;
    if (count == set.count)
        return VKE_OK;
    TRY(ARENA_NEW(arena, labels, count));
    *result = (struct label_set){labels, collect_missing(set, removed, labels)};
    return VKE_OK;
}

double labels_size(struct label_set set, const int64_t *extents)
{
    double size = 1;
    for (int index = 0; index < set.count; index++) {
        if (extents[set.labels[index]] == 0)
            return 0;
        size *= (double)extents[set.labels[index]];
    }
    return size;
}
