#include "einsum/slices.h"

#include "einsum/gradient_sums.h"
#include "einsum/inner.h"
#include "einsum/shape.h"
#include "einsum/tables.h"
#include "einsum/tile_exponents.h"
#include "runtime/numbers.h"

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
    struct staging {
        vke_tensor *dense; // null if the operand is read in place
        uint64_t reach;
        int64_t held; // the key of its pieces, plus one
    } * staged;       // for each operand
    struct kept_tables tables[PLAN_MAX_SCHEDULES];
    // Level 0 receives a slice. Each of the others holds the total of `counts` of the one below.
    // Where the exponent is stripped, a spare one follows.
    vke_tensor *tiles[SLICING_MAX_LEVELS + 2];
    int64_t counts[SLICING_MAX_LEVELS + 1];
    int levels;
    vke_tensor **further_tiles; // by result; several are never combined, and so have one level
    struct gradient_sums sums;
    struct tile_exponents exponents;
    int64_t first_tile;
};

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

enum passage { COPY_TO_DENSE, COPY_TO_WHOLE, FINISH_TO_WHOLE, ADD_TO_WHOLE };

static vke_status copy_slice(const struct sliced_run *sliced, const struct problem_tensor *labelled,
                             vke_tensor *whole, vke_tensor *dense, enum passage passage)
{
    vke_tensor *in_whole = NULL, *in_dense = NULL;
    vke_status status = view_slice(sliced, labelled, whole, false, &in_whole);
    if (status == VKE_OK)
        status = view_slice(sliced, labelled, dense, true, &in_dense);
    if (status == VKE_OK)
        status = passage == COPY_TO_DENSE   ? copy_into(sliced->run, in_whole, in_dense)
                 : passage == COPY_TO_WHOLE ? copy_into(sliced->run, in_dense, in_whole)
                 : passage == ADD_TO_WHOLE
                     ? gradient_sums_add(&sliced->sums, in_dense, in_whole)
                     : run_inner(sliced->run, sliced->slicing->finish, 1, &in_dense, in_whole);
    vke_tensor_release(in_whole);
    vke_tensor_release(in_dense);
    return status;
}

static void swap_levels(struct sliced_run *sliced, int level, int other)
{
    vke_tensor **lists[] = {sliced->tiles, sliced->exponents.of_levels};
    for (int list = 0; list < COUNT_OF(lists); list++) {
        vke_tensor *kept = lists[list][level];
        lists[list][level] = lists[list][other];
        lists[list][other] = kept;
    }
}

// Through views, as whatever lies in a ragged tile's rest would have a say in the exponent.
static vke_status add_stripped(struct sliced_run *sliced, int level)
{
    const int levels[] = {level, level + 1, sliced->levels};
    vke_tensor *pairs[2 * COUNT_OF(levels)] = {0};
    vke_status status = VKE_OK;
    for (size_t index = 0; status == VKE_OK && index < COUNT_OF(levels); index++) {
        status = view_slice(sliced, &sliced->result_axes, sliced->tiles[levels[index]], true,
                            &pairs[2 * index]);
        pairs[2 * index + 1] = sliced->exponents.of_levels[levels[index]];
    }
    if (status == VKE_OK)
        status = run_inner_stripped(sliced->run, STRIPPED_COMBINE_SPEC, 4, pairs, &pairs[4]);
    for (int index = 0; index < COUNT_OF(pairs); index += 2)
        vke_tensor_release(pairs[index]);
    swap_levels(sliced, level + 1, sliced->levels);
    return status;
}

// Empties a level into the next. Whole buffers are combined: a ragged tile's rest is never stored.
static vke_status pass_up(struct sliced_run *sliced, int level)
{
    vke_tensor *pair[] = {sliced->tiles[level + 1], sliced->tiles[level]};
    sliced->counts[level] = 0;
    if (sliced->counts[level + 1]++ == 0) {
        swap_levels(sliced, level, level + 1);
        return VKE_OK;
    }
    return sliced->slicing->problem.strips_exponent
               ? add_stripped(sliced, level)
               : run_inner(sliced->run, slicing_combine_spec(sliced->slicing->reduction), 2, pair,
                           pair[0]);
}

// For the tile in hand, once it is stored: notes its exponent, or else scales it to the result's.
static vke_status attend_to_exponent(const struct sliced_run *sliced, int64_t slice,
                                     bool is_settled)
{
    int64_t tile = slice / sliced->slicing->slices_per_tile - sliced->first_tile;
    vke_tensor *view = NULL;
    TRY(view_slice(sliced, &sliced->result_axes, sliced->result, false, &view));
    vke_status status = is_settled
                            ? exponents_rescale(&sliced->exponents, tile, view)
                            : exponents_note(&sliced->exponents, sliced->levels - 1, tile, view);
    vke_tensor_release(view);
    return status;
}

