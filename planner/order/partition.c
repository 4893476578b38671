// Starts that see the network as a whole. The line is spectral: random places, each moved again and
// again to the mean of its neighbours, come to vary as slowly as the network allows. The cuts need
// not be good in detail, as slides soon straighten them.
#include "planner/order/search.h"

#include <stdlib.h>

enum {
    SMOOTHINGS_PER_SIDE = 6, // for each term along the side of a square of them
    VISITS_PER_MOVE = 12,
};

struct placed {
    double place, before;
    int term;
};

struct label_tally {
    double weight, total;
    int holders;       // in the whole network; one more if it is kept
    int inside, swept; // of those: in the part in hand, and before the cut in hand
};

struct partition {
    const struct network *network;
    struct label_tally *labels;
    uint64_t *random;
    double damping;     // of the momentum: with less, the line varies more slowly but more roughly
    double least_share; // of a part, for each side of its cut
    struct pair *pairs;
    int pair_count;
    double visits;
};

#define FOR_EACH_TALLY(tally, partition, term)                                                     \
    for (const int *label_ = (partition)->network->terms[term].labels,                             \
                   *end_ = label_ + (partition)->network->terms[term].count;                       \
         label_ < end_ && ((tally) = &(partition)->labels[*label_]); label_++)

static void count_inside(const struct partition *partition, const struct placed *part, int count)
{
    struct label_tally *tally = NULL;
    for (int index = 0; index < count; index++)
        FOR_EACH_TALLY(tally, partition, part[index].term)
    tally->inside = tally->swept = 0;
    for (int index = 0; index < count; index++)
        FOR_EACH_TALLY(tally, partition, part[index].term)
    tally->inside++;
}

// Nesterov's momentum saves it from needing the square of the side.
static void smooth(struct partition *partition, struct placed *part, int count, double momentum)
{
    struct label_tally *tally = NULL;
    for (int index = 0; index < count; index++)
        FOR_EACH_TALLY(tally, partition, part[index].term)
    tally->total = 0;
    for (int index = 0; index < count; index++)
        FOR_EACH_TALLY(tally, partition, part[index].term)
    tally->total += part[index].place;
    for (struct placed *own = part; own < part + count; own++) {
        double pull = 0, weight = 0;
        FOR_EACH_TALLY(tally, partition, own->term)
        {
            pull += tally->weight * tally->total / tally->inside;
            weight += tally->weight;
            partition->visits += 3;
        }
        double mean = weight > 0 ? pull / weight : own->place;
        own->place = mean + momentum * (mean - own->before);
        own->before = mean;
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct placed *first = left, *second = right;
    if (first->place != second->place)
        return first->place < second->place ? -1 : 1;
    return first->term - second->term;
}

static void lay_out(struct partition *partition, struct placed *part, int count)
{
    count_inside(partition, part, count);
    for (struct placed *own = part; own < part + count; own++)
        own->place = own->before = random_fraction(partition->random);
    for (int done = 0; done < SMOOTHINGS_PER_SIDE * sqrt(count); done++)
        smooth(partition, part, count, fmax(0, 1 - partition->damping / sqrt(count)));
    qsort(part, (size_t)count, sizeof *part, compare_places);
}

// How many terms go before the cut at which the step that joins both sides is the cheapest.
static int find_cut(const struct partition *partition, const struct placed *part, int count)
{
    struct label_tally *tally = NULL;
    double crossing = 0, least = INFINITY;
    int best = count / 2, margin = (int)(partition->least_share * count);
    for (int before = 1; before < count - margin; before++) {
        FOR_EACH_TALLY(tally, partition, part[before - 1].term)
        {
            // One that leaves the part is in that step wherever the cut is.
            if (tally->inside == tally->holders)
                crossing +=
                    tally->weight * ((tally->swept == 0) - (tally->swept + 1 == tally->inside));
            tally->swept++;
        }
        if (before > margin && crossing < least) {
            least = crossing;
            best = before;
        }
    }
    return best;
}

static int add_pair(struct partition *partition, int left, int right)
{
    partition->pairs[partition->pair_count] = (struct pair){left, right};
    return partition->network->term_count + partition->pair_count++;
}

// Returns the part's node. NOLINTNEXTLINE(misc-no-recursion): each side has a share of the part
static int order_part(struct partition *partition, struct placed *part, int count, bool sweeps)
{
    if (count > 2 && watch_check(partition->network->watch) == VKE_OK) {
        lay_out(partition, part, count);
        if (!sweeps) {
            int before = find_cut(partition, part, count);
            int left = order_part(partition, part, before, false);
            return add_pair(partition, left,
                            order_part(partition, part + before, count - before, false));
        }
    }
    int node = part[0].term;
    for (int index = 1; index < count; index++)
        node = add_pair(partition, node, part[index].term);
    return node;
}

static vke_status run_partition(struct arena *arena, struct partition *partition, bool sweeps)
{
    const struct network *network = partition->network;
    struct label_tally *tally = NULL;
    struct placed *all = NULL;
    TRY(ARENA_NEW(arena, partition->labels, network->label_count));
    TRY(ARENA_NEW(arena, all, network->term_count));
    for (int label = 0; label < network->label_count; label++)
        partition->labels[label] = (struct label_tally){log((double)network->extents[label]),
                                                        .holders = network->is_kept[label]};
    for (int term = 0; term < network->term_count; term++) {
        all[term].term = term;
        FOR_EACH_TALLY(tally, partition, term)
        tally->holders++;
    }
    order_part(partition, all, network->term_count, sweeps);
    return watch_check(network->watch);
}

vke_status order_by_partition(const struct network *network, bool sweeps, uint64_t *random,
                              struct pair *pairs, double *moves)
{
    struct arena arena = {0};
    struct partition partition = {network, .random = random, .pairs = pairs};
    partition.damping = 4 + 6 * random_fraction(random);
    partition.least_share = 0.1 + 0.35 * random_fraction(random);
    vke_status status = run_partition(&arena, &partition, sweeps);
    arena_free(&arena);
    *moves = partition.visits / VISITS_PER_MOVE;
    return status;
}
