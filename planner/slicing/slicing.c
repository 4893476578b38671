#include "planner/slicing/slicing.h"

#include "planner/gradient/slices.h"
#include "planner/slicing/finish.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { STRIPPED_COMBINE_NUMBERS = 8 }; // that its steps store, at most

const char *slicing_combine_spec(enum reduction_id reduction)
{
    static const char *const specs[FOLD_COUNT] = {
        [REDUCTION_SUM] = "...,...->...; a + b",
        [REDUCTION_MEAN] = "...,...->...; a + b",
        [REDUCTION_PROD] = "...,...->...; a * b",
        [REDUCTION_MAX] = "...,...->...; maximum(a, b)",
        [REDUCTION_MIN] = "...,...->...; minimum(a, b)",
        // Equal infinities have no difference.
        [REDUCTION_LOGSUMEXP] =
            "...,...->...; maximum(a, b) + log(1 + exp(-where(a == b, 0, abs(a - b))))",
    };
    return specs[reduction];
}

void slicing_start(struct slicing *slicing)
{
    *slicing = (struct slicing){
        .band_count = 1, .slices = 1, .slices_per_tile = 1, .reduction = REDUCTION_SUM};
}

static bool all_results_have(const struct problem *problem, int label)
{
    int count = 0;
    for (int result = 0; result < problem->result_count; result++)
        for (int index = 0; index < problem->results[result].axis_count; index++)
            count += problem->results[result].axes[index].label == label;
    return count == problem->result_count;
}

// A label can be sliced unless it is folded by another reduction than `fold`. Several
// results have no outermost one, and must all have the label. Gradients need not: each is the sum
// of those of the slices, as long as the value is.
static void find_roles(const struct problem *problem, int fold, enum label_role *roles)
{
    const struct node *root = &problem->formula.nodes[fold];
    // The mean of a cell has a count of its own.
    bool combines = (root->kind == NODE_REDUCTION ||
                     (root->kind == NODE_SCATTER && root->reduction != REDUCTION_MEAN)) &&
                    slicing_combine_spec(root->reduction) &&
                    (!problem->gradient_of || gradient_weighs_slices(problem) ||
                     reductions[root->reduction].distributes_over == FUNCTION_MULTIPLY);
    for (int index = 0; combines && index < root->folded.count; index++)
        roles[root->folded.labels[index]] = ROLE_FOLDED;
    for (int index = 0; index < problem->results[0].axis_count; index++) {
        int label = problem->results[0].axes[index].label;
        bool is_kept =
            roles[label] != ROLE_FOLDED &&
            (problem->gradient_of || problem->strips_exponent || all_results_have(problem, label));
        roles[label] = is_kept ? ROLE_KEPT : ROLE_WHOLE;
    }
    for (const struct node *node = problem->formula.nodes; node <= root; node++) {
        bool folds = node->kind == NODE_REDUCTION || node->kind == NODE_SCATTER;
        for (int index = 0; folds && (node != root || !combines) && index < node->folded.count;
             index++)
            roles[node->folded.labels[index]] = ROLE_WHOLE;
        if (folds && reductions[node->reduction].order != ORDER_NONE)
            roles[node->onto] = ROLE_WHOLE;
    }
    for (int number = 0; number < problem->bracket_count; number++)
        roles[problem->brackets[number].label] = ROLE_WHOLE;
}

static vke_status copy_tensors(struct arena *arena, const struct problem_tensor **tensors,
                               int count)
{
    struct problem_tensor *copies = NULL;
    TRY(ARENA_COPY(arena, copies, *tensors, count));
    for (struct problem_tensor *copy = copies; copy < copies + count; copy++)
        TRY(ARENA_COPY(arena, copy->axes, copy->axes, copy->axis_count));
    *tensors = copies;
    return VKE_OK;
}

