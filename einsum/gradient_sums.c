#include "einsum/gradient_sums.h"

#include "einsum/inner.h"

// Of two extremes, which lead if the first is greater, and the logarithms of the slice's weight and
// of that before it. Equal infinities have no difference.
#define LEAD "i,i,i,i->i; where(c == -inf, c, where(a == b, c - d, (a - b) * inf))"
// Of the lead and those two logarithms.
#define LOG_WEIGHT "i,i,i->i; where(a > 0, b, c) + log1p(exp(-abs(a)))"
// A slice that weighs nothing may have a gradient of NaN.
#define SCALED_DOWN "...,.->...; let share = sigmoid(-b); where(share, share * a, 0)"
#define WEIGHED_IN "...,...,.->...; let share = sigmoid(c); a + where(share, share * b, 0)"

static vke_status start_sum(struct run *run, vke_tensor *gradient, vke_dtype dtype,
                            vke_tensor **sum)
{
    if (dtype == gradient->dtype)
        *sum = vke_tensor_retain(gradient);
    else
        TRY(run_note_scratch(run, tensor_allocate(gradient->storage->device, dtype, gradient->rank,
                                                  gradient->shape, sum)));
    return fill_neutral(run, REDUCTION_SUM, *sum);
}

static vke_status start_number(const struct gradient_sums *sums, enum reduction_id neutral,
                               vke_tensor **number)
{
    TRY(tensor_allocate(sums->results[0]->storage->device, sums->slicing->folded_dtype, 1,
                        (int64_t[]){1}, number));
    return fill_neutral(sums->run, neutral, *number);
}

vke_status gradient_sums_start(struct arena *arena, struct run *run, vke_tensor *const results[],
                               struct gradient_sums *sums)
{
    const struct slicing *slicing = sums->slicing = &run->program->plan.slicing;
    sums->run = run;
    sums->results = results;
    TRY(ARENA_NEW(arena, sums->each, slicing->problem.result_count));
    for (int result = 1; result < slicing->problem.result_count; result++)
        TRY(start_sum(run, results[result], slicing_tile_dtype(slicing, result),
                      &sums->each[result]));
    if (reductions[slicing->reduction].distributes_over != FUNCTION_ADD)
        return VKE_OK;
    TRY(start_number(sums, slicing->reduction, &sums->extreme));
    TRY(start_number(sums, REDUCTION_MAX, &sums->log_weight));
    return start_number(sums, REDUCTION_SUM, &sums->lead);
}

vke_status gradient_sums_weigh(const struct gradient_sums *sums, vke_tensor *value,
                               vke_tensor *const tiles[])
{
    if (!sums->lead)
        return VKE_OK;
    const struct slicing *slicing = sums->slicing;
    // Under logsumexp all slices tie, and weigh their value. An extreme weighs the count of its
    // ties.
    bool is_extreme = slicing->reduction != REDUCTION_LOGSUMEXP;
    bool is_minimum = slicing->reduction == REDUCTION_MIN;
    vke_tensor *both[] = {is_extreme ? value : sums->extreme, sums->extreme};
    vke_tensor *own = is_extreme ? tiles[slicing->problem.result_count - 1] : value;
    TRY(run_inner(sums->run, LEAD, 4,
                  (vke_tensor *[]){both[is_minimum], both[!is_minimum], own, sums->log_weight},
                  sums->lead));
    TRY(run_inner(sums->run, LOG_WEIGHT, 3, (vke_tensor *[]){sums->lead, own, sums->log_weight},
                  sums->log_weight));
    if (is_extreme)
        TRY(run_inner(sums->run, slicing_combine_spec(slicing->reduction), 2, both, sums->extreme));
    for (int result = 1; result < slicing->problem.result_count; result++)
        TRY(run_inner(sums->run, SCALED_DOWN, 2, (vke_tensor *[]){sums->each[result], sums->lead},
                      sums->each[result]));
    return VKE_OK;
}

vke_status gradient_sums_add(const struct gradient_sums *sums, vke_tensor *tile, vke_tensor *part)
{
    vke_tensor *operands[] = {part, tile, sums->lead};
    return sums->lead
               ? run_inner(sums->run, WEIGHED_IN, 3, operands, part)
               : run_inner(sums->run, slicing_combine_spec(REDUCTION_SUM), 2, operands, part);
}

vke_status gradient_sums_end(struct gradient_sums *sums, vke_status status)
{
    for (int result = 1; sums->each && result < sums->slicing->problem.result_count; result++) {
        if (status == VKE_OK && sums->each[result] != sums->results[result])
            status = copy_into(sums->run, sums->each[result], sums->results[result]);
        vke_tensor_release(sums->each[result]);
    }
    vke_tensor_release(sums->extreme);
    vke_tensor_release(sums->log_weight);
    vke_tensor_release(sums->lead);
    return status;
}