static vke_status collect(struct sliced_run *sliced, int64_t slice, bool ends_tile)
{
    const struct problem *problem = &sliced->slicing->problem;
    vke_tensor **sums = sliced->sums.each;
    TRY(gradient_sums_weigh(&sliced->sums, sliced->tiles[0], sliced->further_tiles));
    for (int result = 1; !problem->strips_exponent && result < problem->result_count; result++)
        TRY(copy_slice(sliced, &problem->results[result],
                       sums ? sums[result] : sliced->results[result], sliced->further_tiles[result],
                       sums ? ADD_TO_WHOLE : COPY_TO_WHOLE));
    int top = sliced->levels - 1;
    sliced->counts[0] = SLICES_PER_BLOCK;
    for (int level = 0; level < top; level++)
        if (sliced->counts[level] >= (ends_tile ? 1 : SLICES_PER_BLOCK))
            TRY(pass_up(sliced, level));
    if (!ends_tile)
        return VKE_OK;
    sliced->counts[top] = 0;
    TRY(copy_slice(sliced, &sliced->result_axes, sliced->result, sliced->tiles[top],
                   slicing_finishes(sliced->slicing) ? FINISH_TO_WHOLE : COPY_TO_WHOLE));
    return problem->strips_exponent ? attend_to_exponent(sliced, slice, false) : VKE_OK;
}

static vke_status place_operand(struct sliced_run *sliced, int operand, struct place *place)
{
    const struct problem_tensor *labelled = &sliced->slicing->problem.operands[operand];
    struct staging *staged = &sliced->staged[operand];
    vke_tensor *whole = sliced->operands[operand];
    *place =
        staged->dense ? place_of(staged->dense, 0) : place_of(whole, shift_of(sliced, labelled));
    int64_t before = staged->held;
    staged->held = pieces_key(sliced->slicing, ANY_VARIANT, staged->reach, sliced->firsts) + 1;
    return staged->dense && staged->held != before
               ? copy_slice(sliced, labelled, whole, staged->dense, COPY_TO_DENSE)
               : VKE_OK;
}

