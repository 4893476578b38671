// Plans and compiles for GPUs that are not at hand.
#include "runtime/compiler.h"
#include "runtime/numbers.h"
#include "tests/gpu/survey.h"
#include "tests/support/device.h"
#include "tests/support/profiles.h"

static const struct survey_case *find_case(enum family family, vke_dtype dtype)
{
    const struct survey_case *call = survey_cases;
    while (call->family != family || call->dtype != dtype)
        call++;
    return call;
}

static void expect_compiles(const char *source)
{
    void *spirv = NULL;
    size_t bytes = 0;
    MUST(compile_glsl(source, &spirv, &bytes));
    cr_expect(bytes > 0);
    free(spirv);
}

static void compile_every_case(struct capabilities capabilities)
{
    for (const struct survey_case *call = survey_cases; call < survey_cases + survey_case_count;
         call++) {
        if (!capabilities_have_dtype(&capabilities, call->dtype))
            continue;
        struct schedule schedule;
        MUST(survey_plan(call, &capabilities, &(struct plan_options){0}, &schedule));
        cr_expect_eq(schedule.launches[0].kernel->loads, LOADS_VECTOR, "%s uses %s", call->spec,
                     schedule.launches[0].kernel->name);
        for (int index = 0; index < schedule.launch_count; index++)
            cr_expect(schedule.launches[index].tile->threads <= capabilities.max_workgroup_size);
        for (int shader = 0; shader < schedule.shader_count; shader++)
            expect_compiles(schedule.shaders[shader].source);
        schedule_free(&schedule);
    }
}

static struct capabilities with_matrices(struct capabilities capabilities, int rows, int columns,
                                         int depth)
{
    if (compiler_has_matrices)
        capabilities.matrix = (struct matrix_shape){rows, columns, depth};
    return capabilities;
}

Test(other_devices, subgroups_of_16)
{
    compile_every_case(with_matrices(survey_device(VENDOR_INTEL, 16), 8, 16, 16));
}

Test(other_devices, subgroups_of_32)
{
    compile_every_case(with_matrices(survey_device(VENDOR_NVIDIA, 32), 16, 16, 16));
}

Test(other_devices, subgroups_of_64)
{
    compile_every_case(with_matrices(survey_device(VENDOR_AMD, 64), 16, 16, 16));
}

Test(other_devices, least_that_vulkan_allows)
{
    struct capabilities capabilities = survey_device(VENDOR_ARM, 4);
    profile_named("minimal")->narrow(&capabilities);
    compile_every_case(capabilities);
}

static struct planned_launch product_on(struct capabilities capabilities, vke_dtype dtype)
{
    struct schedule schedule;
    MUST(survey_plan(find_case(FAMILY_CONTRACT, dtype), &capabilities, &(struct plan_options){0},
                     &schedule));
    struct planned_launch launch = schedule.launches[0];
    schedule_free(&schedule);
    return launch;
}

Test(other_devices, large_tiles_go_only_where_registers_allow)
{
    cr_expect_eq(product_on(survey_device(VENDOR_NVIDIA, 32), VKE_F32).tile->thread_columns, 8);
    cr_expect_eq(product_on(survey_device(VENDOR_AMD, 64), VKE_F32).tile->thread_columns, 8);
    cr_expect_eq(product_on(survey_device(VENDOR_INTEL, 16), VKE_F32).tile->thread_rows, 4);
    cr_expect_eq(product_on(survey_device(VENDOR_QUALCOMM, 64), VKE_F32).tile->thread_rows, 4);
}

Test(other_devices, matrix_units_take_f16_at_any_shape_and_never_f32)
{
    static const struct matrix_shape shapes[] = {{16, 16, 16}, {16, 8, 16}, {16, 8, 8},
                                                 {8, 16, 16},  {8, 8, 8},   {64, 16, 16}};
    struct capabilities capabilities = survey_device(VENDOR_NVIDIA, 32);
    for (int index = 0; index < COUNT_OF(shapes); index++) {
        capabilities.matrix = shapes[index];
        cr_expect(product_on(capabilities, VKE_F16).kernel->uses_matrix_units, "shape %d", index);
        cr_expect_not(product_on(capabilities, VKE_F32).kernel->uses_matrix_units);
    }
    capabilities.matrix_is_slow = true;
    cr_expect_not(product_on(capabilities, VKE_F16).kernel->uses_matrix_units);
}
