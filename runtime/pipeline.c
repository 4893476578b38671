#include "runtime/pipeline.h"

#include "runtime/compiler.h"
#include "runtime/disk_cache.h"
#include "runtime/large_stack.h"
#include "runtime/pool.h"
#include "runtime/process.h"
#include "runtime/subgroups.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

struct pipeline {
    struct shared shared;
    struct device *device;
    VkPipeline handle;
    enum views views;
    bool was_queued;
};

static void destroy_pipeline(struct shared *object)
{
    struct pipeline *pipeline = (struct pipeline *)object;
    if (!device_is_abandoned(pipeline->device))
        vkDestroyPipeline(device_handle(pipeline->device), pipeline->handle, NULL);
    free(pipeline);
}

static void count(struct device *device, uint64_t *statistic)
{
    if (device_lock(device) != VKE_OK)
        return;
    (*statistic)++;
    device_unlock(device, VKE_OK);
}

static vke_status obtain_spirv(struct device *device, const char *source, struct digest digest,
                               void **spirv, size_t *bytes)
{
    struct digest parts[] = {digest, digest_of(compiler_signature, strlen(compiler_signature))};
    struct digest key = digest_of(parts, sizeof parts);
    if ((*spirv = disk_cache_load(DISK_BOUNDED, key, bytes)))
        return VKE_OK;
    TRY(compile_glsl(source, spirv, bytes));
    count(device, &device_counts(device)->shaders_compiled);
    disk_cache_store(DISK_BOUNDED, key, *spirv, *bytes);
    return VKE_OK;
}

// What the driver answered, and in which function.
struct outcome {
    VkResult result;
    const char *function;
};

static struct outcome ask_driver(struct device *device, const void *spirv, size_t bytes,
                                 VkPipeline *handle)
{
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = parts_of(device)->pipeline_layout,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT size;
    subgroups_prepare_stage(&parts_of(device)->physical, spirv, bytes, &size, &info.stage);
    VkResult result = vkCreateShaderModule(device_handle(device), &code, NULL, &info.stage.module);
    if (result != VK_SUCCESS)
        return (struct outcome){result, "vkCreateShaderModule"};
    result =
        vkCreateComputePipelines(device_handle(device), VK_NULL_HANDLE, 1, &info, NULL, handle);
    vkDestroyShaderModule(device_handle(device), info.stage.module, NULL);
    return (struct outcome){result, "vkCreateComputePipelines"};
}

static bool blames_memory(struct outcome outcome)
{
    return outcome.result == VK_ERROR_OUT_OF_HOST_MEMORY ||
           outcome.result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

// Fails if the driver has no memory even for a shader that does nothing.
static vke_status check_driver_has_memory(struct device *device)
{
    void *spirv = NULL;
    size_t bytes = 0;
    VkPipeline handle = VK_NULL_HANDLE;
    TRY(compile_glsl("#version 460\nvoid main() {}\n", &spirv, &bytes));
    struct outcome outcome = ask_driver(device, spirv, bytes, &handle);
    free(spirv);
    if (outcome.result == VK_SUCCESS)
        vkDestroyPipeline(device_handle(device), handle, NULL);
    return vulkan_status(device, outcome.result, outcome.function);
}

// Vulkan has no result for a shader that a driver cannot compile. Qualcomm's answers VK_INCOMPLETE,
// which is not even an error, and Intel's in Mesa 22 that host memory has run out.
static vke_status create_handle(struct device *device, const void *spirv, size_t bytes,
                                VkPipeline *handle)
{
    struct outcome outcome = ask_driver(device, spirv, bytes, handle);
    if (blames_memory(outcome)) {
        TRY(device_lock(device));
        pool_shrink(device, 0);
        device_unlock(device, VKE_OK);
        outcome = ask_driver(device, spirv, bytes, handle);
    }
    if (outcome.result == VK_SUCCESS || outcome.result == VK_ERROR_DEVICE_LOST)
        return vulkan_status(device, outcome.result, outcome.function);
    TRY(device_check(device));
    if (blames_memory(outcome))
        TRY(check_driver_has_memory(device));
    return fail(VKE_ERROR_UNSUPPORTED, "the driver rejected a shader in %s, with VkResult %d",
                outcome.function, (int)outcome.result);
}

// What a pipeline counts for towards the bound. Only the driver knows its size, which grows faster
// than its SPIR-V, as larger kernels are unrolled more. On lavapipe a map of 19 KiB takes 0.75 MiB,
// and a contraction of 30 KiB three to five times that.
static size_t weight_of(size_t spirv_bytes)
{
    enum { UNIT_BYTES = 16 * 1024, HEAVIEST = 16 };
    double units = (double)spirv_bytes / UNIT_BYTES;
    return (size_t)larger(1, smaller((int64_t)(units * units), HEAVIEST));
}

// glibc gives each compiling thread one of several arenas, and each would grow to hold a full cache
// of pipelines. So a process that keeps making them gives back free pages now and then.
static void return_free_pages(struct device *device)
{
#ifdef __GLIBC__
    enum { PIPELINES_BETWEEN = 64 };
    if (device_statistics(device).pipelines_created % PIPELINES_BETWEEN == 0)
        malloc_trim(0);
#else
    (void)device;
#endif
}

struct request {
    struct device *device;
    const char *source;
    struct digest digest;
    enum views views;
    struct pipeline **created;
};

static vke_status create(const struct request *request)
{
    struct device *device = request->device;
    struct pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return fail_host_memory();
    *pipeline = (struct pipeline){.device = device, .views = request->views};
    shared_initialise(&pipeline->shared, destroy_pipeline);
    void *spirv = NULL;
    size_t bytes = 0;
    vke_status status = obtain_spirv(device, request->source, request->digest, &spirv, &bytes);
    if (status == VKE_OK)
        status = create_handle(device, spirv, bytes, &pipeline->handle);
    free(spirv);
    if (status != VKE_OK) {
        free(pipeline);
        return status;
    }
    count(device, &device_counts(device)->pipelines_created);
    cache_insert(parts_of(device)->pipelines, request->digest, &pipeline->shared, weight_of(bytes));
    return_free_pages(device);
    *request->created = pipeline;
    return VKE_OK;
}

static vke_status create_unless_exiting(void *request)
{
    TRY(process_begin_driver_call());
    vke_status status = create(request);
    process_end_driver_call();
    return status;
}

struct pipeline *pipeline_find(struct device *device, struct digest digest)
{
    return (struct pipeline *)cache_find(parts_of(device)->pipelines, digest);
}

vke_status pipeline_obtain(struct device *device, const char *source, enum views views,
                           struct pipeline **obtained)
{
    struct digest digest = digest_of(source, strlen(source));
    if ((*obtained = pipeline_find(device, digest)))
        return VKE_OK;
    TRY(device_check_process(device));
    return call_with_large_stack(create_unless_exiting,
                                 &(struct request){device, source, digest, views, obtained});
}

bool pipelines_trim(struct device *device)
{
    return cache_trim(parts_of(device)->pipelines);
}

void pipelines_destroy(struct device *device)
{
    for (struct shared *oldest; (oldest = cache_take_oldest(parts_of(device)->pipelines, 0));)
        destroy_pipeline(oldest);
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

void pipeline_mark_queued(struct pipeline *pipeline)
{
    pipeline->was_queued = true;
}

bool pipeline_was_queued(const struct pipeline *pipeline)
{
    return pipeline->was_queued;
}

enum views pipeline_bind(const struct pipeline *pipeline, VkCommandBuffer commands)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    return pipeline->views;
}
