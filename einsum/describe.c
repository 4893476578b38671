#include "einsum/describe.h"

#include "runtime/log.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

// Moves what the text has beyond its first bytes into the arena, and empties it.
static vke_status keep_text(struct arena *arena, struct text *text, size_t skipped,
                            const char **kept)
{
    TRY(text_status(text));
    TRY(ARENA_COPY(arena, *kept, text->data + skipped, text->length - skipped));
    text->length = 0;
    return VKE_OK;
}

// Slices of other variants may have other steps, so their work is shared out in proportion.
static double work_of_step(const struct plan *plan, int index)
{
    double work = plan->schedules[0].steps.each[index].multiply_adds;
    const struct reuse *reuse = &plan->reuses[0];
    return plan->slicing.count > 0
               ? work * reuse->runs[index] * (plan->multiply_adds / reuse->multiply_adds)
               : work;
}

static vke_status describe_step(struct arena *arena, const struct program *program, int index,
                                struct text *text, vke_plan_step *step)
{
    const struct schedule *schedule = &program->plan.schedules[0];
    const struct planned_launch *launch = schedule_main_launch(schedule, index);
    *step = (vke_plan_step){.kernel = "none", .tile = "", .source = ""};
    step->multiply_adds = work_of_step(&program->plan, index);
    step_print(&schedule->steps.each[index], program->names, text);
    TRY(keep_text(arena, text, 0, &step->spec));
    if (!launch)
        return VKE_OK;
    step->kernel = launch->kernel->name;
    if (schedule->shaders[launch->shader].source)
        step->source = schedule->shaders[launch->shader].source;
    tile_describe(launch->kernel, launch->tile, text);
    TRY(keep_text(arena, text, strlen(step->kernel), &step->tile));
    step->tile += *step->tile == ' ';
    return VKE_OK;
}

vke_status describe_steps(struct arena *arena, const struct program *program, struct watch *watch,
                          vke_plan_step **steps)
{
    struct text text = {0};
    int count = program->plan.schedules[0].steps.count;
    vke_status status = ARENA_NEW(arena, *steps, count);
    for (int index = 0; status == VKE_OK && index < count; index++)
        if ((status = watch_check(watch)) == VKE_OK)
            status = describe_step(arena, program, index, &text, &(*steps)[index]);
    text_free(&text);
    return status;
}

// With `nanoseconds` null, the steps are listed with their work instead.
static void log_steps(vke_device *device, vke_log_topic topic, const struct program *program,
                      const double *nanoseconds, int count)
{
    const struct plan *plan = &program->plan;
    struct arena arena = {0};
    struct text text = {0};
    vke_plan_step *steps = NULL;
    text.failed = describe_steps(&arena, program, NULL, &steps) != VKE_OK;
    text_format(&text, "%s: %d step%s, %" PRId64 " slice%s, %.4g multiply-adds, %.0f bytes",
                nanoseconds ? "timings" : "plan", count, count == 1 ? "" : "s",
                plan->slicing.slices, plan->slicing.slices == 1 ? "" : "s", plan->multiply_adds,
                plan->peak_bytes);
    for (int index = 0; !text.failed && index < smaller(count, plan->schedules[0].steps.count);
         index++) {
        text_format(&text, "\n  %s  %s %s  ", steps[index].spec, steps[index].kernel,
                    steps[index].tile);
        if (nanoseconds)
            text_format(&text, "%.3f ms", nanoseconds[index] * 1e-6);
        else
            text_format(&text, "%.4g multiply-adds", steps[index].multiply_adds);
    }
    if (!text.failed)
        log_write(device->runtime, topic, text.data);
    text_free(&text);
    arena_free(&arena);
}

void log_program(vke_device *device, const struct program *program)
{
    const struct schedule *schedule = &program->plan.schedules[0];
    if (log_wants(device->runtime, VKE_LOG_PLANS))
        log_steps(device, VKE_LOG_PLANS, program, NULL, schedule->steps.count);
    for (int index = 0; index < schedule->shader_count; index++)
        log_write(device->runtime, VKE_LOG_GLSL, schedule->shaders[index].source);
}

void log_rejection(vke_device *device, const struct planned_launch *launch, const char *reason)
{
    struct text text = {0};
    text_format(&text, "planning again without ");
    tile_describe(launch->kernel, launch->tile, &text);
    text_format(&text, ": %s", reason);
    if (!text.failed)
        log_write(device->runtime, VKE_LOG_PLANS, text.data);
    text_free(&text);
}

void log_timings(vke_device *device, const struct program *program, const double *nanoseconds,
                 int count)
{
    if (log_wants(device->runtime, VKE_LOG_TIMINGS))
        log_steps(device, VKE_LOG_TIMINGS, program, nanoseconds, count);
}
