// What pipelines are made with, and what comes of it when the driver refuses.
#include "planner/workers.h"
#include "runtime/features.h"
#include "runtime/parts.h"
#include "runtime/pipeline.h"
#include "tests/drivers/pretence.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdio.h>
#include <time.h>

static atomic_bool asked_full_subgroups;
static atomic_size_t stack_bytes; // of the thread that asked

static struct refusal {
    const char *function;
    VkResult result;
    atomic_int times;
} refusal;

static bool refuses(const char *function)
{
    return refusal.times > 0 && strcmp(function, refusal.function) == 0 && refusal.times-- > 0;
}

// While some are awaited, a thread that asks for a pipeline waits for them, or gives up after long.
static atomic_int awaited_threads;
static atomic_bool has_given_up;

static void meet_other_threads(void)
{
    enum { PATIENCE_MILLISECONDS = 60000 };
    awaited_threads--;
    for (int waited = 0; awaited_threads > 0 && !has_given_up; waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        if (waited == PATIENCE_MILLISECONDS)
            has_given_up = true;
    }
}

WRAP(vkCreateShaderModule, VkResult, VkDevice device, const VkShaderModuleCreateInfo *info,
     const VkAllocationCallbacks *host, VkShaderModule *made)
{
    return refuses("vkCreateShaderModule") ? refusal.result
                                           : __real_vkCreateShaderModule(device, info, host, made);
}

WRAP(vkCreateComputePipelines, VkResult, VkDevice device, VkPipelineCache cache, uint32_t count,
     const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *host, VkPipeline *made)
{
    meet_other_threads();
    pthread_attr_t attributes;
    size_t own_bytes = 0;
    cr_assert(pthread_getattr_np(pthread_self(), &attributes) == 0 &&
              pthread_attr_getstacksize(&attributes, &own_bytes) == 0);
    pthread_attr_destroy(&attributes);
    stack_bytes = own_bytes;
    asked_full_subgroups =
        info->stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    return refuses("vkCreateComputePipelines")
               ? refusal.result
               : __real_vkCreateComputePipelines(device, cache, count, info, host, made);
}

static vke_status obtain(struct device *device, int threads, const char *value)
{
    char source[256];
    snprintf(source, sizeof source,
             "#version 460\n#extension GL_KHR_shader_subgroup_shuffle : require\n"
             "layout(local_size_x = %d) in;\nshared uint last;\nvoid main() { last = %s; }\n",
             threads, value);
    struct pipeline *pipeline = NULL;
    vke_status status = pipeline_obtain(device, source, VIEWS_NONE, &pipeline);
    cr_expect_eq(status == VKE_OK, pipeline != NULL);
    pipeline_release(pipeline);
    return status;
}

static bool asks_full_subgroups(struct device *device, int threads, const char *value)
{
    MUST(obtain(device, threads, value));
    return asked_full_subgroups;
}

// The validation layer objects if the feature is not enabled, or the workgroup does not allow it.
Test(full_subgroups, are_asked_for_where_a_shader_uses_subgroups_and_can_fill_them)
{
    struct device *device = test_device()->runtime;
    int lanes = test_capabilities()->subgroup_size;
    if (!test_capabilities()->full_subgroups || !test_capabilities()->subgroup_shuffle)
        cr_skip_test("this device does not promise them");
    cr_expect(asks_full_subgroups(device, lanes, "gl_SubgroupInvocationID"));
    cr_expect(asks_full_subgroups(device, 2 * lanes, "subgroupShuffle(last, 0)"));
    cr_expect_not(asks_full_subgroups(device, lanes + 1, "gl_SubgroupInvocationID"));
    cr_expect_not(asks_full_subgroups(device, lanes, "gl_LocalInvocationIndex"));
}

