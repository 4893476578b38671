#include "runtime/compiler.h"

#include "runtime/process.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>
#include <pthread.h>
#include <stdlib.h>

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

const char compiler_signature[] = "glslang " QUOTE_VALUE(GLSLANG_VERSION_MAJOR) "." QUOTE_VALUE(
    GLSLANG_VERSION_MINOR) "." QUOTE_VALUE(GLSLANG_VERSION_PATCH) " vulkan1.2 spirv1.5";

// Version 13 has the extension, but with enumerants that were changed later.
const bool compiler_has_matrices = GLSLANG_VERSION_MAJOR >= 14;
const bool compiler_has_bf16 = GLSLANG_VERSION_MAJOR * 100 + GLSLANG_VERSION_MINOR >= 1503;

static bool is_started;

// Once for the library's life: building glslang's symbol tables takes a tenth of a second.
static void start_glslang(void)
{
    glslang_initialize_process();
    is_started = true;
}

// Without a priority, so that it runs before the destructors of a glslang that is linked in.
__attribute__((destructor)) static void stop_glslang(void)
{
    if (is_started && !process_is_exiting())
        glslang_finalize_process();
}

static vke_status translate(const glslang_input_t *input, glslang_shader_t *shader,
                            glslang_program_t *program, void **spirv, size_t *bytes)
{
    if (!glslang_shader_preprocess(shader, input) || !glslang_shader_parse(shader, input))
        return fail(VKE_ERROR_INTERNAL, "a generated shader does not compile: %s",
                    glslang_shader_get_info_log(shader));
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT))
        return fail(VKE_ERROR_INTERNAL, "a generated shader does not link: %s",
                    glslang_program_get_info_log(program));
    glslang_program_SPIRV_generate(program, GLSLANG_STAGE_COMPUTE);
    *bytes = glslang_program_SPIRV_get_size(program) * sizeof(uint32_t);
    if (!(*spirv = malloc(*bytes)))
        return fail_host_memory();
    glslang_program_SPIRV_get(program, *spirv);
    return VKE_OK;
}

vke_status compile_glsl(const char *source, void **spirv, size_t *bytes)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_glslang);

    const glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_COMPUTE,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_2,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_5,
        .code = source,
        .default_version = 460,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_DEFAULT_BIT,
        .resource = glslang_default_resource(),
    };
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    vke_status status =
        shader && program ? translate(&input, shader, program, spirv, bytes) : fail_host_memory();
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return status;
}
