// A tree keeps each node's labels as bits, so that a rotation's effect is found from its four
// neighbours alone.
#include "planner/order/search.h"
#include "runtime/numbers.h"

#include <string.h>

// Of the bits. A network that needs more could not be swept often enough to gain.
#define TREE_MAX_BYTES (64 * MIB)

vke_status order_allocate(struct arena *arena, int term_count, struct order *order)
{
    TRY(ARENA_NEW(arena, order->pairs, term_count - 1));
    return ARENA_NEW(arena, order->sizes, 2 * term_count - 1);
}

void order_copy(int term_count, const struct order *from, struct order *to)
{
    memcpy(to->pairs, from->pairs, (size_t)(term_count - 1) * sizeof *to->pairs);
    memcpy(to->sizes, from->sizes, (size_t)(2 * term_count - 1) * sizeof *to->sizes);
    to->cost = from->cost;
}

void order_as_written(int term_count, struct pair *pairs)
{
    for (int index = 0; index < term_count - 1; index++)
        pairs[index] = (struct pair){index == 0 ? 0 : term_count + index - 1, index + 1};
}

void order_list_nodes(int term_count, const struct pair *pairs, int *sequence)
{
    sequence[0] = 2 * term_count - 2;
    for (int done = 0, count = 1; done < count; done++) {
        if (sequence[done] < term_count)
            continue;
        sequence[count++] = pairs[sequence[done] - term_count].left;
        sequence[count++] = pairs[sequence[done] - term_count].right;
    }
}

// Of two branches, the one that needs more room beyond its own result goes first.
vke_status order_put_in_sequence(struct arena *arena, int count, const struct order *order,
                                 struct pair *pairs, double *peak)
{
    int root = 2 * count - 2, *sequence = NULL;
    struct branch {
        double held, peak;
        int steps, number;
    } *branches = NULL;
    TRY(ARENA_NEW(arena, sequence, root + 1));
    TRY(ARENA_NEW(arena, branches, root + 1));
    order_list_nodes(count, order->pairs, sequence);
    for (int index = root; index >= 0; index--) {
        int node = branches[sequence[index]].number = sequence[index];
        if (node < count)
            continue;
        const struct branch *left = &branches[order->pairs[node - count].left];
        const struct branch *right = &branches[order->pairs[node - count].right];
        double before = fmin(fmax(left->peak, left->held + right->peak),
                             fmax(right->peak, right->held + left->peak));
        branches[node] = (struct branch){
            order->sizes[node], fmax(before, left->held + right->held + order->sizes[node]),
            left->steps + right->steps + 1, node};
    }
    for (int index = 0; index <= root; index++) {
        if (sequence[index] < count)
            continue;
        struct branch *left = &branches[order->pairs[sequence[index] - count].left];
        struct branch *right = &branches[order->pairs[sequence[index] - count].right];
        int number = branches[sequence[index]].number;
        bool left_leads = left->peak - left->held >= right->peak - right->held;
        if (left->steps > 0)
            left->number = number - 1 - (left_leads ? right->steps : 0);
        if (right->steps > 0)
            right->number = number - 1 - (left_leads ? 0 : left->steps);
        pairs[number - count] = left->number < right->number
                                    ? (struct pair){left->number, right->number}
                                    : (struct pair){right->number, left->number};
    }
    *peak = branches[root].peak;
    return VKE_OK;
}

bool tree_fits(const struct network *network)
{
    return (int64_t)network->term_count * 2 * (network->label_count / 8) <= TREE_MAX_BYTES;
}

vke_status tree_create(struct arena *arena, const struct network *network, struct tree *tree)
{
    int nodes = 2 * network->term_count - 1;
    *tree =
        (struct tree){network, .leaves = network->term_count, .root = nodes - 1,
                      .words = network->label_count / 64 + 1, .burden = {{1}, .width = INFINITY}};
    TRY(ARENA_NEW(arena, tree->parents, nodes));
    TRY(ARENA_NEW(arena, tree->levels, nodes));
    TRY(order_allocate(arena, tree->leaves, &tree->order));
    TRY(ARENA_NEW(arena, tree->bits, (int64_t)nodes * tree->words));
    TRY(ARENA_NEW(arena, tree->extents, network->label_count));
    TRY(ARENA_NEW(arena, tree->costs, nodes));
    TRY(ARENA_NEW(arena, tree->sequence, nodes));
    for (int label = 0; label < network->label_count; label++)
        tree->extents[label] = (double)network->extents[label];
    for (int term = 0; term < tree->leaves; term++) {
        struct label_set set = network->terms[term];
        for (int index = 0; index < set.count; index++)
            tree_labels(tree, term)[set.labels[index] / 64] |= 1ULL << set.labels[index] % 64;
        tree->order.sizes[term] = labels_size(set, network->extents);
    }
    return VKE_OK;
}

void tree_measure(struct tree *tree, int node)
{
    const uint64_t *own = tree_labels(tree, node);
    const uint64_t *left = tree_labels(tree, tree_children(tree, node)->left);
    const uint64_t *right = tree_labels(tree, tree_children(tree, node)->right);
    double size = 1, folded = 1;
    for (int word = 0; word < tree->words; word++) {
        size *= tree_word_size(tree, word, own[word]);
        folded *= tree_word_size(tree, word, (left[word] | right[word]) & ~own[word]);
    }
    tree->order.sizes[node] = size;
    tree->costs[node] = size * folded;
    tree->parents[tree_children(tree, node)->left] = node;
    tree->parents[tree_children(tree, node)->right] = node;
}

double tree_add_up(struct tree *tree)
{
    double cost = 0;
    for (int node = tree->leaves; node <= tree->root; node++)
        cost += tree_burden(tree, node);
    return tree->order.cost = cost;
}

// Gives each node every label below it.
static void gather_labels(struct tree *tree)
{
    for (int index = tree->root; index >= 0; index--) {
        int node = tree->sequence[index];
        if (node < tree->leaves)
            continue;
        const uint64_t *left = tree_labels(tree, tree_children(tree, node)->left);
        const uint64_t *right = tree_labels(tree, tree_children(tree, node)->right);
        for (int word = 0; word < tree->words; word++)
            tree_labels(tree, node)[word] = left[word] | right[word];
    }
}

void tree_load(struct tree *tree, const struct pair *pairs)
{
    memmove(tree->order.pairs, pairs, (size_t)(tree->leaves - 1) * sizeof *pairs);
    order_list_nodes(tree->leaves, pairs, tree->sequence);
    gather_labels(tree);
    for (int label = 0; label < tree->network->label_count; label++)
        if (!tree->network->is_kept[label])
            tree_labels(tree, tree->root)[label / 64] &= ~(1ULL << label % 64);

    // A node keeps the labels that its sibling or its parent has.
    for (int index = 0; index <= tree->root; index++) {
        int node = tree->sequence[index];
        if (node < tree->leaves)
            continue;
        uint64_t *left = tree_labels(tree, tree_children(tree, node)->left);
        uint64_t *right = tree_labels(tree, tree_children(tree, node)->right);
        for (int word = 0; word < tree->words; word++) {
            uint64_t needed = tree_labels(tree, node)[word] | (left[word] & right[word]);
            left[word] &= needed;
            right[word] &= needed;
        }
        tree_measure(tree, node);
    }
    tree_add_up(tree);
}
