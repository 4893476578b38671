// Which label to slice next. Halving a label repeats the work of every step that lacks it, and
// halves the tensors that have it. The best adds the least work for the memory saved, both in
// logarithms.
#include "planner/slicing/slicing.h"

#include <math.h>

#define LEAST_SAVING 1e-6 // a label that only tiny tensors have is not worth a cut

// Memory is weighed by the squares of sizes, so that the largest tensors decide.
struct shares {
    double work, memory;
};

struct survey {
    struct shares all, *labels;
    double unit; // of memory, which keeps the squares finite
};

static void add_shares(struct survey *survey, struct label_set labels, struct shares added)
{
    for (int index = 0; index < labels.count; index++) {
        survey->labels[labels.labels[index]].work += added.work;
        survey->labels[labels.labels[index]].memory += added.memory;
    }
}

static void add_memory(struct survey *survey, struct label_set labels, double bytes)
{
    double weight = bytes / survey->unit * (bytes / survey->unit);
    survey->all.memory += weight;
    add_shares(survey, labels, (struct shares){.memory = weight});
}

static void take_survey(const struct slicing *slicing, const struct graph *graph,
                        bool counts_operands, struct survey *survey)
{
    survey->all.work = graph->step_count * WORK_PER_LAUNCH;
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
    if (graph->step_count > 0)
        take_survey(slicing, graph, counts_operands, &survey);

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
        double work = factor - (factor - 1) * own.work / survey.all.work;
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
