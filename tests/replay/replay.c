// Prints the launches and shaders of a few hundred calls on made-up devices, without a driver. A
// change that is meant to leave plans as they are must leave this output as it is.
// Usage: replay CASES [--spirv]. With that flag a shader is printed as a digest of its SPIR-V.
#include "planner/plan.h"
#include "runtime/compiler.h"
#include "runtime/numbers.h"
#include "tests/replay/networks.h"
#include "tests/support/letters.h"
#include "tests/support/profiles.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NETWORKS = 150, DEVICES = 7 };

struct replay {
    bool prints_spirv;
    struct {
        const char *name;
        struct capabilities capabilities;
    } devices[DEVICES];
    struct arena arena;
    struct digest *printed; // the shaders so far, which are numbered in this order
    int printed_count;
};

struct call {
    const char *spec, *sizes, *options;
    vke_dtype dtype;
};

static struct capabilities gpu_of(uint32_t vendor, int subgroup_size, int units, int matrix_side)
{
    struct capabilities gpu = made_up_gpu();
    gpu.vendor = vendor;
    gpu.subgroup_size = subgroup_size;
    gpu.compute_units = units;
    gpu.matrix = (struct matrix_shape){matrix_side, matrix_side, matrix_side};
    return gpu;
}

static void make_up_devices(struct replay *replay)
{
    struct capabilities phone = made_up_gpu(), wide = made_up_cpu(LOADS_UNIFORM);
    struct capabilities adopted = made_up_cpu(LOADS_UNIFORM);
    profile_named("minimal")->narrow(&phone);
    wide.vector_registers = 32;
    wide.scatters_slowly = true;
    wide.min_view_bytes = MIB;
    wide.max_view_bytes = 128 * MIB;
    adopted.reads_exactly = true;
    const __typeof__(*replay->devices) devices[DEVICES] = {
        {"nvidia", gpu_of(VENDOR_NVIDIA, 32, 132, 16)},
        {"amd", gpu_of(VENDOR_AMD, 64, 96, 0)},
        {"phone", phone},
        {"texel", made_up_cpu(LOADS_TEXEL)},
        {"uniform", made_up_cpu(LOADS_UNIFORM)},
        {"wide", wide},
        {"adopted", adopted},
    };
    memcpy(replay->devices, devices, sizeof devices);
}

static vke_status print_source(const struct replay *replay, const char *source)
{
    if (!replay->prints_spirv) {
        printf("%s\n", source);
        return VKE_OK;
    }
    void *spirv = NULL;
    size_t bytes = 0;
    if (compiler_has_matrices || !strstr(source, "GL_KHR_cooperative_matrix"))
        TRY(compile_glsl(source, &spirv, &bytes));
    printf("%016" PRIx64 "\n", digest_of(spirv, bytes).low);
    free(spirv);
    return VKE_OK;
}

static vke_status number_shader(struct replay *replay, const struct planned_shader *shader,
                                int *number)
{
    for (*number = 0; *number < replay->printed_count; ++*number)
        if (memcmp(&replay->printed[*number], &shader->digest, sizeof shader->digest) == 0)
            return VKE_OK;
    TRY(ARENA_GROW(&replay->arena, replay->printed, replay->printed_count));
    replay->printed[replay->printed_count++] = shader->digest;
    printf("shader %d%s\n", *number, shader->views == VIEWS_OF_TEXELS ? " reads texels" : "");
    return print_source(replay, shader->source);
}

static vke_status print_launch(struct replay *replay, const struct schedule *schedule,
                               const struct planned_launch *launch)
{
    int shader = 0;
    struct text tile = {0};
    for (const struct planned_repeat *repeat = launch->repeat; repeat; repeat = repeat->inner) {
        printf("  repeat %" PRId64 " times up to launch %d", repeat->count, repeat->end);
        for (int index = 0; index < repeat->move_count; index++)
            printf(", track %d by %" PRId64, repeat->moves[index].track,
                   repeat->moves[index].shift);
        printf("\n");
    }
    TRY(number_shader(replay, &schedule->shaders[launch->shader], &shader));
    tile_describe(launch->kernel, launch->tile, &tile);
    TRY(text_status(&tile));
    printf("    %s%s, shader %d, %" PRId64 " workgroups by %" PRId64
           ", %.9g ns, parameters %016" PRIx64,
           launch->is_packing ? "packing for " : "", tile.data, shader, launch->workgroups,
           launch->workgroups_at_once, launch->cost,
           digest_of(launch->parameters, launch->parameter_bytes).low);
    text_free(&tile);
    for (const struct planned_binding *binding = launch->bindings;
         binding < launch->bindings + launch->binding_count; binding++)
        printf(", %d[%" PRId64 "+%" PRId64 "]", binding->storage, binding->range.offset,
               binding->range.bytes);
    printf("\n");
    return VKE_OK;
}

