// A term is absorbed by a neighbour if it brings no more than their step folds, as a vector or a
// square matrix does. No order loses by that: moving the term to its neighbour makes no other step
// larger. Then terms are joined whose labels make a clique, as any order has those
// together somewhere. Labels that the same terms have then become one, unless they may have to be
// sliced.
#include "planner/order/search.h"

enum {
    NO_TERM = -1,
    CLIQUE_MAX_LABELS = 4,
    HOSTS_PER_LABEL = 32, // that are tried, which keeps this near linear
};

struct simplifier {
    struct arena *arena;
    const struct network *whole;
    struct label_set *sets; // for each term, with all that it has absorbed
    int *nodes, *hosts;     // for each term: the node that it has become, and who has absorbed it
    int *holder_counts;     // for each label; one more if it is kept
    int *first_holders, *holders; // the terms that had each label at first, label by label
    struct pair *pairs;
    int pair_count;
    bool joins_cliques;
};

static int host_of(const struct simplifier *simplifier, int term)
{
    while (simplifier->hosts[term] != term)
        term = simplifier->hosts[term] = simplifier->hosts[simplifier->hosts[term]];
    return term;
}

static vke_status list_holders(struct simplifier *simplifier)
{
    const struct network *whole = simplifier->whole;
    int *counts = NULL, *firsts = NULL;
    TRY(ARENA_NEW(simplifier->arena, counts, whole->label_count));
    TRY(ARENA_NEW(simplifier->arena, firsts, whole->label_count + 1));
    for (const struct label_set *set = whole->terms; set < whole->terms + whole->term_count; set++)
        for (int index = 0; index < set->count; index++)
            firsts[set->labels[index] + 1]++;
    for (int label = 0; label < whole->label_count; label++)
        firsts[label + 1] += firsts[label];
    TRY(ARENA_NEW(simplifier->arena, simplifier->holders, firsts[whole->label_count]));
    for (int term = 0; term < whole->term_count; term++) {
        for (int index = 0; index < whole->terms[term].count; index++) {
            int label = whole->terms[term].labels[index];
            simplifier->holders[firsts[label] + counts[label]++] = term;
        }
    }
    for (int label = 0; label < whole->label_count; label++)
        counts[label] += whole->is_kept[label];
    simplifier->holder_counts = counts;
    simplifier->first_holders = firsts;
    return VKE_OK;
}

// Whether some term has both labels.
static bool meet(const struct simplifier *simplifier, int label, int other)
{
    const int *first = &simplifier->first_holders[label];
    for (int place = first[0]; place < first[1] && place < first[0] + HOSTS_PER_LABEL; place++)
        if (labels_contain(simplifier->sets[host_of(simplifier, simplifier->holders[place])],
                           other))
            return true;
    return false;
}

// Labels of which each two meet are all in one step of any order.
static bool all_meet(const struct simplifier *simplifier, struct label_set own,
                     struct label_set other)
{
    bool met = own.count + other.count <= 2 * CLIQUE_MAX_LABELS;
    for (int place = 0; met && place < own.count; place++)
        for (int index = 0; met && index < other.count; index++)
            met = meet(simplifier, own.labels[place], other.labels[index]);
    return met;
}

// The cost of the step, or infinity if other steps could grow by it.
static double absorption_cost(const struct simplifier *simplifier, int term, int host)
{
    struct label_set own = simplifier->sets[term], other = simplifier->sets[host];
    const int64_t *extents = simplifier->whole->extents;
    double brought = 1, folded = 1;
    for (int index = 0; index < own.count; index++) {
        int label = own.labels[index];
        if (!labels_contain(other, label))
            brought *= (double)extents[label];
        else if (simplifier->holder_counts[label] == 2)
            folded *= (double)extents[label];
    }
    return brought <= folded || (simplifier->joins_cliques && all_meet(simplifier, own, other))
               ? brought * labels_size(other, extents)
               : INFINITY;
}