static vke_status run_slice(struct sliced_run *sliced, int64_t slice)
{
    const struct problem *problem = &sliced->slicing->problem;
    struct place *places = sliced->places;
    int variant = slicing_locate(sliced->slicing, slice, sliced->firsts, sliced->extents);
    struct kept_tables *tables = &sliced->tables[variant];
    tables_look_up(tables, sliced->firsts, places);
    sliced->run->is_due = tables->is_due;
    for (int operand = 0; operand < problem->operand_count; operand++)
        if (tables->is_read[STORAGE_OPERANDS + operand])
            TRY(place_operand(sliced, operand, &places[STORAGE_OPERANDS + operand]));
    places[STORAGE_RESULT] = place_of(sliced->tiles[0], 0);
    for (int result = 1; result < problem->result_count; result++)
        places[result_storage(problem->operand_count, result)] =
            place_of(problem->strips_exponent ? sliced->exponents.of_levels[0]
                                              : sliced->further_tiles[result],
                     0);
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

static vke_status allocate_all(struct sliced_run *sliced)
{
    const struct plan *plan = &sliced->run->program->plan;
    const struct slicing *slicing = sliced->slicing;
    const struct problem *problem = &slicing->problem;
    TRY(ARENA_NEW(&sliced->arena, sliced->firsts, problem->label_count));
    TRY(ARENA_COPY(&sliced->arena, sliced->extents, problem->extents, problem->label_count));
    int storages = 0;
    for (int variant = 0; variant < plan->schedule_count; variant++) {
        TRY(tables_create(&sliced->arena, sliced->run, variant, &sliced->tables[variant]));
        storages =
            (int)larger(storages, STORAGE_OPERANDS + plan->schedules[variant].steps.operand_count);
    }
    TRY(ARENA_NEW(&sliced->arena, sliced->places, storages));
    TRY(ARENA_NEW(&sliced->arena, sliced->first_positions, problem->positions_count));
    TRY(ARENA_NEW(&sliced->arena, sliced->staged, problem->operand_count));
    for (int operand = 0; operand < problem->operand_count; operand++) {
        if (!slicing_stages(slicing, operand))
            continue;
        sliced->staged[operand].reach = slicing_reach(slicing, &problem->operands[operand]);
        TRY(allocate_dense(sliced, &problem->operands[operand], problem->operands[operand].dtype,
                           &sliced->staged[operand].dense));
    }
    for (; sliced->levels < slicing_levels(slicing); sliced->levels++)
        TRY(allocate_dense(sliced, &problem->results[0], slicing_tile_dtype(slicing, 0),
                           &sliced->tiles[sliced->levels]));
    TRY(ARENA_NEW(&sliced->arena, sliced->further_tiles, problem->result_count));
    for (int result = 1; !problem->strips_exponent && result < problem->result_count; result++)
        TRY(allocate_dense(sliced, &problem->results[result], slicing_tile_dtype(slicing, result),
                           &sliced->further_tiles[result]));
    return problem->strips_exponent && sliced->levels > 1
               ? allocate_dense(sliced, &problem->results[0], slicing_tile_dtype(slicing, 0),
                                &sliced->tiles[sliced->levels])
               : VKE_OK;
}

static vke_status run_range(struct sliced_run *sliced, int64_t first, int64_t end)
{
    const struct slicing *slicing = sliced->slicing;
    sliced->first_tile = first / slicing->slices_per_tile;
    int64_t tiles = divide_up(end, slicing->slices_per_tile) - sliced->first_tile;
    TRY(allocate_all(sliced));
    if (slicing->problem.strips_exponent)
        TRY(exponents_create(sliced->run, sliced->result->storage->device, sliced->levels + 1,
                             tiles, &sliced->exponents));
    for (int64_t slice = first; slice < end; slice++) {
        TRY(run_slice(sliced, slice));
        TRY(collect(sliced, slice,
                    slice + 1 == end || (slice + 1) % slicing->slices_per_tile == 0));
    }
    if (!slicing->problem.strips_exponent)
        return VKE_OK;
    TRY(exponents_settle(&sliced->exponents, sliced->results[1]));
    for (int64_t slice = first; tiles > 1 && slice < end;
         slice = round_up(slice + 1, slicing->slices_per_tile)) {
        slicing_locate(slicing, slice, sliced->firsts, sliced->extents);
        TRY(attend_to_exponent(sliced, slice, true));
    }
    return VKE_OK;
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

static vke_status fill_all_neutral(const struct run *run, vke_tensor *first,
                                   vke_tensor *const results[])
{
    for (int result = 0; result < run->program->result_count; result++)
        TRY(fill_neutral(run, slicing_joint_of_ranges(&run->program->plan.slicing),
                         result == 0 ? first : results[result]));
    return VKE_OK;
}

vke_status run_slices(struct run *run, vke_tensor *const operands[], vke_tensor *const results[],
                      int64_t first, int64_t count)
{
    const struct slicing *slicing = &run->program->plan.slicing;
    if (slicing_finishes(slicing)) {
        int64_t end = round_up(first + count, slicing->slices_per_tile);
        first = round_up(first, slicing->slices_per_tile);
        count = end - first;
    }
    if (count == 0)
        return fill_all_neutral(run, results[0], results);
    struct sliced_run sliced = {
        {0}, run, slicing, operands, results, results[0], slicing->problem.results[0]};
    vke_status status = take_detour(&sliced);
    if (status == VKE_OK && count < slicing->slices)
        status = fill_all_neutral(run, sliced.result, results);
    if (status == VKE_OK && slicing->problem.gradient_of)
        status = gradient_sums_start(&sliced.arena, run, results, &sliced.sums);
    if (status == VKE_OK)
        status = run_range(&sliced, first, first + count);
    status = gradient_sums_end(&sliced.sums, status);
    if (status == VKE_OK && sliced.detour)
        status = copy_into(run, sliced.detour, results[0]);

    for (int operand = 0; sliced.staged && operand < slicing->problem.operand_count; operand++)
        vke_tensor_release(sliced.staged[operand].dense);
    for (int variant = 0; variant < PLAN_MAX_SCHEDULES; variant++)
        tables_destroy(&sliced.tables[variant]);
    for (int level = 0; level < COUNT_OF(sliced.tiles); level++)
        vke_tensor_release(sliced.tiles[level]);
    for (int result = 1; sliced.further_tiles && result < slicing->problem.result_count; result++)
        vke_tensor_release(sliced.further_tiles[result]);
    exponents_release(&sliced.exponents);
    vke_tensor_release(sliced.detour);
    arena_free(&sliced.arena);
    return status;
}