Test(full_subgroups, are_not_promised_without_the_extension)
{
    pretence = (struct pretence){.driver = VK_DRIVER_ID_ARM_PROPRIETARY,
                                 .hidden_extension = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};
    vke_device *device = open_pretender();
    cr_expect_not(device_capabilities(device->runtime)->full_subgroups);
    cr_expect_not(asks_full_subgroups(device->runtime, 128, "gl_SubgroupInvocationID"));
    vke_device_release(device);
}

Test(full_subgroups, on_an_adopted_device_follow_what_the_caller_enabled)
{
    const struct parts *host = parts_of(test_device()->runtime);
    if (!host->physical.can_ask_full_subgroups)
        cr_skip_test("this device does not promise them");
    struct adoption adoption = {
        host->physical.handle, host->handle, {host->queue.handle, host->physical.queue_family}};
    struct features features;
    features_choose(&host->physical, &features);
    VkDeviceCreateInfo created = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.chain};
    for (int choice = 0; choice < 4; choice++) {
        bool is_enabled = choice & 1, is_lavapipe = choice & 2;
        features.size_control.computeFullSubgroups = is_enabled;
        pretence.driver = is_lavapipe ? VK_DRIVER_ID_MESA_LLVMPIPE : VK_DRIVER_ID_ARM_PROPRIETARY;
        struct device *adopted = NULL;
        MUST(device_adopt(&adoption, &created, &adopted));
        cr_expect_eq(device_capabilities(adopted)->full_subgroups, is_enabled || is_lavapipe);
        cr_expect_eq(asks_full_subgroups(adopted, 128, "gl_SubgroupInvocationID"), is_enabled);
        device_close(adopted);
    }
}

Test(rejection, is_told_from_a_lack_of_memory_and_leaves_the_device_working)
{
    // The third call, after two that blame memory, is for the shader that does nothing.
    static const struct {
        VkResult result;
        int times;
        vke_status expected;
    } cases[] = {
        {VK_ERROR_UNKNOWN, 1, VKE_ERROR_UNSUPPORTED},
        {VK_ERROR_INITIALIZATION_FAILED, 1, VKE_ERROR_UNSUPPORTED},
        {VK_ERROR_INVALID_SHADER_NV, 1, VKE_ERROR_UNSUPPORTED},
        {VK_INCOMPLETE, 1, VKE_ERROR_UNSUPPORTED},
        {VK_ERROR_OUT_OF_DEVICE_MEMORY, 1, VKE_OK},
        {VK_ERROR_OUT_OF_DEVICE_MEMORY, 2, VKE_ERROR_UNSUPPORTED},
        {VK_ERROR_OUT_OF_HOST_MEMORY, 2, VKE_ERROR_UNSUPPORTED},
        {VK_ERROR_OUT_OF_HOST_MEMORY, 3, VKE_ERROR_MEMORY},
    };
    static const char *const calls[] = {"vkCreateShaderModule", "vkCreateComputePipelines"};
    struct device *device = test_device()->runtime;
    for (int index = 0; index < 2 * COUNT_OF(cases); index++) {
        cache_clear(parts_of(device)->pipelines);
        refusal =
            (struct refusal){calls[index % 2], cases[index / 2].result, cases[index / 2].times};
        vke_status status = obtain(device, 1, "1");
        cr_expect_eq(status, cases[index / 2].expected, "case %d: %s", index, vke_last_error());
        char said[64];
        snprintf(said, sizeof said, "%s, with VkResult %d", refusal.function, refusal.result);
        cr_expect(status != VKE_ERROR_UNSUPPORTED || strstr(vke_last_error(), said), "%s",
                  vke_last_error());
        MUST(obtain(device, 1, "1"));
    }
    refusal = (struct refusal){calls[1], VK_ERROR_DEVICE_LOST, 1};
    cr_expect_eq(obtain(device, 1, "2"), VKE_ERROR_DEVICE);
    refusal = (struct refusal){calls[1], VK_ERROR_UNKNOWN, 1};
    cr_expect_eq(obtain(device, 1, "2"), VKE_ERROR_DEVICE);
}