static int find_host(const struct simplifier *simplifier, int term, double negligible)
{
    struct label_set own = simplifier->sets[term];
    int best = NO_TERM;
    for (int index = 0; index < own.count; index++) {
        const int *first = &simplifier->first_holders[own.labels[index]];
        for (int place = first[0]; place < first[1] && place < first[0] + HOSTS_PER_LABEL;
             place++) {
            int host = host_of(simplifier, simplifier->holders[place]);
            double cost = host == term ? INFINITY : absorption_cost(simplifier, term, host);
            if (cost < negligible) {
                negligible = cost;
                best = host;
            }
        }
    }
    return best;
}

static vke_status absorb(struct simplifier *simplifier, int term, int host)
{
    struct label_set own = simplifier->sets[term], *other = &simplifier->sets[host];
    int *folded = NULL, count = 0;
    TRY(ARENA_NEW(simplifier->arena, folded, own.count));
    for (int index = 0; index < own.count; index++) {
        int label = own.labels[index];
        if (labels_contain(*other, label) && --simplifier->holder_counts[label] == 1)
            folded[count++] = label;
    }
    TRY(labels_union(simplifier->arena, own, *other, other));
    TRY(labels_without(simplifier->arena, *other, (struct label_set){folded, count}, other));
    simplifier->pairs[simplifier->pair_count] =
        (struct pair){simplifier->nodes[term], simplifier->nodes[host]};
    simplifier->nodes[host] = simplifier->whole->term_count + simplifier->pair_count++;
    simplifier->hosts[term] = host;
    return VKE_OK;
}

// Leaves enough terms for a tree that can change.
static vke_status absorb_all(struct simplifier *simplifier, double negligible)
{
    int count = simplifier->whole->term_count;
    for (int before = -1; before < simplifier->pair_count;) {
        before = simplifier->pair_count;
        for (int term = 0; term < count && simplifier->pair_count < count - 3; term++) {
            TRY(watch_check(simplifier->whole->watch));
            int host =
                simplifier->hosts[term] == term ? find_host(simplifier, term, negligible) : NO_TERM;
            if (host != NO_TERM)
                TRY(absorb(simplifier, term, host));
        }
    }
    return VKE_OK;
}

// Whether the label's holders all have the other, and are as many.
static bool are_parallel(const struct simplifier *simplifier, int label, int other)
{
    const struct network *whole = simplifier->whole;
    bool are = !whole->confines && whole->is_kept[label] == whole->is_kept[other] &&
               simplifier->holder_counts[label] == simplifier->holder_counts[other];
    for (int place = simplifier->first_holders[label];
         are && place < simplifier->first_holders[label + 1]; place++)
        are = labels_contain(simplifier->sets[host_of(simplifier, simplifier->holders[place])],
                             other);
    return are;
}

struct numbering {
    int *numbers; // for each label of the whole: the core's plus one, or 0 until it is met
    int64_t *extents;
    bool *is_kept;
    enum label_role *roles;
};

// Numbers the label at this place of a term, which may make it part of one before it.
static void number_label(const struct simplifier *simplifier, struct label_set set, int place,
                         struct numbering *numbering, struct core *core)
{
    const struct network *whole = simplifier->whole;
    int label = set.labels[place];
    for (const int *other = set.labels; other < set.labels + place; other++) {
        int64_t *extent = &numbering->extents[numbering->numbers[*other] - 1];
        if (*extent <= INT64_MAX / whole->extents[label] &&
            are_parallel(simplifier, label, *other)) {
            *extent *= whole->extents[label];
            numbering->numbers[label] = numbering->numbers[*other];
            return;
        }
    }
    int number = core->network.label_count++;
    numbering->numbers[label] = number + 1;
    numbering->extents[number] = whole->extents[label];
    numbering->is_kept[number] = whole->is_kept[label];
    numbering->roles[number] = whole->confines ? whole->confines->roles[label] : ROLE_WHOLE;
    core->labels[number] = label;
}

