// Greedy orders, in nearly linear time. A heap holds the pairs that share a label, scored by how
// much joining them shrinks what is left, or else the labels, scored by the product that folding
// one makes. Entries that a join has made stale are dropped when they come up.
#include "planner/order/search.h"
#include "runtime/cache.h"

#include <math.h>
#include <stdlib.h>

enum {
    // A new term is weighed against this many holders of each label, and this many in all. That
    // keeps the search near linear when thousands of terms share a label.
    PARTNERS_PER_LABEL = 12,
    PARTNERS_PER_TERM = 128,
};

#define HUGE_SIZE 1e300 // stands for anything larger, so that differences stay numbers

struct candidate {
    double score;
    struct pair pair;
};

// The terms that have a label, newest first. Those that are gone are unlinked when they are met.
struct holder {
    int term;
    struct holder *next;
};

struct term_state {
    struct label_set labels;
    int weighed_for; // the last term that had this one as a partner, plus one
    bool is_gone;
};

struct label_state {
    struct holder *holders;
    int holder_count; // one more if it is kept
    int mark;         // equal to the search's while the label is marked
    int version;      // of its latest entry in the heap, when eliminating labels
};

struct greedy {
    struct arena arena;
    const struct network *network;
    struct greed greed;
    struct order *order;
    struct term_state *terms;
    struct label_state *labels;
    struct candidate *heap;
    int term_count, heap_count, heap_room, mark;
};

static vke_status heap_push(struct greedy *greedy, struct candidate added)
{
    if (greedy->heap_count == greedy->heap_room)
        TRY(ARENA_GROW(&greedy->arena, greedy->heap, greedy->heap_room++));
    int place = greedy->heap_count++;
    for (; place > 0 && added.score < greedy->heap[(place - 1) / 2].score; place = (place - 1) / 2)
        greedy->heap[place] = greedy->heap[(place - 1) / 2];
    greedy->heap[place] = added;
    return VKE_OK;
}

static struct pair heap_pop(struct greedy *greedy)
{
    struct candidate *heap = greedy->heap, first = heap[0], last = heap[--greedy->heap_count];
    int place = 0;
    for (int child = 1; child < greedy->heap_count; place = child, child = 2 * child + 1) {
        child += child + 1 < greedy->heap_count && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= last.score)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first.pair;
}

// The result is the next term.
static vke_status join(struct greedy *greedy, struct pair pair)
{
    struct label_set left = greedy->terms[pair.left].labels;
    struct label_set right = greedy->terms[pair.right].labels;
    int *labels = NULL, count = 0;
    double size = 1, folded = 1;
    TRY(watch_check(greedy->network->watch));
    TRY(ARENA_NEW(&greedy->arena, labels, left.count + right.count));
    for (int first = 0, second = 0; first < left.count || second < right.count;) {
        int in_left = first < left.count ? left.labels[first] : INT32_MAX;
        int in_right = second < right.count ? right.labels[second] : INT32_MAX;
        int label = in_left < in_right ? in_left : in_right;
        first += in_left == label;
        second += in_right == label;
        bool is_folded = in_left == in_right && --greedy->labels[label].holder_count == 1;
        *(is_folded ? &folded : &size) *= (double)greedy->network->extents[label];
        if (!is_folded)
            labels[count++] = label;
    }
    if (count > VALUE_MAX_LABELS)
        return fail_too_many_labels();
    greedy->terms[pair.left].is_gone = greedy->terms[pair.right].is_gone = true;
    greedy->order->pairs[greedy->term_count - greedy->network->term_count] = pair;
    greedy->order->sizes[greedy->term_count] = size;
    greedy->order->cost += size * folded;
    greedy->terms[greedy->term_count++].labels = (struct label_set){labels, count};
    return VKE_OK;
}

static double add_noise(struct greedy *greedy, double score)
{
    if (greedy->greed.noise == 0)
        return score;
    return copysign(log1p(fabs(score)), score) +
           greedy->greed.noise * log(-log(random_fraction(&greedy->greed.seed)));
}

// The first holder from `link` on that is not gone.
static struct holder *live_holder(const struct greedy *greedy, struct holder **link)
{
    while (*link && greedy->terms[(*link)->term].is_gone)
        *link = (*link)->next;
    return *link;
}

static vke_status add_holder(struct greedy *greedy, int term)
{
    struct label_set labels = greedy->terms[term].labels;
    struct holder *holders = NULL;
    TRY(ARENA_NEW(&greedy->arena, holders, labels.count));
    for (int index = 0; index < labels.count; index++) {
        struct label_state *label = &greedy->labels[labels.labels[index]];
        holders[index] = (struct holder){term, label->holders};
        label->holders = &holders[index];
    }
    return VKE_OK;
}

