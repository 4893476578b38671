#include "einsum/tuning/trial.h"

#include "einsum/tuning/samples.h"
#include "runtime/clock.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_BATCHES = 4, MAX_BATCH_RUNS = 256, CLEARLY_SLOWER = 2 };

// Long enough for the wait at its end not to count.
#define BATCH_SECONDS 0.01

static vke_status make_operand(vke_device *device, const struct layout *layout, uint64_t seed,
                               vke_tensor **operand)
{
    int64_t low = 0, high = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t distance = layout->strides[axis] * larger(layout->shape[axis] - 1, 0);
        *(distance < 0 ? &low : &high) += distance;
    }
    int64_t first =
        round_up(-low, BUFFER_ALIGNMENT / dtype_facts[layout->dtype].bytes) + layout->misalignment;
    int64_t count = first + high + 1;
    void *elements = malloc((size_t)count * (size_t)dtype_facts[layout->dtype].bytes);
    if (!elements)
        return fail_host_memory();
    samples_fill(layout->dtype, count, seed, elements);
    vke_tensor *whole = NULL;
    vke_status status = vke_tensor_from_host(device, layout->dtype, 1, &count, elements, &whole);
    free(elements);
    TRY(status);
    status = vke_tensor_view(whole, layout->rank, layout->shape, layout->strides, first, operand);
    vke_tensor_release(whole);
    return status;
}

vke_status trial_compile(const struct trial *trial, const struct tuning *tuning,
                         struct program **program)
{
    // The same call has another program for each table, so none is cached.
    struct cache none;
    cache_initialise(&none, 0);
    vke_plan_params request = request_of(trial->spec, trial->count);
    struct recipe recipe = {trial->device, &request, &none, {.kernels.tuning = tuning}};
    vke_status status = recipe_obtain(&recipe, trial->operands, (struct destination){1}, program);
    cache_destroy(&none);
    return status;
}

static vke_status run(const struct trial *trial, const struct program *program)
{
    return run_program(program, trial->operands, &trial->result,
                       &(struct run_options){device_progress(trial->device)});
}

// Spoils the result first, so that what an earlier program left cannot pass for this one's work.
static vke_status run_and_read(const struct trial *trial, const struct program *program,
                               void *elements)
{
    if (trial->result_bytes == 0)
        return VKE_OK;
    memset(elements, 0xff, trial->result_bytes);
    TRY(buffer_write(trial->result->storage->buffer, 0, elements, (int64_t)trial->result_bytes));
    TRY(run(trial, program));
    return vke_tensor_to_host(trial->result, elements, trial->result_bytes);
}

static vke_status find_expected(struct trial *trial, const struct program *program)
{
    TRY(tensor_allocate(trial->device, program->results->dtype, program->results->rank,
                        program->results->shape, &trial->result));
    trial->result_bytes = (size_t)tensor_bytes(trial->result);
    trial->expected = malloc(trial->result_bytes + 1);
    trial->found = malloc(trial->result_bytes + 1);
    if (!trial->expected || !trial->found)
        return fail_host_memory();
    return run_and_read(trial, program, trial->expected);
}

vke_status trial_start(vke_device *device, const char *spec, int count,
                       const struct layout *layouts, struct trial *trial)
{
    *trial = (struct trial){device, spec, count, calloc((size_t)count, sizeof(vke_tensor *))};
    if (!trial->operands)
        return fail_host_memory();
    for (int index = 0; index < count; index++)
        TRY(make_operand(device, &layouts[index], (uint64_t)index, &trial->operands[index]));

    struct program *program = NULL;
    TRY(trial_compile(trial, &(struct tuning){.is_scalar_only = true}, &program));
    vke_status status = find_expected(trial, program);
    shared_release(&program->shared);
    return status;
}

void trial_end(struct trial *trial)
{
    for (int index = 0; trial->operands && index < trial->count; index++)
        vke_tensor_release(trial->operands[index]);
    vke_tensor_release(trial->result);
    free(trial->operands);
    free(trial->expected);
    free(trial->found);
}

static vke_status time_batch(const struct trial *trial, const struct program *program, int runs,
                             double *least_seconds)
{
    double start = seconds_now();
    for (int index = 0; index < runs; index++)
        TRY(run(trial, program));
    TRY(vke_device_wait(trial->device));
    *least_seconds = fmin(*least_seconds, (seconds_now() - start) / runs);
    return VKE_OK;
}

vke_status trial_measure(struct trial *trial, const struct program *program, double rival_seconds,
                         double *seconds)
{
    *seconds = INFINITY;
    TRY(run_and_read(trial, program, trial->found));
    if (!samples_agree(trial->result->dtype, vke_tensor_size(trial->result), trial->found,
                       trial->expected))
        return VKE_OK;
    TRY(time_batch(trial, program, 1, seconds));
    int runs = (int)fmin(ceil(BATCH_SECONDS / *seconds), MAX_BATCH_RUNS);
    for (int batch = 0; batch < TIMED_BATCHES; batch++) {
        TRY(time_batch(trial, program, runs, seconds));
        if (*seconds > CLEARLY_SLOWER * rival_seconds)
            break;
    }
    return VKE_OK;
}
