// Compiles every GPU kernel and tile with the driver of an AMD or NVIDIA GPU, and prints what each
// needs. Fails if any spills registers or keeps an array in memory.
//
// For AMD's null device, VK_ICD_FILENAMES names Mesa's radeon driver, and RADV_FORCE_FAMILY a chip.
// With --every-kernel, a kernel that the device cannot compile is a failure instead of being
// skipped.
#include "runtime/compiler.h"
#include "runtime/features.h"
#include "runtime/parts.h"
#include "runtime/selection.h"
#include "runtime/subgroups.h"
#include "tests/gpu/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkeinsum.h>

enum { MAX_STATISTICS = 64 };
enum { EXIT_OTHER_DRIVER = 77 }; // which the bundle reports as skipped

struct column {
    const char *statistic; // how the driver's name for it starts; null after the last
    const char *heading;
    bool must_be_zero;
};

static const struct column radeon_columns[] = {
    {"VGPRs", "VGPRs"},
    {"SGPRs", "SGPRs"},
    {"Spilled VGPRs", "V spills", true},
    {"Spilled SGPRs", "S spills", true},
    {"Scratch size", "scratch", true},
    {"LDS size", "shared"},
    {"Subgroups per SIMD", "occupancy"},
    {"Instructions", "opcodes"},
    {"Code size", "code"},
    {0},
};

static const struct column nvidia_columns[] = {
    {"Register", "registers"},
    {"Local", "scratch", true},
    {"Shared", "shared"},
    {"Binary", "code"},
    {0},
};

struct compiler {
    struct candidate physical;
    const struct column *columns;
    VkDevice device;
    VkDescriptorSetLayout parameters;
    VkPipelineLayout layout;
    bool may_skip;
    int faults;
};

static vke_status create_device(struct compiler *compiler)
{
    struct features features;
    features_choose(&compiler->physical, &features);
    features.extensions[features.extension_count++] =
        VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        &features.chain, VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = compiler->physical.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &statistics,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = features.extension_count,
                               .ppEnabledExtensionNames = features.extensions};
    return VULKAN(NULL, vkCreateDevice, compiler->physical.handle, &info, NULL, &compiler->device);
}

static vke_status create_layout(struct compiler *compiler)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                                            VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1, .pBindings = &binding};
    TRY(VULKAN(NULL, vkCreateDescriptorSetLayout, compiler->device, &set, NULL,
               &compiler->parameters));
    VkPushConstantRange first_workgroup = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1, .pSetLayouts = &compiler->parameters,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &first_workgroup};
    return VULKAN(NULL, vkCreatePipelineLayout, compiler->device, &info, NULL, &compiler->layout);
}

static vke_status start(struct compiler *compiler)
{
    TRY(select_device(getenv("VKE_DEVICE"), NULL, &compiler->physical));
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    read_extension(compiler->physical.handle, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, &driver);
    if (driver.driverID == VK_DRIVER_ID_MESA_RADV)
        compiler->columns = radeon_columns;
    else if (driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY)
        compiler->columns = nvidia_columns;
    else
        return fail(VKE_ERROR_NO_DEVICE, "%s has neither Mesa's Radeon driver nor NVIDIA's",
                    compiler->physical.info.name);
    TRY(create_device(compiler));
    return create_layout(compiler);
}

static void stop(struct compiler *compiler)
{
    if (compiler->device) {
        vkDestroyPipelineLayout(compiler->device, compiler->layout, NULL);
        vkDestroyDescriptorSetLayout(compiler->device, compiler->parameters, NULL);
        instance_release(compiler->device);
    }
}

static vke_status create_pipeline(const struct compiler *compiler, const void *spirv, size_t bytes,
                                  VkPipeline *pipeline)
{
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes,
                                     .pCode = spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = compiler->layout};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT size;
    subgroups_prepare_stage(&compiler->physical, spirv, bytes, &size, &info.stage);
    TRY(VULKAN(NULL, vkCreateShaderModule, compiler->device, &code, NULL, &info.stage.module));
    vke_status status = VULKAN(NULL, vkCreateComputePipelines, compiler->device, VK_NULL_HANDLE, 1,
                               &info, NULL, pipeline);
    vkDestroyShaderModule(compiler->device, info.stage.module, NULL);
    return status;
}