static vke_status gather_core(const struct simplifier *simplifier, struct core *core)
{
    const struct network *whole = simplifier->whole;
    struct arena *arena = simplifier->arena;
    struct numbering numbering;
    struct label_set *terms = NULL;
    TRY(ARENA_NEW(arena, numbering.numbers, whole->label_count));
    TRY(ARENA_NEW(arena, numbering.extents, whole->label_count));
    TRY(ARENA_NEW(arena, numbering.is_kept, whole->label_count));
    TRY(ARENA_NEW(arena, numbering.roles, whole->label_count));
    TRY(ARENA_NEW(arena, core->labels, whole->label_count));
    TRY(ARENA_NEW(arena, core->terms, whole->term_count));
    TRY(ARENA_NEW(arena, core->mains, whole->term_count));
    TRY(ARENA_NEW(arena, terms, whole->term_count));
    core->network =
        (struct network){0, 0, terms, numbering.is_kept, numbering.extents, whole->watch};
    if (whole->confines) {
        core->confines = *whole->confines;
        core->confines.roles = numbering.roles;
        core->network.confines = &core->confines;
    }
    for (int term = 0; term < whole->term_count; term++) {
        if (simplifier->hosts[term] != term)
            continue;
        struct label_set set = simplifier->sets[term];
        int *labels = NULL, number = core->network.term_count++;
        TRY(ARENA_NEW(arena, labels, set.count));
        for (int place = 0; place < set.count; place++) {
            if (numbering.numbers[set.labels[place]] == 0)
                number_label(simplifier, set, place, &numbering, core);
            labels[place] = numbering.numbers[set.labels[place]] - 1;
        }
        terms[number] = labels_from(labels, set.count);
        core->terms[number] = simplifier->nodes[term];
        core->mains[number] = term;
    }
    return VKE_OK;
}

vke_status core_create(struct arena *arena, const struct network *whole, double negligible,
                       struct core *core)
{
    struct simplifier simplifier = {arena, whole};
    TRY(ARENA_COPY(arena, simplifier.sets, whole->terms, whole->term_count));
    TRY(ARENA_NEW(arena, simplifier.nodes, whole->term_count));
    TRY(ARENA_NEW(arena, simplifier.hosts, whole->term_count));
    TRY(ARENA_NEW(arena, simplifier.pairs, whole->term_count));
    for (int term = 0; term < whole->term_count; term++)
        simplifier.nodes[term] = simplifier.hosts[term] = term;
    TRY(list_holders(&simplifier));
    TRY(absorb_all(&simplifier, negligible));
    simplifier.joins_cliques = true;
    TRY(absorb_all(&simplifier, negligible));
    *core = (struct core){.whole = whole, simplifier.pairs};
    return gather_core(&simplifier, core);
}

// `whole` is in sequence.
vke_status core_project(struct arena *arena, const struct core *core, const struct pair *whole,
                        struct pair *pairs)
{
    int count = core->whole->term_count, made = 0, *nodes = NULL;
    TRY(ARENA_NEW(arena, nodes, 2 * count));
    for (int term = 0; term < count; term++)
        nodes[term] = NO_TERM;
    for (int term = 0; term < core->network.term_count; term++)
        nodes[core->mains[term]] = term;
    for (int index = 0; index < count - 1; index++) {
        struct pair pair = {nodes[whole[index].left], nodes[whole[index].right]};
        nodes[count + index] = pair.left == NO_TERM ? pair.right : pair.left;
        if (pair.left != NO_TERM && pair.right != NO_TERM) {
            pairs[made] = pair;
            nodes[count + index] = core->network.term_count + made++;
        }
    }
    return VKE_OK;
}

static int node_in_whole(const struct core *core, int node)
{
    int count = core->network.term_count;
    return node < count ? core->terms[node] : node + 2 * (core->whole->term_count - count);
}

void core_expand(const struct core *core, const struct pair *pairs, struct pair *whole)
{
    int absorbed = core->whole->term_count - core->network.term_count;
    for (int index = 0; index < absorbed; index++)
        whole[index] = core->absorptions[index];
    for (int index = 0; index < core->network.term_count - 1; index++)
        whole[absorbed + index] = (struct pair){node_in_whole(core, pairs[index].left),
                                                node_in_whole(core, pairs[index].right)};
}
