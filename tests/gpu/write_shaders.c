// Writes the GLSL of every kernel and tile into a folder, each file beside its SPIR-V.
#include "runtime/compiler.h"
#include "tests/gpu/survey.h"
#include "tests/support/profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static vke_status write_file(const char *stem, const char *ending, const void *data, size_t bytes)
{
    struct text name = {0};
    text_format(&name, "%s.%s", stem, ending);
    FILE *file = name.failed ? NULL : fopen(name.data, "wb");
    text_free(&name);
    bool is_written = file && fwrite(data, 1, bytes, file) == bytes;
    if (!file || fclose(file) != 0 || !is_written)
        return fail(VKE_ERROR_FILE, "cannot write %s.%s", stem, ending);
    return VKE_OK;
}

static vke_status write_shader(const char *folder, const struct kernel *kernel,
                               const struct planned_shader *shader)
{
    char stem[4096];
    (void)snprintf(stem, sizeof stem, "%s/%s.%016llx", folder, kernel->name,
                   (unsigned long long)shader->digest.low);
    void *spirv = NULL;
    size_t bytes = 0;
    TRY(write_file(stem, "comp", shader->source, strlen(shader->source)));
    TRY(compile_glsl(shader->source, &spirv, &bytes));
    vke_status status = write_file(stem, "spv", spirv, bytes);
    free(spirv);
    return status;
}

// A tile gets the first case that it takes, and a kernel's last tile all of them.
static vke_status write_tile(const char *folder, const struct kernel *kernel,
                             const struct tile *tile)
{
    bool is_for_lavapipe = kernel->loads == LOADS_TEXEL || kernel->loads == LOADS_UNIFORM;
    struct capabilities capabilities =
        is_for_lavapipe ? made_up_cpu(kernel->loads) : survey_device(VENDOR_NVIDIA, 32);
    if (kernel->uses_matrix_units)
        capabilities.matrix = (struct matrix_shape){16, 16, 16};
    capabilities.matrix_takes_bf16 = compiler_has_bf16;
    bool takes_all = tile == &kernel->tiles[kernel->tile_count - 1], is_reached = false;
    for (int index = 0; index < survey_case_count && (takes_all || !is_reached); index++) {
        struct schedule schedule;
        struct plan_options options = {.kernels.forced.kernel = kernel,
                                       .kernels.forced.tile = tile,
                                       .kernels.may_narrow = true};
        vke_status status = survey_plan(&survey_cases[index], &capabilities, &options, &schedule);
        bool is_used = status == VKE_OK && survey_find_shader(&schedule, tile);
        for (int shader = 0; is_used && status == VKE_OK && shader < schedule.shader_count;
             shader++)
            status = write_shader(folder, kernel, &schedule.shaders[shader]);
        is_reached |= is_used;
        schedule_free(&schedule);
        TRY(status);
    }
    return is_reached ? VKE_OK
                      : fail(VKE_ERROR_INTERNAL, "no case reaches a tile of %s", kernel->name);
}

int main(int count, char **arguments)
{
    vke_status status = count == 2 ? VKE_OK : fail(VKE_ERROR_ARGUMENT, "name one folder");
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        for (int tile = 0; status == VKE_OK && tile < kernel->tile_count; tile++)
            if (compiler_has_matrices || !kernel->uses_matrix_units)
                status = write_tile(arguments[1], kernel, &kernel->tiles[tile]);
    if (status != VKE_OK)
        (void)fprintf(stderr, "%s\n", error_message());
    return status != VKE_OK;
}