vke_status slicing_prepare(struct arena *arena, const struct problem *problem, bool may_finish,
                           struct slicing *slicing)
{
    if (slicing->roles)
        return VKE_OK;
    struct problem *own = &slicing->problem;
    *own = *problem;
    own->formula = (struct formula){0};
    own->stays_whole = NULL;
    if (own->gradient_of)
        TRY(ARENA_COPY(arena, own->gradient_of, problem->gradient_of, problem->result_count - 1));
    TRY(copy_tensors(arena, &own->operands, own->operand_count));
    TRY(copy_tensors(arena, &own->results, own->result_count));
    TRY(copy_tensors(arena, &own->positions, own->positions_count));
    TRY(ARENA_COPY(arena, own->extents, problem->extents, problem->label_count));
    TRY(ARENA_COPY(arena, slicing->pieces, problem->extents, problem->label_count));
    TRY(ARENA_NEW(arena, slicing->sliced, SLICING_MAX_LABELS));
    TRY(ARENA_NEW(arena, slicing->roles, problem->label_count));
    int root = problem->formula.count - 1;
    slicing->fold =
        may_finish && problem->result_count == 1 ? finish_find_fold(&problem->formula) : -1;
    if (slicing->fold < 0)
        slicing->fold = root;
    if (slicing->fold < root)
        TRY(finish_write_spec(arena, &problem->formula, &slicing->finish));
    if (!problem_has_empty_label(problem))
        find_roles(problem, slicing->fold, slicing->roles);
    return VKE_OK;
}

vke_status slicing_find_whole(struct arena *arena, const struct problem *problem, bool may_finish,
                              const bool **stays_whole)
{
    struct slicing slicing;
    bool *found = NULL;
    slicing_start(&slicing);
    TRY(slicing_prepare(arena, problem, may_finish, &slicing));
    TRY(ARENA_NEW(arena, found, problem->label_count));
    for (int label = 0; label < problem->label_count; label++)
        found[label] = slicing.roles[label] == ROLE_WHOLE;
    *stays_whole = found;
    return VKE_OK;
}

static vke_status count_slices(struct slicing *slicing)
{
    slicing->slices = slicing->slices_per_tile = 1;
    slicing->ragged_count = 0;
    for (const struct sliced_label *cut = slicing->sliced; cut < slicing->sliced + slicing->count;
         cut++) {
        int64_t extent = slicing->problem.extents[cut->label];
        slicing->slices = saturating_product(slicing->slices, divide_up(extent, cut->piece));
        slicing->ragged_count += extent % cut->piece != 0;
        if (slicing->roles[cut->label] == ROLE_FOLDED)
            slicing->slices_per_tile = slicing->slices;
    }
    if (slicing->ragged_count > MAX_RAGGED_LABELS)
        return fail(VKE_ERROR_LIMIT, "at most %d labels can be sliced into unequal pieces",
                    MAX_RAGGED_LABELS);
    if (slicing->slices > (int64_t)1 << SLICING_MAX_LABELS)
        return fail(VKE_ERROR_LIMIT, "the slices are beyond the limit of 2^%d", SLICING_MAX_LABELS);
    return VKE_OK;
}

vke_status slicing_set(struct slicing *slicing, const struct problem *problem,
                       struct sliced_label cut)
{
    if (slicing->roles[cut.label] == ROLE_WHOLE)
        return fail(VKE_ERROR_ARGUMENT, "a label that the formula needs whole cannot be sliced");
    if (cut.piece < 1 || cut.piece >= slicing->pieces[cut.label])
        return fail(VKE_ERROR_ARGUMENT,
                    "a slice's extent is %" PRId64 ", but must be at least 1 and below %" PRId64,
                    cut.piece, slicing->pieces[cut.label]);
    // Sorted, so that the same labels give the same numbering however they were come by.
    bool is_folded = slicing->roles[cut.label] == ROLE_FOLDED;
    int place = 0;
    for (; place < slicing->count; place++) {
        int other = slicing->sliced[place].label;
        if (slicing->roles[other] == slicing->roles[cut.label] ? cut.label <= other : is_folded)
            break;
    }
    if (place == slicing->count || slicing->sliced[place].label != cut.label) {
        if (slicing->count == SLICING_MAX_LABELS)
            return fail(VKE_ERROR_LIMIT, "at most %d labels can be sliced", SLICING_MAX_LABELS);
        memmove(&slicing->sliced[place + 1], &slicing->sliced[place],
                (size_t)(slicing->count++ - place) * sizeof cut);
    }
    slicing->sliced[place] = cut;
    slicing->pieces[cut.label] = cut.piece;
    if (is_folded) {
        slicing->reduction = problem->formula.nodes[slicing->fold].reduction;
        slicing->folded_dtype = (vke_dtype)problem->formula.nodes[slicing->fold].type;
    }
    return count_slices(slicing);
}

