#include "einsum/slices.h"

#include "einsum/recipe.h"
#include "einsum/shape.h"

struct sliced_run {
    struct arena arena;
    struct run *run;
    const struct slicing *slicing;
    vke_tensor *const *operands;
    vke_tensor *const *results;
    vke_tensor *result; // the first, or the detour
    struct problem_tensor result_axes;
    vke_tensor *detour;
    int64_t *firsts, *extents; // of each label, in the slice in hand
    struct place *places;
    int64_t *first_positions;
    vke_tensor **staged; // for each operand, or null
    // Level 0 receives a slice. Each of the others holds the total of `counts` of the one below.
    vke_tensor *tiles[SLICING_MAX_LEVELS + 1];
    int64_t counts[SLICING_MAX_LEVELS + 1];
    int levels;
    vke_tensor **further_tiles; // by result; several are never combined, and so have one level
    vke_tensor **sums;          // by result: where the slices of a gradient are added up
};

// Staging, combining and storing are einsums too. They need no scratch memory, and so no slices.
static vke_status run_inner(const char *spec, int count, vke_tensor *const operands[],
                            vke_tensor *target)
{
    vke_plan_params request = request_of(spec, count);
    struct recipe recipe = recipe_of(target->storage->device, &request);
    struct program *program = NULL;
    TRY(recipe_obtain(&recipe, operands, (struct destination){1, &target}, &program));
    vke_status status =
        dispatch_whole(&(struct run){program, recipe.device->runtime}, operands, &target);
    shared_release(&program->shared);
    return status;
}

static vke_status copy_into(vke_tensor *source, vke_tensor *target)
{
    return run_inner("...->...", 1, &source, target);
}

static vke_status add_into(vke_tensor *source, vke_tensor *target)
{
    return run_inner(slicing_combine_spec(REDUCTION_SUM), 2, (vke_tensor *[]){target, source},
                     target);
}

static int64_t shift_of(const struct sliced_run *sliced, const struct problem_tensor *labelled)
{
    int64_t shift = 0;
    for (int index = 0; index < labelled->axis_count; index++)
        shift += sliced->firsts[labelled->axes[index].label] * labelled->axes[index].stride;
    return shift;
}

// The slice in hand, within a whole tensor or in its dense buffer.
static vke_status view_slice(const struct sliced_run *sliced, const struct problem_tensor *labelled,
                             vke_tensor *tensor, bool is_dense, vke_tensor **view)
{
    int64_t shape[VKE_MAX_RANK], pieces[VKE_MAX_RANK], strides[VKE_MAX_RANK];
    int rank = 0;
    for (int index = 0; index < labelled->axis_count; index++) {
        struct labelled_axis axis = labelled->axes[index];
        if (!slicing_has_axis(sliced->slicing, axis))
            continue;
        shape[rank] = sliced->extents[axis.label];
        pieces[rank] = sliced->slicing->pieces[axis.label];
        strides[rank++] = axis.stride;
    }
    if (is_dense)
        shape_row_major_strides(rank, pieces, strides);
    return vke_tensor_view(tensor, rank, shape, strides, is_dense ? 0 : shift_of(sliced, labelled),
                           view);
}

enum passage { COPY_TO_DENSE, COPY_TO_WHOLE, ADD_TO_WHOLE };

static vke_status copy_slice(const struct sliced_run *sliced, const struct problem_tensor *labelled,
                             vke_tensor *whole, vke_tensor *dense, enum passage passage)
{
    vke_tensor *in_whole = NULL, *in_dense = NULL;
    vke_status status = view_slice(sliced, labelled, whole, false, &in_whole);
    if (status == VKE_OK)
        status = view_slice(sliced, labelled, dense, true, &in_dense);
    if (status == VKE_OK)
        status = passage == COPY_TO_DENSE   ? copy_into(in_whole, in_dense)
                 : passage == COPY_TO_WHOLE ? copy_into(in_dense, in_whole)
                                            : add_into(in_dense, in_whole);
    vke_tensor_release(in_whole);
    vke_tensor_release(in_dense);
    return status;
}

