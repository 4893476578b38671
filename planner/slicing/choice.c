// Which label to slice next. Halving a label repeats the work of the steps that lack it, unless
// it does not reach them and their results can be kept, and halves the tensors that have it.
// The best adds the least work for the memory saved, both in
// logarithms.
#include "planner/slicing/slicing.h"

#include <math.h>

#define UNREACHED_SHARE                                                                            \
    0.25                  // of the work that a label does not reach: what finds no room in a table
#define LEAST_SAVING 1e-6 // a label that only tiny tensors have is not worth a cut

enum {
    FEW_STEPS = 16
}; // whose launches do not matter, so that more slices may as well save memory

// Memory is weighed by the squares of sizes, so that the largest tensors decide.
struct shares {
    double work, memory;
    double following; // the work of the steps after the label has been folded
    double steps;     // that have the label, or follow its fold
};

struct survey {
    struct shares all, *labels;
    double launches; // as work
    double unit;     // of memory, which keeps the squares finite
};

static void add_shares(struct survey *survey, struct label_set labels, struct shares added)
{
    for (int index = 0; index < labels.count; index++) {
        survey->labels[labels.labels[index]].work += added.work;
        survey->labels[labels.labels[index]].memory += added.memory;
        survey->labels[labels.labels[index]].following += added.following;
        survey->labels[labels.labels[index]].steps += added.steps;
    }
}

static void add_memory(struct survey *survey, struct label_set labels, double bytes)
{
    double weight = bytes / survey->unit * (bytes / survey->unit);
    survey->all.memory += weight;
    add_shares(survey, labels, (struct shares){.memory = weight});
}

static vke_status add_following(const struct graph *graph, struct survey *survey)
{
    struct shares *above = NULL; // for each value
    TRY(ARENA_NEW(graph->arena, above, graph->root + 1));
    for (int index = graph->root; index >= 0; index--) {
        const struct value *value = &graph->values[index];
        struct shares own = above[index];
        add_shares(survey, value->node.folded, own);
        add_shares(survey, value->labels, (struct shares){.steps = value->is_stored});
        own.following += value_work(graph, index);
        own.steps += value->is_stored;
        for (int place = 0; place < value->node.argument_count; place++)
            if (own.following >= above[value->node.arguments[place]].following)
                above[value->node.arguments[place]] = own;
    }
    return VKE_OK;
}

static void take_survey(const struct slicing *slicing, const struct graph *graph,
                        bool counts_operands, struct survey *survey)
{
    survey->launches = graph->step_count * WORK_PER_LAUNCH;
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        struct shares work = {.work = value_work(graph, index)};
        survey->all.work += work.work;
        add_shares(survey, value->labels, work);
        add_shares(survey, value->node.folded, work);
        int operand = value->placement.tensor.storage - STORAGE_OPERANDS;
        if (value->is_stored || (value->node.kind == NODE_OPERAND && operand >= 0 &&
                                 (counts_operands || slicing_stages(slicing, operand))))
            add_memory(survey, value->labels, value_bytes(graph, value));
    }
    add_memory(
        survey, graph->result.labels,
        labels_size(graph->result.labels, graph->problem->extents) *
            dtype_facts[slicing_tile_dtype(slicing, slicing->problem.result_count - 1)].bytes *
            slicing_levels(slicing));
}

static double score_for_memory(const struct survey *survey, struct shares own, double factor)
{
    struct shares all = survey->all;
    double unreached = fmax(all.work - own.work - own.following, 0);
    double repeated = survey->launches + all.work - own.work - (1 - UNREACHED_SHARE) * unreached;
    double work = 1 + (factor - 1) * repeated / (survey->launches + all.work);
    double memory = 1 - (1 - 1 / (factor * factor)) * fmin(own.memory / all.memory, 1);
    return (log(work) + LEAST_OVERHEAD) / -log(memory);
}

// The work fits, so there is room to keep what the label does not reach.
static double score_for_count(struct shares own, double factor)
{
    return (factor - 1) * (own.following + own.steps * WORK_PER_LAUNCH) / log(factor);
}

vke_status slicing_advance(struct slicing *slicing, const struct problem *problem,
                           const struct graph *graph, enum cut_purpose purpose, bool *has_advanced)
{
    struct survey survey = {.unit = fmax(graph->largest_intermediate, 1)};
    TRY(ARENA_NEW(graph->arena, survey.labels, problem->label_count));
    if (graph->step_count > 0) {
        take_survey(slicing, graph, purpose != CUT_FOR_INTERMEDIATES, &survey);
        TRY(add_following(graph, &survey));
    }

    struct sliced_label best = {0};
    double best_score = INFINITY;
    bool shares_out = purpose == CUT_FOR_MORE_SLICES && graph->step_count > FEW_STEPS;
    for (int label = 0; label < problem->label_count; label++) {
        struct shares own = survey.labels[label];
        if (slicing->roles[label] == ROLE_WHOLE || slicing->pieces[label] < 2 ||
            !(own.memory > (shares_out ? 0 : survey.all.memory * LEAST_SAVING)))
            continue;
        int64_t piece = finer_piece(problem->extents[label], slicing->pieces[label],
                                    slicing->ragged_count < MAX_RAGGED_LABELS);
        double factor = (double)slicing->pieces[label] / (double)piece;
        double score =
            shares_out ? score_for_count(own, factor) : score_for_memory(&survey, own, factor);
        if (score < best_score && (double)slicing->slices * factor < 0x1p60) {
            best = (struct sliced_label){label, piece};
            best_score = score;
        }
    }
    *has_advanced = best.piece > 0;
    return *has_advanced ? slicing_set(slicing, problem, best) : VKE_OK;
}
