// Gives a program its pipelines.
#include "einsum/program.h"

#include "planner/workers.h"

enum { MOST_COMPILERS = 8 }; // at once, as each takes tens of MiB

// Cached programs keep their pipelines alive, so the bound on those must drop programs too. Plans
// may fill the bound by themselves, and the few small programs that their runs call must then stay.
static void trim_pipelines(vke_device *device)
{
    enum { SPARED_PROGRAMS = 12 };
    struct shared *oldest = NULL;
    while (!pipelines_trim(device->runtime) &&
           (oldest = cache_take_oldest(&device->programs, SPARED_PROGRAMS)))
        shared_release(oldest);
}

// The shaders of one schedule, which all differ.
struct compiling {
    vke_device *device;
    const struct schedule *schedule;
    struct pipeline **pipelines;
    atomic_int rejected; // the index of one that the driver rejected, or -1
};

static vke_status obtain_pipeline(void *context, int index, struct watch *watch)
{
    struct compiling *compiling = context;
    const struct planned_shader *shader = &compiling->schedule->shaders[index];
    if (compiling->pipelines[index])
        return VKE_OK;
    TRY(watch_check(watch));
    vke_status status = pipeline_obtain(compiling->device->runtime, shader->source, shader->views,
                                        &compiling->pipelines[index]);
    if (status == VKE_ERROR_UNSUPPORTED)
        compiling->rejected = index;
    TRY(status);
    trim_pipelines(compiling->device);
    return VKE_OK;
}

// A shader takes tens of milliseconds or more, so those that the device lacks are made side by
// side.
static vke_status obtain_for_schedule(vke_device *device, const struct schedule *schedule,
                                      struct pipeline **pipelines, struct watch *watch,
                                      const struct planned_launch **rejected)
{
    int lacking = 0;
    for (int index = 0; index < schedule->shader_count; index++) {
        if (!pipelines[index])
            pipelines[index] = pipeline_find(device->runtime, schedule->shaders[index].digest);
        lacking += !pipelines[index];
    }
    struct compiling compiling = {device, schedule, pipelines, -1};
    vke_status status =
        workers_do(&(struct jobs){schedule->shader_count, obtain_pipeline, &compiling, lacking < 2,
                                  watch, .most_workers = MOST_COMPILERS});
    *rejected = NULL;
    for (int index = 0;
         status == VKE_ERROR_UNSUPPORTED && !*rejected && index < schedule->launch_count; index++)
        if (schedule->launches[index].shader == compiling.rejected)
            *rejected = &schedule->launches[index];
    return status;
}

static vke_status obtain_pipelines(vke_device *device, struct program *program, struct watch *watch,
                                   const struct planned_launch **rejected)
{
    for (int variant = 0; variant < program->plan.schedule_count; variant++) {
        struct schedule *schedule = &program->plan.schedules[variant];
        if (!program->pipelines[variant])
            TRY(ARENA_NEW(&schedule->arena, program->pipelines[variant], schedule->shader_count));
        TRY(obtain_for_schedule(device, schedule, program->pipelines[variant], watch, rejected));
    }
    return VKE_OK;
}

static void drop_sources(struct program *program)
{
    for (int variant = 0; variant < program->plan.schedule_count; variant++) {
        struct schedule *schedule = &program->plan.schedules[variant];
        for (int index = 0; index < schedule->shader_count; index++)
            schedule->shaders[index].source = NULL;
        arena_free(&schedule->source_arena);
    }
}

vke_status program_compile(vke_device *device, struct program *program, struct watch *watch,
                           const struct planned_launch **rejected)
{
    if (program->is_compiled)
        return VKE_OK;
    TRY(device_check_process(device->runtime));
    pthread_mutex_lock(&program->lock);
    vke_status status = obtain_pipelines(device, program, watch, rejected);
    for (int index = 0; status == VKE_OK && index < program->check_count; index++)
        if (program->checks[index] &&
            (status = obtain_pipelines(device, program->checks[index], watch, rejected)) == VKE_OK)
            drop_sources(program->checks[index]);
    if (status == VKE_OK && !program->keeps_sources)
        drop_sources(program);
    program->is_compiled = status == VKE_OK;
    pthread_mutex_unlock(&program->lock);
    return status;
}
