// Which label to slice next. Halving a label repeats the work of the steps that lack it, unless
// it does not reach them and their results can be kept, and halves the tensors that have it.
// The best adds the least work for the memory saved, both in
// logarithms.
#include "planner/slicing/slicing.h"

#include <math.h>

#define UNREACHED_SHARE                                                                            \
    0.25                  // of the work that a label does not reach: what finds no room in a table
#define LEAST_SAVING 1e-6 // a label that only tiny tensors have is not worth a cut

// Memory is weighed by the squares of sizes, so that the largest tensors decide.
struct shares {
    double work, memory;
    double following; // the work of the steps after the label has been folded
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
    double *following = NULL;
    TRY(ARENA_NEW(graph->arena, following, graph->root + 1));
    for (int index = graph->root; index >= 0; index--) {
        const struct node *node = &graph->values[index].node;
        add_shares(survey, node->folded, (struct shares){.following = following[index]});
        for (const int *argument = node->arguments;
             argument < node->arguments + node->argument_count; argument++)
            following[*argument] =
                fmax(following[*argument], following[index] + value_work(graph, index));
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

vke_status slicing_advance(struct slicing *slicing, const struct problem *problem,
                           const struct graph *graph, bool counts_operands, bool *has_advanced)
{
    struct survey survey = {.unit = fmax(graph->largest_intermediate, 1)};
    TRY(ARENA_NEW(graph->arena, survey.labels, problem->label_count));
    if (graph->step_count > 0) {
        take_survey(slicing, graph, counts_operands, &survey);
        TRY(add_following(graph, &survey));
    }

    struct sliced_label best = {0};
    double best_score = INFINITY;
    for (int label = 0; label < problem->label_count; label++) {
        struct shares own = survey.labels[label];
        if (slicing->roles[label] == ROLE_WHOLE || slicing->pieces[label] < 2 ||
            !(own.memory > survey.all.memory * LEAST_SAVING))
            continue;
        int64_t piece = finer_piece(problem->extents[label], slicing->pieces[label],
                                    slicing->ragged_count < MAX_RAGGED_LABELS);
        double factor = (double)slicing->pieces[label] / (double)piece;
        double unreached = fmax(survey.all.work - own.work - own.following, 0);
        double repeated =
            survey.launches + survey.all.work - own.work - (1 - UNREACHED_SHARE) * unreached;
        double work = 1 + (factor - 1) * repeated / (survey.launches + survey.all.work);
        double memory = 1 - (1 - 1 / (factor * factor)) * fmin(own.memory / survey.all.memory, 1);
        double score = (log(work) + LEAST_OVERHEAD) / -log(memory);
        if (score < best_score && (double)slicing->slices * factor < 0x1p60) {
            best = (struct sliced_label){label, piece};
            best_score = score;
        }
    }
    *has_advanced = best.piece > 0;
    return *has_advanced ? slicing_set(slicing, problem, best) : VKE_OK;
}
