// vke_tune() and vke_tune_reset().
#include "einsum/checks.h"
#include "einsum/shape.h"
#include "einsum/tuning/file.h"
#include "einsum/tuning/search.h"
#include "einsum/tuning/standard.h"
#include "runtime/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct session {
    vke_device *device;
    vke_tune_params params;
    double deadline;
};

// Into the device's table, and into the file as it is now: another process may have added to it.
static void keep_winners(vke_device *device, const struct findings *findings)
{
    struct tuning saved = {0};
    tuning_load(device->runtime, &saved);
    for (int index = 0; index < findings->winner_count; index++) {
        tuning_add(&saved, findings->winners[index]);
        tuning_add(&device->tuning, findings->winners[index]);
    }
    tuning_save(device->runtime, &saved);
    cache_clear(&device->programs);
}

static vke_status report(const struct session *session, const struct trial *trial,
                         const struct findings *findings)
{
    struct text shapes = {0};
    for (int index = 0; index < trial->count; index++) {
        const vke_tensor *operand = trial->operands[index];
        text_format(&shapes, "%s%s", index ? ", " : "", operand->rank ? "" : "scalar");
        for (int axis = 0; axis < operand->rank; axis++)
            text_format(&shapes, "%s%" PRId64, axis ? "x" : "", operand->shape[axis]);
    }
    vke_tune_result result = {.spec = trial->spec,
                              .shapes = shapes.data,
                              .dtype = trial->operands[0]->dtype,
                              .kernel = findings->kernel.data,
                              .candidates = findings->candidates,
                              .rejected = findings->rejected,
                              .untuned_seconds = findings->untuned_seconds,
                              .tuned_seconds = findings->tuned_seconds};
    vke_status status = text_status(&shapes);
    if (status == VKE_OK && !session->params.report(session->params.context, &result))
        status = fail(VKE_ERROR_CANCELLED, "the tuning was cancelled");
    text_free(&shapes);
    return status;
}

static vke_status tune_call(const struct session *session, const char *spec, int count,
                            const struct layout *layouts)
{
    struct trial trial;
    struct findings findings = {0};
    vke_status status = trial_start(session->device, spec, count, layouts, &trial);
    if (status == VKE_OK)
        status = search_trial(&trial, session->deadline, &findings);
    if (status == VKE_OK)
        keep_winners(session->device, &findings);
    if (status == VKE_OK && session->params.report)
        status = report(session, &trial, &findings);
    text_free(&findings.kernel);
    trial_end(&trial);
    return status;
}

static vke_status tune_given_call(const struct session *session)
{
    const vke_tune_params *params = &session->params;
    vke_device *device = NULL;
    TRY(check_tensors(params->operand_count, params->operands, NULL, &device));
    if (device != session->device)
        return fail(VKE_ERROR_ARGUMENT, "the operands are on another device than the one to tune");
    struct layout *layouts = calloc((size_t)params->operand_count, sizeof *layouts);
    if (!layouts)
        return fail_host_memory();
    for (int index = 0; index < params->operand_count; index++)
        layouts[index] = tensor_layout(params->operands[index], NULL);
    vke_status status = tune_call(session, params->spec, params->operand_count, layouts);
    free(layouts);
    return status;
}

static vke_status tune_standard_call(const struct session *session,
                                     const struct standard_call *call, vke_dtype dtype)
{
    struct layout layouts[STANDARD_MAX_OPERANDS];
    int64_t strides[STANDARD_MAX_OPERANDS][STANDARD_MAX_RANK];
    for (int index = 0; index < call->count; index++) {
        shape_row_major_strides(call->ranks[index], call->shapes[index], strides[index]);
        layouts[index] =
            (struct layout){dtype, call->ranks[index], call->shapes[index], strides[index]};
    }
    return tune_call(session, call->spec, call->count, layouts);
}

// The dtypes take turns, so that a deadline leaves none without its most valuable calls.
static vke_status tune_standard_set(const struct session *session)
{
    const struct capabilities *capabilities = device_capabilities(session->device->runtime);
    uint32_t dtypes = session->params.dtypes ? session->params.dtypes : 1U << VKE_F32;
    for (unsigned dtype = 0; dtype < 32; dtype++)
        if (dtypes >> dtype & 1)
            TRY(device_check_dtype(session->device, (vke_dtype)dtype));
    for (int index = 0;; index++) {
        for (vke_dtype dtype = VKE_F16; dtype_is_valid(dtype); dtype++) {
            struct standard_call call;
            if (!standard_call_get(index, dtype, capabilities, &call) ||
                seconds_now() > session->deadline)
                return VKE_OK;
            if (dtypes >> dtype & 1 && (!call.is_real_only || dtype_facts[dtype].kind == KIND_REAL))
                TRY(tune_standard_call(session, &call, dtype));
        }
    }
}

static vke_status read_params(const vke_tune_params *given, vke_tune_params *params)
{
    TRY(read_sized_struct(given, params, sizeof *params, "vke_tune_params"));
    if (!(params->max_seconds >= 0))
        return fail(VKE_ERROR_ARGUMENT, "`max_seconds` is %g, but must be 0 or more",
                    params->max_seconds);
    if (!params->spec && params->operand_count != 0)
        return fail(VKE_ERROR_ARGUMENT, "there are operands to tune with, but no spec");
    return VKE_OK;
}

vke_status vke_tune(vke_device *device, const vke_tune_params *params)
{
    REQUIRE(device);
    struct session session = {device};
    if (params)
        TRY(read_params(params, &session.params));
    session.deadline =
        session.params.max_seconds > 0 ? seconds_now() + session.params.max_seconds : INFINITY;
    return session.params.spec ? tune_given_call(&session) : tune_standard_set(&session);
}

vke_status vke_tune_reset(vke_device *device)
{
    REQUIRE(device);
    TRY(device_check_process(device->runtime));
    tuning_copy(&device->tuning, NULL);
    tuning_save(device->runtime, &(struct tuning){0});
    cache_clear(&device->programs);
    return VKE_OK;
}