// Empties a level into the next. Whole buffers are combined: a ragged tile's rest is never stored.
static vke_status pass_up(struct sliced_run *sliced, int level)
{
    vke_tensor *pair[] = {sliced->tiles[level + 1], sliced->tiles[level]};
    sliced->counts[level] = 0;
    if (sliced->counts[level + 1]++ > 0)
        return run_inner(slicing_combine_spec(sliced->slicing->reduction), 2, pair, pair[0]);
    sliced->tiles[level] = pair[0];
    sliced->tiles[level + 1] = pair[1];
    return VKE_OK;
}

static vke_status collect(struct sliced_run *sliced, bool ends_tile)
{
    const struct problem *problem = &sliced->slicing->problem;
    for (int result = 1; result < problem->result_count; result++)
        TRY(copy_slice(sliced, &problem->results[result],
                       sliced->sums ? sliced->sums[result] : sliced->results[result],
                       sliced->further_tiles[result], sliced->sums ? ADD_TO_WHOLE : COPY_TO_WHOLE));
    int top = sliced->levels - 1;
    sliced->counts[0] = SLICES_PER_BLOCK;
    for (int level = 0; level < top; level++)
        if (sliced->counts[level] >= (ends_tile ? 1 : SLICES_PER_BLOCK))
            TRY(pass_up(sliced, level));
    if (!ends_tile)
        return VKE_OK;
    sliced->counts[top] = 0;
    return copy_slice(sliced, &sliced->result_axes, sliced->result, sliced->tiles[top],
                      COPY_TO_WHOLE);
}

static vke_status run_slice(struct sliced_run *sliced, int64_t slice)
{
    const struct problem *problem = &sliced->slicing->problem;
    struct place *places = sliced->places;
    int variant = slicing_locate(sliced->slicing, slice, sliced->firsts, sliced->extents);
    for (int operand = 0; operand < problem->operand_count; operand++) {
        const struct problem_tensor *labelled = &problem->operands[operand];
        vke_tensor *whole = sliced->operands[operand], *staged = sliced->staged[operand];
        if (staged)
            TRY(copy_slice(sliced, labelled, whole, staged, COPY_TO_DENSE));
        places[STORAGE_OPERANDS + operand] =
            staged ? place_of(staged, 0) : place_of(whole, shift_of(sliced, labelled));
    }
    places[STORAGE_RESULT] = place_of(sliced->tiles[0], 0);
    for (int result = 1; result < problem->result_count; result++)
        places[result_storage(problem->operand_count, result)] =
            place_of(sliced->further_tiles[result], 0);
    for (int slot = 0; slot < problem->positions_count; slot++)
        sliced->first_positions[slot] = shift_of(sliced, &problem->positions[slot]);
    return dispatch_schedule(sliced->run, variant, places, sliced->first_positions);
}

static vke_status allocate_dense(const struct sliced_run *sliced,
                                 const struct problem_tensor *labelled, vke_dtype dtype,
                                 vke_tensor **tensor)
{
    int64_t size = (int64_t)slicing_dense_size(sliced->slicing, labelled);
    return run_note_scratch(
        sliced->run, tensor_allocate(sliced->result->storage->device, dtype, 1, &size, tensor));
}

static vke_status run_range(struct sliced_run *sliced, int64_t first, int64_t end)
{
    const struct slicing *slicing = sliced->slicing;
    const struct problem *problem = &slicing->problem;
    TRY(ARENA_NEW(&sliced->arena, sliced->firsts, problem->label_count));
    TRY(ARENA_COPY(&sliced->arena, sliced->extents, problem->extents, problem->label_count));
    TRY(ARENA_NEW(&sliced->arena, sliced->places, problem->operand_count + problem->result_count));
    TRY(ARENA_NEW(&sliced->arena, sliced->first_positions, problem->positions_count));
    TRY(ARENA_NEW(&sliced->arena, sliced->staged, problem->operand_count));
    for (int operand = 0; operand < problem->operand_count; operand++)
        if (slicing_stages(slicing, operand))
            TRY(allocate_dense(sliced, &problem->operands[operand],
                               problem->operands[operand].dtype, &sliced->staged[operand]));
    for (; sliced->levels < slicing_levels(slicing); sliced->levels++)
        TRY(allocate_dense(sliced, &problem->results[0], slicing_tile_dtype(slicing, 0),
                           &sliced->tiles[sliced->levels]));
    TRY(ARENA_NEW(&sliced->arena, sliced->further_tiles, problem->result_count));
    for (int result = 1; result < problem->result_count; result++)
        TRY(allocate_dense(sliced, &problem->results[result], slicing_tile_dtype(slicing, result),
                           &sliced->further_tiles[result]));

    for (int64_t slice = first; slice < end; slice++) {
        TRY(run_slice(sliced, slice));
        TRY(collect(sliced, slice + 1 == end || (slice + 1) % slicing->slices_per_tile == 0));
    }
    return VKE_OK;
}