// The term's labels are marked.
static double score_of(struct greedy *greedy, int term, int partner)
{
    struct label_set labels = greedy->terms[partner].labels;
    double own = fmin(greedy->order->sizes[term], HUGE_SIZE), result = own;
    for (int index = 0; index < labels.count; index++) {
        const struct label_state *label = &greedy->labels[labels.labels[index]];
        double extent = (double)greedy->network->extents[labels.labels[index]];
        if (label->mark != greedy->mark)
            result *= extent;
        else if (label->holder_count == 2)
            result /= extent;
    }
    double inputs = own + fmin(greedy->order->sizes[partner], HUGE_SIZE);
    return add_noise(greedy, fmin(result, HUGE_SIZE) - greedy->greed.input_weight * inputs);
}

static vke_status weigh_holders(struct greedy *greedy, int term, struct holder **link, int *room)
{
    for (int seen = 0; seen<PARTNERS_PER_LABEL && * room> 0 && live_holder(greedy, link);
         seen++, link = &(*link)->next) {
        int partner = (*link)->term;
        if (greedy->terms[partner].weighed_for == term + 1)
            continue;
        greedy->terms[partner].weighed_for = term + 1;
        --*room;
        TRY(heap_push(greedy,
                      (struct candidate){score_of(greedy, term, partner), {partner, term}}));
    }
    return VKE_OK;
}

// Makes candidates of a term and the earlier ones with which it shares a label to be folded.
static vke_status offer(struct greedy *greedy, int term)
{
    struct label_set labels = greedy->terms[term].labels;
    TRY(watch_check(greedy->network->watch));
    greedy->mark++;
    for (int index = 0; index < labels.count; index++)
        greedy->labels[labels.labels[index]].mark = greedy->mark;
    for (int index = 0, room = PARTNERS_PER_TERM; index < labels.count; index++)
        if (!greedy->network->is_kept[labels.labels[index]])
            TRY(weigh_holders(greedy, term, &greedy->labels[labels.labels[index]].holders, &room));
    return add_holder(greedy, term);
}

struct keyed_term {
    uint64_t key;
    int term;
};

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed_term *first = left, *second = right;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return first->term - second->term;
}

// Terms with the same labels are best multiplied at once.
static vke_status join_equal_terms(struct greedy *greedy)
{
    const struct network *network = greedy->network;
    struct keyed_term *keyed = NULL;
    TRY(ARENA_NEW(&greedy->arena, keyed, network->term_count));
    for (int term = 0; term < network->term_count; term++) {
        struct label_set set = network->terms[term];
        keyed[term].term = term;
        if (set.count > 0)
            keyed[term].key = digest_of(set.labels, (size_t)set.count * sizeof(int)).low;
    }
    qsort(keyed, (size_t)network->term_count, sizeof *keyed, compare_keyed);
    for (int index = 1; index < network->term_count; index++) {
        if (keyed[index].key != keyed[index - 1].key)
            continue;
        TRY(join(greedy, (struct pair){keyed[index - 1].term, keyed[index].term}));
        keyed[index].term = greedy->term_count - 1;
    }
    return VKE_OK;
}

static vke_status join_connected_terms(struct greedy *greedy)
{
    for (int term = 0; term < greedy->term_count; term++)
        if (!greedy->terms[term].is_gone)
            TRY(offer(greedy, term));
    while (greedy->heap_count > 0) {
        struct pair pair = heap_pop(greedy);
        if (greedy->terms[pair.left].is_gone || greedy->terms[pair.right].is_gone)
            continue;
        TRY(join(greedy, pair));
        TRY(offer(greedy, greedy->term_count - 1));
    }
    return VKE_OK;
}

// Scores a label by the size of the product of its holders.
static vke_status offer_label(struct greedy *greedy, int label)
{
    if (greedy->network->is_kept[label])
        return VKE_OK;
    TRY(watch_check(greedy->network->watch));
    struct holder **link = &greedy->labels[label].holders;
    double size = 1;
    greedy->mark++;
    for (int seen = 0; seen < PARTNERS_PER_TERM && live_holder(greedy, link);
         seen++, link = &(*link)->next) {
        struct label_set labels = greedy->terms[(*link)->term].labels;
        for (const int *other = labels.labels; other < labels.labels + labels.count; other++) {
            if (greedy->labels[*other].mark != greedy->mark)
                size *= (double)greedy->network->extents[*other];
            greedy->labels[*other].mark = greedy->mark;
        }
    }
    return heap_push(greedy, (struct candidate){add_noise(greedy, size),
                                                {label, ++greedy->labels[label].version}});
}