// As evenly as can be. There are no more bands than whole pieces.
static int64_t first_of_band(const struct slicing *slicing, int band)
{
    int label = slicing->banded_label, bands = slicing->band_count;
    int64_t count = slicing->problem.extents[label] / slicing->pieces[label];
    return count / bands * band + smaller(count % bands, band);
}

int slicing_locate(const struct slicing *slicing, int64_t slice, int64_t *firsts, int64_t *extents)
{
    int variant = 0, band = 0;
    for (int index = 0, bit = 1; index < slicing->count; index++) {
        struct sliced_label cut = slicing->sliced[index];
        int64_t extent = slicing->problem.extents[cut.label], count = divide_up(extent, cut.piece);
        firsts[cut.label] = slice % count * cut.piece;
        extents[cut.label] = smaller(cut.piece, extent - firsts[cut.label]);
        variant |= extents[cut.label] < cut.piece ? bit : 0;
        bit <<= extent % cut.piece != 0;
        while (cut.label == slicing->banded_label && extents[cut.label] == cut.piece &&
               band + 1 < slicing->band_count && slice % count >= first_of_band(slicing, band + 1))
            band++;
        slice /= count;
    }
    return variant | band << slicing->ragged_count;
}

struct piece_range slicing_pieces(const struct slicing *slicing, int variant, int index)
{
    int band = variant >> slicing->ragged_count;
    for (const struct sliced_label *cut = slicing->sliced; cut < slicing->sliced + index; cut++)
        variant >>= slicing->problem.extents[cut->label] % cut->piece != 0;
    struct sliced_label cut = slicing->sliced[index];
    int64_t extent = slicing->problem.extents[cut.label], count = extent / cut.piece;
    bool is_banded = slicing->band_count > 1 && cut.label == slicing->banded_label;
    if (extent % cut.piece != 0 && variant & 1)
        return (struct piece_range){count, !is_banded || band == 0};
    if (!is_banded)
        return (struct piece_range){0, count};
    int64_t first = first_of_band(slicing, band);
    return (struct piece_range){first, first_of_band(slicing, band + 1) - first};
}

double slicing_variant_size(const struct slicing *slicing, int variant)
{
    int64_t size = 1;
    for (int index = 0; index < slicing->count; index++)
        size *= slicing_pieces(slicing, variant, index).count;
    return (double)size;
}

bool slicing_stages(const struct slicing *slicing, int operand)
{
    const struct problem_tensor *tensor = &slicing->problem.operands[operand];
    int64_t alignment = BINDING_ALIGNMENT / dtype_facts[tensor->dtype].bytes;
    for (int index = 0; index < tensor->axis_count; index++) {
        struct labelled_axis axis = tensor->axes[index];
        int64_t piece = slicing->pieces[axis.label];
        if (piece < slicing->problem.extents[axis.label] &&
            piece % alignment * (axis.stride % alignment) % alignment != 0)
            return true;
    }
    return false;
}

double slicing_dense_size(const struct slicing *slicing, const struct problem_tensor *tensor)
{
    double size = 1;
    for (int index = 0; index < tensor->axis_count; index++)
        if (slicing_has_axis(slicing, tensor->axes[index]))
            size *= (double)slicing->pieces[tensor->axes[index].label];
    return size;
}

// One receives a slice, and each of the others holds the total of a block.
int slicing_levels(const struct slicing *slicing)
{
    int levels = 1;
    for (int64_t left = slicing->slices_per_tile; left > 1;
         left = divide_up(left, SLICES_PER_BLOCK))
        levels++;
    return levels;
}

double slicing_buffer_bytes(const struct slicing *slicing)
{
    if (slicing->count == 0)
        return 0;
    const struct problem *problem = &slicing->problem;
    double bytes = 0;
    int tiles = slicing_levels(slicing);
    // Stripped tiles are added into a spare one, by way of another, and each has its exponent.
    if (problem->strips_exponent) {
        tiles += slicing->slices_per_tile > 1 ? 2 : 0;
        bytes = (tiles + STRIPPED_COMBINE_NUMBERS) * BUFFER_ALIGNMENT +
                buffer_rounded((double)slicing->slices / (double)slicing->slices_per_tile *
                               sizeof(int32_t));
    }
    for (int result = 0; result < problem->result_count; result++) {
        double element = dtype_facts[slicing_tile_dtype(slicing, result)].bytes;
        bytes += (result == 0 ? tiles : 1) *
                 buffer_rounded(slicing_dense_size(slicing, &problem->results[result]) * element);
        if (slicing_sums_apart(slicing, result))
            bytes += buffer_rounded(problem_result_room(problem, result) * element);
    }
    for (int operand = 0; operand < problem->operand_count; operand++)
        if (slicing_stages(slicing, operand))
            bytes += buffer_rounded(slicing_dense_size(slicing, &problem->operands[operand]) *
                                    dtype_facts[problem->operands[operand].dtype].bytes);
    return bytes;
}