// A fold over nothing gives the neutral element.
static vke_status fill_neutral(enum reduction_id reduction, vke_tensor *result)
{
    struct text spec = {0};
    if (reduction == REDUCTION_MEAN)
        reduction = REDUCTION_SUM;
    text_format(&spec, "...->...; i=0; %s[i](index(i))", reductions[reduction].name);
    vke_status status = text_status(&spec);
    if (status == VKE_OK)
        status = run_inner(spec.data, 1, &result, result);
    text_free(&spec);
    return status;
}

// Later slices must not read what earlier ones wrote, so an overlap takes a detour.
static vke_status take_detour(struct sliced_run *sliced)
{
    const struct problem *problem = &sliced->slicing->problem;
    const vke_tensor *target = sliced->result;
    if (!problem_overwrites_operand(problem))
        return VKE_OK;
    TRY(problem_make_dense(&sliced->arena, problem->extents, &sliced->result_axes));
    TRY(tensor_allocate(target->storage->device, target->dtype, target->rank, target->shape,
                        &sliced->detour));
    sliced->result = sliced->detour;
    return VKE_OK;
}

static vke_status start_sums(struct sliced_run *sliced)
{
    const struct slicing *slicing = sliced->slicing;
    TRY(ARENA_NEW(&sliced->arena, sliced->sums, slicing->problem.result_count));
    for (int result = 1; result < slicing->problem.result_count; result++) {
        vke_tensor *gradient = sliced->results[result], **sum = &sliced->sums[result];
        if (slicing_sums_apart(slicing, result))
            TRY(run_note_scratch(sliced->run,
                                 tensor_allocate(gradient->storage->device,
                                                 slicing_tile_dtype(slicing, result),
                                                 gradient->rank, gradient->shape, sum)));
        else
            *sum = vke_tensor_retain(gradient);
        TRY(fill_neutral(REDUCTION_SUM, *sum));
    }
    return VKE_OK;
}

static vke_status end_sums(struct sliced_run *sliced, vke_status status)
{
    for (int result = 1; sliced->sums && result < sliced->slicing->problem.result_count; result++) {
        if (status == VKE_OK && sliced->sums[result] != sliced->results[result])
            status = copy_into(sliced->sums[result], sliced->results[result]);
        vke_tensor_release(sliced->sums[result]);
    }
    return status;
}

static vke_status fill_all_neutral(const struct run *run, vke_tensor *first,
                                   vke_tensor *const results[])
{
    for (int result = 0; result < run->program->result_count; result++)
        TRY(fill_neutral(run->program->plan.slicing.reduction,
                         result == 0 ? first : results[result]));
    return VKE_OK;
}

vke_status run_slices(struct run *run, vke_tensor *const operands[], vke_tensor *const results[],
                      int64_t first, int64_t count)
{
    const struct slicing *slicing = &run->program->plan.slicing;
    if (count == 0)
        return fill_all_neutral(run, results[0], results);
    struct sliced_run sliced = {
        {0}, run, slicing, operands, results, results[0], slicing->problem.results[0]};
    vke_status status = take_detour(&sliced);
    if (status == VKE_OK && count < slicing->slices)
        status = fill_all_neutral(run, sliced.result, results);
    if (status == VKE_OK && slicing->problem.gradient_of)
        status = start_sums(&sliced);
    if (status == VKE_OK)
        status = run_range(&sliced, first, first + count);
    status = end_sums(&sliced, status);
    if (status == VKE_OK && sliced.detour)
        status = copy_into(sliced.detour, results[0]);

    for (int operand = 0; sliced.staged && operand < slicing->problem.operand_count; operand++)
        vke_tensor_release(sliced.staged[operand]);
    for (int level = 0; level < sliced.levels; level++)
        vke_tensor_release(sliced.tiles[level]);
    for (int result = 1; sliced.further_tiles && result < slicing->problem.result_count; result++)
        vke_tensor_release(sliced.further_tiles[result]);
    vke_tensor_release(sliced.detour);
    arena_free(&sliced.arena);
    return status;
}
