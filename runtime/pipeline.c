#include "runtime/pipeline.h"

#include "runtime/compiler.h"
#include "runtime/disk_cache.h"
#include "runtime/parts.h"
#include "runtime/subgroups.h"

#include <stdlib.h>

struct pipeline {
    struct shared shared;
    struct device *device;
    VkPipeline handle;
    bool reads_texels;
};

static void destroy_pipeline(struct shared *object)
{
    struct pipeline *pipeline = (struct pipeline *)object;
    vkDestroyPipeline(device_handle(pipeline->device), pipeline->handle, NULL);
    free(pipeline);
}

static void count(struct device *device, uint64_t *statistic)
{
    device_lock(device);
    (*statistic)++;
    device_unlock(device, VKE_OK);
}

static vke_status obtain_spirv(struct device *device, const char *source, struct digest digest,
                               void **spirv, size_t *bytes)
{
    struct digest parts[] = {digest, digest_of(compiler_signature, strlen(compiler_signature))};
    struct digest key = digest_of(parts, sizeof parts);
    if ((*spirv = disk_cache_load(key, bytes)))
        return VKE_OK;
    TRY(compile_glsl(source, spirv, bytes));
    count(device, &device_counts(device)->shaders_compiled);
    disk_cache_store(key, *spirv, *bytes);
    return VKE_OK;
}

static vke_status create_handle(struct device *device, const void *spirv, size_t bytes,
                                VkPipeline *handle)
{
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = spirv};
    VkShaderModule module = VK_NULL_HANDLE;
    TRY(VULKAN_MAKE(device, &module, vkCreateShaderModule, device_handle(device), &code, NULL));
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main"},
        .layout = parts_of(device)->pipeline_layout,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT size;
    subgroups_prepare_stage(&parts_of(device)->physical, spirv, bytes, &size, &info.stage);
    vke_status status = VULKAN_MAKE(device, handle, vkCreateComputePipelines, device_handle(device),
                                    VK_NULL_HANDLE, 1, &info, NULL);
    vkDestroyShaderModule(device_handle(device), module, NULL);
    return status;
}

vke_status pipeline_obtain(struct device *device, const char *source, bool reads_texels,
                           struct pipeline **obtained)
{
    struct digest digest = digest_of(source, strlen(source));
    if ((*obtained = (struct pipeline *)cache_find(parts_of(device)->pipelines, digest)))
        return VKE_OK;

    struct pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return fail_host_memory();
    *pipeline = (struct pipeline){.device = device, .reads_texels = reads_texels};
    shared_initialise(&pipeline->shared, destroy_pipeline);
    void *spirv = NULL;
    size_t bytes = 0;
    vke_status status = obtain_spirv(device, source, digest, &spirv, &bytes);
    if (status == VKE_OK)
        status = create_handle(device, spirv, bytes, &pipeline->handle);
    free(spirv);
    if (status != VKE_OK) {
        free(pipeline);
        return status;
    }
    count(device, &device_counts(device)->pipelines_created);
    cache_insert(parts_of(device)->pipelines, digest, &pipeline->shared, 1);
    *obtained = pipeline;
    return VKE_OK;
}

void pipeline_release(struct pipeline *pipeline)
{
    shared_release((struct shared *)pipeline);
}

struct pipeline *pipeline_retain(struct pipeline *pipeline)
{
    shared_retain(&pipeline->shared);
    return pipeline;
}

bool pipeline_bind(const struct pipeline *pipeline, VkCommandBuffer commands)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    return pipeline->reads_texels;
}