// A slice's share of a mean is its sum over the count of the whole.
static vke_status share_mean(struct arena *arena, const struct problem *whole,
                             struct formula *formula)
{
    int fold = formula->count - 1;
    TRY(ARENA_NEW(arena, formula->nodes, formula->count = fold + 3));
    struct node *nodes =
        memcpy(formula->nodes, whole->formula.nodes, (size_t)(fold + 1) * sizeof *nodes);
    nodes[fold].reduction = REDUCTION_SUM;
    nodes[fold + 1] = (struct node){NODE_CONSTANT, nodes[fold].type,
                                    .number = {labels_size(nodes[fold].folded, whole->extents)}};
    nodes[fold + 2] = (struct node){NODE_FUNCTION, nodes[fold].type, FUNCTION_DIVIDE,
                                    .argument_count = 2, .arguments = {fold, fold + 1}};
    return VKE_OK;
}

static void note_moves(const struct slicing *slicing, int variant, struct problem_tensor *positions)
{
    for (int index = 0; index < slicing->count; index++) {
        struct sliced_label cut = slicing->sliced[index];
        struct piece_range pieces = slicing_pieces(slicing, variant, index);
        for (const struct labelled_axis *axis = positions->axes;
             axis < positions->axes + positions->axis_count; axis++) {
            if (axis->label != cut.label)
                continue;
            // Strides saturate in tensors that only a plan describes, so these wrap.
            uint64_t distance = (uint64_t)cut.piece * (uint64_t)axis->stride;
            uint64_t first = (uint64_t)pieces.first * distance,
                     last = first + (uint64_t)(pieces.count - 1) * distance;
            positions->is_moved = true;
            positions->least_move =
                (int64_t)((uint64_t)positions->least_move + (axis->stride < 0 ? last : first));
            positions->greatest_move =
                (int64_t)((uint64_t)positions->greatest_move + (axis->stride < 0 ? first : last));
        }
    }
}

vke_status slicing_problem(struct arena *arena, const struct slicing *slicing,
                           const struct problem *whole, int variant, struct problem *slice)
{
    *slice = *whole;
    if (slicing->count == 0)
        return VKE_OK;
    int64_t *extents = NULL;
    struct problem_tensor *operands = NULL, *positions = NULL, *results = NULL;
    TRY(ARENA_COPY(arena, extents, whole->extents, whole->label_count));
    TRY(ARENA_COPY(arena, operands, whole->operands, whole->operand_count));
    slice->extents = extents;
    for (int index = 0; index < slicing->count; index++) {
        struct sliced_label cut = slicing->sliced[index];
        int64_t first = slicing_pieces(slicing, variant, index).first * cut.piece;
        extents[cut.label] = smaller(cut.piece, whole->extents[cut.label] - first);
    }
    for (int operand = 0; operand < whole->operand_count; operand++) {
        operands[operand].overlap = OVERLAP_NONE;
        if (slicing_stages(slicing, operand))
            TRY(problem_make_dense(arena, slicing->pieces, &operands[operand]));
    }
    slice->operands = operands;
    TRY(ARENA_COPY(arena, positions, whole->positions, whole->positions_count));
    for (int slot = 0; slot < whole->positions_count; slot++)
        note_moves(slicing, variant, &positions[slot]);
    slice->positions = positions;
    TRY(ARENA_COPY(arena, results, whole->results, whole->result_count));
    for (int result = 0; result < whole->result_count; result++) {
        results[result].dtype = slicing_tile_dtype(slicing, result);
        TRY(problem_make_dense(arena, slicing->pieces, &results[result]));
    }
    slice->results = results;
    if (slicing_finishes(slicing))
        slice->formula.count = slicing->fold + 1;
    return slicing->reduction == REDUCTION_MEAN ? share_mean(arena, whole, &slice->formula)
                                                : VKE_OK;
}