static vke_status print_statistics(struct compiler *compiler, VkPipeline pipeline)
{
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(
            compiler->device, "vkGetPipelineExecutableStatisticsKHR");
    VkPipelineExecutableInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                        .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR found[MAX_STATISTICS] = {0};
    uint32_t count = MAX_STATISTICS;
    for (uint32_t index = 0; index < count; index++)
        found[index].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    TRY(VULKAN(NULL, get_statistics, compiler->device, &info, &count, found));

    bool is_faulty = false;
    for (const struct column *column = compiler->columns; column->statistic; column++) {
        uint32_t index = 0;
        while (index < count && strstr(found[index].name, column->statistic) != found[index].name)
            index++;
        if (index == count)
            return fail(VKE_ERROR_UNSUPPORTED, "the driver does not report \"%s\"",
                        column->statistic);
        uint32_t value = (uint32_t)found[index].value.u64; // every count fits these bits
        printf("%10" PRIu32, value);
        is_faulty |= column->must_be_zero && value != 0;
    }
    printf("%s\n", is_faulty ? "  FAILED" : "");
    compiler->faults += is_faulty;
    return VKE_OK;
}

static vke_status report_shader(struct compiler *compiler, const char *source)
{
    void *spirv = NULL;
    size_t bytes = 0;
    VkPipeline pipeline = VK_NULL_HANDLE;
    TRY(compile_glsl(source, &spirv, &bytes));
    vke_status status = create_pipeline(compiler, spirv, bytes, &pipeline);
    free(spirv);
    TRY(status);
    status = print_statistics(compiler, pipeline);
    vkDestroyPipeline(compiler->device, pipeline, NULL);
    return status;
}

static vke_status report_cases(struct compiler *compiler, const struct capabilities *capabilities,
                               const struct plan_options *forced)
{
    int reported = 0;
    for (const struct survey_case *call = survey_cases; call < survey_cases + survey_case_count;
         call++) {
        if (call->family != forced->kernels.forced.kernel->family)
            continue;
        struct schedule schedule;
        vke_status status = survey_plan(call, capabilities, forced, &schedule);
        const char *source = survey_find_shader(&schedule, forced->kernels.forced.tile);
        if (status == VKE_OK && source) {
            printf("  %-5s%-28s", vke_dtype_name(call->dtype), call->spec);
            status = report_shader(compiler, source);
            reported++;
        }
        schedule_free(&schedule);
        TRY(status);
    }
    return reported > 0 ? VKE_OK : fail(VKE_ERROR_INTERNAL, "no case reaches this tile");
}

static vke_status report_tile(struct compiler *compiler, const struct kernel *kernel,
                              const struct tile *tile)
{
    // AMD's null device reports no memory and no compute units, so only its features are taken.
    struct capabilities real = compiler->physical.capabilities, capabilities = real;
    if (real.vendor == VENDOR_AMD) {
        capabilities = survey_device(VENDOR_AMD, real.subgroup_size);
        capabilities.matrix = real.matrix;
    }
    struct text name = {0};
    tile_describe(kernel, tile, &name);
    TRY(text_status(&name));
    printf("%s\n", name.data);
    text_free(&name);
    if (!kernel_runs_on(kernel, &capabilities)) {
        printf("  skipped: this chip, driver or build has no cooperative matrices\n");
        return compiler->may_skip ? VKE_OK
                                  : fail(VKE_ERROR_UNSUPPORTED, "%s was skipped", kernel->name);
    }
    return report_cases(compiler, &capabilities,
                        &(struct plan_options){.kernels.forced.kernel = kernel,
                                               .kernels.forced.tile = tile,
                                               .kernels.may_narrow = true});
}

static vke_status report_all(struct compiler *compiler)
{
    TRY(start(compiler));
    printf("%s, %s, subgroups of %d\nOccupancy is subgroups per SIMD; scratch, shared and code are "
           "bytes.\n\n%35s",
           compiler->physical.info.name, compiler->physical.info.driver,
           compiler->physical.capabilities.subgroup_size, "");
    for (const struct column *column = compiler->columns; column->statistic; column++)
        printf("%10s", column->heading);
    printf("\n");
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        if (kernel->loads == LOADS_SCALAR || kernel->loads == LOADS_VECTOR)
            for (int tile = 0; tile < kernel->tile_count; tile++)
                TRY(report_tile(compiler, kernel, &kernel->tiles[tile]));
    if (compiler->faults > 0)
        return fail(VKE_ERROR_INTERNAL, "%d shaders spill or use scratch memory", compiler->faults);
    return VKE_OK;
}

int main(int count, char **arguments)
{
    struct compiler compiler = {.may_skip =
                                    count < 2 || strcmp(arguments[1], "--every-kernel") != 0};
    vke_status status = report_all(&compiler);
    if (status != VKE_OK)
        (void)fprintf(stderr, "shader_stats: %s\n", error_message());
    stop(&compiler);
    return status == VKE_OK                ? EXIT_SUCCESS
           : status == VKE_ERROR_NO_DEVICE ? EXIT_OTHER_DRIVER
                                           : EXIT_FAILURE;
}