// Joins the label's holders, the smallest first. `keyed` has room for them.
static vke_status eliminate(struct greedy *greedy, int label, struct keyed_term *keyed)
{
    int count = 0;
    for (struct holder **link = &greedy->labels[label].holders; live_holder(greedy, link);
         link = &(*link)->next)
        keyed[count++] = (struct keyed_term){
            (uint64_t)fmin(greedy->order->sizes[(*link)->term], 0x1p63), (*link)->term};
    if (count < 2)
        return VKE_OK;
    qsort(keyed, (size_t)count, sizeof *keyed, compare_keyed);
    int product = keyed[0].term;
    for (int index = 1; index < count; index++, product = greedy->term_count - 1)
        TRY(join(greedy, (struct pair){product, keyed[index].term}));
    TRY(add_holder(greedy, product));
    for (int index = 0; index < greedy->terms[product].labels.count; index++)
        TRY(offer_label(greedy, greedy->terms[product].labels.labels[index]));
    return VKE_OK;
}

static vke_status eliminate_labels(struct greedy *greedy)
{
    struct keyed_term *keyed = NULL;
    TRY(ARENA_NEW(&greedy->arena, keyed, greedy->network->term_count));
    for (int term = 0; term < greedy->term_count; term++)
        if (!greedy->terms[term].is_gone)
            TRY(add_holder(greedy, term));
    for (int label = 0; label < greedy->network->label_count; label++)
        TRY(offer_label(greedy, label));
    while (greedy->heap_count > 0) {
        struct pair entry = heap_pop(greedy);
        if (entry.right == greedy->labels[entry.left].version)
            TRY(eliminate(greedy, entry.left, keyed));
    }
    return VKE_OK;
}

// The two smallest, until one is left.
static vke_status join_the_rest(struct greedy *greedy)
{
    for (int term = 0; term < greedy->term_count; term++) {
        if (!greedy->terms[term].is_gone)
            TRY(heap_push(greedy, (struct candidate){greedy->order->sizes[term], {term}}));
        if (term == greedy->term_count - 1 && greedy->heap_count > 1) {
            int smallest = heap_pop(greedy).left;
            TRY(join(greedy, (struct pair){smallest, heap_pop(greedy).left}));
        }
    }
    return VKE_OK;
}

static vke_status start_greedy(struct greedy *greedy)
{
    const struct network *network = greedy->network;
    TRY(ARENA_NEW(&greedy->arena, greedy->terms, 2 * network->term_count - 1));
    TRY(ARENA_NEW(&greedy->arena, greedy->labels, network->label_count));
    for (int label = 0; label < network->label_count; label++)
        greedy->labels[label].holder_count = network->is_kept[label];
    for (int term = 0; term < network->term_count; term++) {
        struct label_set labels = greedy->terms[term].labels = network->terms[term];
        greedy->order->sizes[term] = labels_size(labels, network->extents);
        for (int index = 0; index < labels.count; index++)
            greedy->labels[labels.labels[index]].holder_count++;
    }
    greedy->order->cost = 0;
    return VKE_OK;
}

static vke_status run_greedy(struct greedy *greedy)
{
    TRY(start_greedy(greedy));
    TRY(join_equal_terms(greedy));
    TRY(greedy->greed.eliminates_labels ? eliminate_labels(greedy) : join_connected_terms(greedy));
    return join_the_rest(greedy);
}

struct greed random_greed(uint64_t *random, bool eliminates_labels)
{
    struct greed greed = {eliminates_labels};
    greed.input_weight = exp2(6 * random_fraction(random) - 3);
    greed.noise = exp2(-8 * random_fraction(random));
    greed.seed = random_next(random);
    return greed;
}

vke_status order_greedily(const struct network *network, struct greed greed, struct order *order)
{
    struct greedy greedy = {{0}, network, greed, order, .term_count = network->term_count};
    vke_status status = run_greedy(&greedy);
    arena_free(&greedy.arena);
    return status;
}

// Joins the pairs in a sequence in which that can be done, into an order of its own.
static vke_status follow(struct greedy *greedy, struct order *given)
{
    int count = greedy->network->term_count, *sequence = NULL, *numbers = NULL;
    TRY(order_allocate(&greedy->arena, count, greedy->order));
    TRY(ARENA_NEW(&greedy->arena, sequence, 2 * count - 1));
    TRY(ARENA_NEW(&greedy->arena, numbers, 2 * count - 1));
    TRY(start_greedy(greedy));
    order_list_nodes(count, given->pairs, sequence);
    for (int index = 2 * count - 2; index >= 0; index--) {
        int node = sequence[index];
        numbers[node] = node < count ? node : greedy->term_count;
        if (node >= count)
            TRY(join(greedy, (struct pair){numbers[given->pairs[node - count].left],
                                           numbers[given->pairs[node - count].right]}));
    }
    order_copy(count, greedy->order, given);
    return VKE_OK;
}

vke_status order_measure(const struct network *network, struct order *order)
{
    struct greedy greedy = {
        {0}, network, .order = &(struct order){0}, .term_count = network->term_count};
    vke_status status = follow(&greedy, order);
    arena_free(&greedy.arena);
    return status;
}