static void *obtain_one(void *device)
{
    cr_expect_eq(obtain(device, 1, "1"), VKE_OK);
    return NULL;
}

Test(stack, of_a_drivers_compiler_is_large_whatever_the_caller_has)
{
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert(pthread_attr_init(&attributes) == 0 &&
              pthread_attr_setstacksize(&attributes, 128 * KIB) == 0);
    cr_assert_eq(pthread_create(&thread, &attributes, obtain_one, test_device()->runtime), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    cr_expect_geq(stack_bytes, 4 * MIB);
}

enum { REJECTED_PLANS = 3 };

// Has the driver refuse one shader of each of the first plans.
static void count_rejections(void *context, vke_log_topic topic, const char *message)
{
    if (topic == VKE_LOG_PLANS && strstr(message, "planning again without") &&
        strstr(message, "vkCreateComputePipelines, with VkResult -13"))
        refusal.times = ++*(int *)context < REJECTED_PLANS;
}

Test(rejection, sends_a_call_on_to_other_tiles_and_is_logged, .fini = release_kept)
{
    vke_tensor *left = kept_whole(VKE_F32, SHAPE(70, 90)),
               *right = kept_whole(VKE_F32, SHAPE(90, 80));
    int logged = 0;
    MUST(vke_device_set_log(test_device(), VKE_LOG_PLANS, count_rejections, &logged));
    refusal = (struct refusal){"vkCreateComputePipelines", VK_ERROR_UNKNOWN, 1};
    expect_like_reference("ik,kj->ij", OPERANDS(left, right), 0);
    cr_expect_eq(logged, REJECTED_PLANS);
    expect_like_reference("ik,kj->ij", OPERANDS(left, right), 0);
    cr_expect_eq(logged, REJECTED_PLANS, "the same call is not tried anew");

    refusal = (struct refusal){"vkCreateComputePipelines", VK_ERROR_UNKNOWN, 1};
    vke_plan *plan = NULL;
    vke_tensor *operands[] = {left};
    MUST(vke_plan_create(test_device(),
                         &(vke_plan_params){sizeof(vke_plan_params), "ik->i", .operand_count = 1,
                                            .operands = operands},
                         &plan));
    element *expected = reference_einsum("ik->i", 1, operands);
    expect_elements("a plan", KEPT(vke_plan_run, plan, 1, operands, NULL), expected, 0);
    cr_expect_eq(logged, REJECTED_PLANS + 1);
    free(expected);
    vke_plan_release(plan);
    MUST(vke_device_set_log(test_device(), 0, NULL, NULL));
}

Test(rejection, of_two_shaders_that_are_made_side_by_side, .fini = release_kept)
{
    if (workers_available() < 2)
        cr_skip_test("one core makes one shader at a time");
    vke_tensor *matrix = kept_whole(VKE_F32, SHAPE(7, 9));
    awaited_threads = 2;
    refusal = (struct refusal){"vkCreateComputePipelines", VK_ERROR_UNKNOWN, 2};
    expect_like_reference("ij->ij; a - max[i](a) - min[j](a) * sum[ij](a)", OPERANDS(matrix), 0);
    cr_expect_not(has_given_up);
    cr_expect_leq(refusal.times, 0);
}

Test(rejection, of_every_kernel_fails_the_call_with_the_drivers_reason, .fini = release_kept)
{
    vke_tensor *matrix = kept_whole(VKE_F32, SHAPE(7, 9));
    refusal = (struct refusal){"vkCreateComputePipelines", VK_ERROR_UNKNOWN, 1000};
    cr_expect_eq(vke_einsum("ij->ij; -a", OPERANDS(matrix), next_kept()), VKE_ERROR_DEVICE);
    cr_expect(strstr(vke_last_error(), "VkResult -13"), "%s", vke_last_error());
    refusal.times = 0;
    expect_like_reference("ij->ij; -a", OPERANDS(matrix), 0);
}