static vke_status print_step(const struct listed_step *listed)
{
    struct text spec = {0};
    step_print(listed, (struct label_names){0}, &spec);
    vke_status status = text_status(&spec);
    if (status == VKE_OK)
        printf("  step %s, %.9g multiply-adds\n", spec.data, listed->multiply_adds);
    text_free(&spec);
    return status;
}

static vke_status print_plan(struct replay *replay, const struct plan *plan)
{
    printf("  %" PRId64 " slices, %.9g multiply-adds, %.0f bytes%s%s\n", plan->slicing.slices,
           plan->multiply_adds, plan->peak_bytes, plan->refusal ? ", refused: " : "",
           plan->refusal ? plan->refusal : "");
    for (const struct schedule *schedule = plan->schedules;
         schedule < plan->schedules + plan->schedule_count; schedule++) {
        for (int step = 0; step < schedule->steps.count; step++)
            TRY(print_step(&schedule->steps.each[step]));
        for (int index = 0; index < schedule->launch_count; index++) {
            const struct planned_launch *launch = &schedule->launches[index];
            if (index == 0 || launch[-1].step != launch->step)
                printf("  for step %d\n", launch->step);
            TRY(print_launch(replay, schedule, launch));
        }
    }
    return VKE_OK;
}

static double option_value(const char *options, const char *name)
{
    const char *found = strstr(options, name);
    return found ? strtod(found + strlen(name), NULL) : 0;
}

static vke_status bind_call(struct arena *arena, const struct call *call, struct bound_spec *bound)
{
    struct layout *layouts = NULL;
    int count = 0;
    TRY(letters_to_layouts(arena, call->spec, call->sizes, call->dtype, &layouts, &count));
    layouts[0].misalignment = strstr(call->options, "shifted") != NULL;
    struct layout target = layouts[0];
    bool is_into = strstr(call->options, "into");
    layouts[0].overlap = is_into ? OVERLAP_SAME_START : OVERLAP_NONE;
    return letters_bind(arena, call->spec, layouts, count, is_into ? &target : NULL, bound);
}

static vke_status replay_call(struct replay *replay, const struct call *call)
{
    struct arena arena = {0};
    struct bound_spec bound;
    struct plan_options options = {
        .limits.memory = option_value(call->options, "limit="),
        .limits.min_slices = (int64_t)option_value(call->options, "slices="),
        .limits.describes_refused_work = strstr(call->options, "describe")};
    vke_status status = bind_call(&arena, call, &bound);
    for (int device = 0; status == VKE_OK && device < DEVICES; device++) {
        if (!capabilities_have_dtype(&replay->devices[device].capabilities, call->dtype))
            continue;
        printf("%s|%s| %s |%s on %s\n", call->spec, call->sizes, dtype_facts[call->dtype].name,
               call->options, replay->devices[device].name);
        struct plan plan;
        if (plan_create(&bound.problem, &replay->devices[device].capabilities, &options, &plan) ==
            VKE_OK)
            status = print_plan(replay, &plan);
        else
            printf("  refused: %s\n", error_message());
        plan_free(&plan);
    }
    arena_free(&arena);
    return status;
}

static vke_status replay_line(struct replay *replay, char *line)
{
    line[strcspn(line, "#\n")] = '\0';
    struct call call = {.spec = strsep(&line, "|")};
    call.sizes = strsep(&line, "|");
    char *dtypes = strsep(&line, "|");
    call.options = line ? line : "";
    for (const char *name = NULL; (name = strsep(&dtypes, " "));)
        for (call.dtype = 0; dtype_is_valid(call.dtype); call.dtype++)
            if (strcmp(name, dtype_facts[call.dtype].name) == 0)
                TRY(replay_call(replay, &call));
    return VKE_OK;
}

static vke_status replay_all(struct replay *replay, const char *path)
{
    FILE *cases = fopen(path, "r");
    if (!cases)
        return fail(VKE_ERROR_FILE, "cannot read %s", path);
    vke_status status = VKE_OK;
    for (char line[1024]; status == VKE_OK && fgets(line, sizeof line, cases);)
        status = replay_line(replay, line);
    (void)fclose(cases);
    for (uint64_t seed = 1; status == VKE_OK && seed <= NETWORKS; seed++) {
        struct text line = {0};
        write_network(seed, &line);
        status = line.failed ? fail_host_memory() : replay_line(replay, line.data);
        text_free(&line);
    }
    return status;
}

int main(int count, char **arguments)
{
    struct replay replay = {.prints_spirv = count == 3 && strcmp(arguments[2], "--spirv") == 0};
    make_up_devices(&replay);
    vke_status status = count == 2 + replay.prints_spirv
                            ? replay_all(&replay, arguments[1])
                            : fail(VKE_ERROR_ARGUMENT, "the one flag is --spirv");
    if (status != VKE_OK)
        (void)fprintf(stderr, "replay: %s\n", error_message());
    arena_free(&replay.arena);
    return status != VKE_OK;
}
