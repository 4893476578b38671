// Each piece of work is run again and again, with a fault one call later each time.
#include "runtime/instance.h"
#include "runtime/parts.h"
#include "runtime/queue.h"
#include "tests/faults/injection.h"
#include "tests/support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIDE = 2, COUNT = SIDE * SIDE };

static const int64_t shape[] = {SIDE, SIDE};
static const float elements[COUNT] = {1, 2, 3, 4};

// Makes a tensor from one that holds `elements`.
struct work {
    vke_status (*run)(vke_tensor *input, vke_tensor **result);
    float expected[COUNT];
    bool remakes_pipelines; // slow, and the same calls for any work
};

static vke_status contract(vke_tensor *input, vke_tensor **result)
{
    return vke_einsum("ij,jk,kl->il", 3, (vke_tensor *[]){input, input, input}, result);
}

static vke_status use_formula(vke_tensor *input, vke_tensor **result)
{
    return vke_einsum("ij->ji; a - 0.5 * max[j](a)", 1, &input, result);
}

// The second result takes a detour, as it overwrites the operand.
static vke_status give_several(vke_tensor *input, vke_tensor **result)
{
    vke_tensor *pair[2];
    TRY(vke_einsum_many("ij->ij,ji; a, a", 1, &input, 2, pair));
    vke_status status = vke_einsum_many_into("ij->ij,ij; 2 * a, a + 1", 1, &pair[1], 2, pair);
    vke_tensor_release(pair[1]);
    if (status != VKE_OK)
        vke_tensor_release(pair[0]);
    *result = status == VKE_OK ? pair[0] : NULL;
    return status;
}

static vke_status use_operations(vke_tensor *input, vke_tensor **result)
{
    vke_tensor *rolled = NULL, *turned = NULL;
    vke_status status = vke_roll(input, 1, (int64_t[]){1}, (int[]){0}, &rolled);
    if (status == VKE_OK)
        status = vke_apply_scalar(rolled, VKE_MULTIPLY, vke_real(2), &turned);
    if (status == VKE_OK)
        status = vke_transpose(turned, result);
    vke_tensor_release(rolled);
    vke_tensor_release(turned);
    return status;
}

static vke_status use_plan(vke_tensor *input, vke_tensor **result)
{
    vke_tensor *operands[] = {input, input, input};
    vke_plan_params params = {.struct_size = sizeof params,
                              .spec = "ij,jk,kl->il",
                              .operand_count = 3,
                              .operands = operands,
                              .min_slices = 2};
    vke_plan *plan = NULL;
    TRY(vke_plan_create(vke_tensor_device(input), &params, &plan));
    double seconds[16];
    cr_assert_leq(vke_plan_get_info(plan)->step_count, COUNT_OF(seconds));
    vke_run_params timed = {.struct_size = sizeof timed, .step_seconds = seconds};
    vke_status status = vke_plan_run(plan, 3, operands, &timed, result);
    vke_plan_release(plan);
    return status;
}

static vke_status differentiate(vke_tensor *input, vke_tensor **result)
{
    vke_tensor *operands[] = {input, input}, *value = NULL, *gradients[2];
    vke_plan_params params = {.struct_size = sizeof params,
                              .spec = "ij,jk->",
                              .operand_count = 2,
                              .operands = operands,
                              .min_slices = 2,
                              .gives_gradients = true};
    vke_plan *plan = NULL;
    TRY(vke_plan_create(vke_tensor_device(input), &params, &plan));
    vke_status status = vke_plan_run_gradient(plan, 2, operands, NULL, NULL, &value, gradients);
    vke_plan_release(plan);
    vke_tensor_release(value);
    vke_tensor_release(gradients[1]);
    *result = gradients[0];
    return status;
}

static vke_status use_files(vke_tensor *input, vke_tensor **result)
{
    char folder[] = P_tmpdir "/vkeinsum-XXXXXX", path[sizeof folder + sizeof "/a.npy"];
    cr_assert_not_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.npy", folder);
    vke_device *device = vke_tensor_device(input);
    vke_tensor *copied = NULL, *shared = NULL;
    vke_status status = vke_npy_save(input, path, 0);
    if (status == VKE_OK) {
        status = vke_npy_load(device, path, 0, &copied);
        if (status == VKE_OK)
            status = vke_npy_load(device, path, VKE_NPY_SHARED, &shared);
        cr_assert(unlink(path) == 0);
    }
    cr_assert(rmdir(folder) == 0, "a failed save left a file behind");
    if (status == VKE_OK)
        status = vke_add(copied, shared, result);
    vke_tensor_release(copied);
    vke_tensor_release(shared);
    return status;
}

static vke_status list_and_copy(vke_tensor *input, vke_tensor **result)
{
    vke_device_list *list = NULL;
    TRY(vke_device_list_create(&list));
    vke_device_list_release(list);
    return vke_einsum("ij->ij", 1, &input, result);
}

static const struct work contraction = {contract, {37, 54, 81, 118}, true},
                         formula = {use_formula, {0, 1, 1, 2}},
                         several = {give_several, {2, 6, 4, 8}},
                         operations = {use_operations, {6, 2, 8, 4}},
                         plan = {use_plan, {37, 54, 81, 118}}, files = {use_files, {2, 4, 6, 8}},
                         listing = {list_and_copy, {1, 2, 3, 4}},
                         gradient = {differentiate, {3, 7, 3, 7}};

static vke_status read_and_check(const vke_tensor *tensor, const float *expected)
{
    float values[COUNT];
    TRY(vke_tensor_to_host(tensor, values, sizeof values));
    for (int index = 0; index < COUNT; index++)
        cr_assert_eq(values[index], expected[index], "element %d is %g", index, values[index]);
    return VKE_OK;
}

// May fail, but never gives a wrong result.
static vke_status perform(const struct work *work, vke_tensor *input)
{
    vke_tensor *result = NULL;
    vke_status status = work->run(input, &result);
    cr_assert_eq(status == VKE_OK, result != NULL);
    if (status == VKE_OK)
        status = read_and_check(result, work->expected);
    vke_tensor_release(result);
    return status;
}

// The input holds the only reference to its device.
static vke_status open_input(const struct device_options *options, vke_tensor **input)
{
    vke_device *device = NULL;
    TRY(device_open_with(NULL, options, &device));
    vke_status status = vke_tensor_from_host(device, VKE_F32, 2, shape, elements, input);
    vke_device_release(device);
    return status;
}

// The engine gets round some single faults, such as one in a cache, but must name any other.
static void check_outcome(vke_status status, enum fault fault, const char *struck)
{
    if (!struck || (status == VKE_OK && fault == FAULT_ONCE))
        MUST(status);
    else
        cr_assert(fault == FAULT_LOSS
                      ? status == VKE_ERROR_DEVICE && strstr(vke_last_error(), "lost")
                      : status == VKE_ERROR_MEMORY && strstr(vke_last_error(), "host memory"),
                  "a fault in %s gave status %d: %s", struck, status, vke_last_error());
}

static void check_nothing_is_held(void)
{
    instance_destroy_if_idle();
    cr_assert_eq(live_host_blocks(), 0);
    cr_assert_eq(live_vulkan_objects(), 0);
}

static void forget_caches(vke_device *device, const struct work *work)
{
    MUST(vke_device_trim(device));
    cache_clear(&device->programs);
    if (work->remakes_pipelines)
        cache_clear(parts_of(device->runtime)->pipelines);
}

static void exhaust_memory_during(const struct work *work)
{
    vke_tensor *input = NULL;
    MUST(open_input(NULL, &input));
    vke_device *device = vke_tensor_device(input);
    MUST(perform(work, input)); // so that every later run makes the same calls
    uint64_t used_bytes = device_statistics(device->runtime).used_bytes;
    for (enum fault fault = FAULT_ONCE; fault <= FAULT_LASTING; fault++) {
        long spared = 0;
        for (const char *struck = ""; struck; spared++) {
            forget_caches(device, work);
            fault_arm(fault, spared);
            vke_status status = perform(work, input);
            check_outcome(status, fault, struck = fault_disarm());
            MUST(read_and_check(input, elements));
            if (status != VKE_OK)
                MUST(perform(work, input));
            cr_assert_eq(device_statistics(device->runtime).used_bytes, used_bytes);
        }
        cr_assert_gt(spared, 10);
    }
    vke_tensor_release(input);
    check_nothing_is_held();
}

Test(out_of_memory, in_a_contraction)
{
    exhaust_memory_during(&contraction);
}

Test(out_of_memory, in_a_formula)
{
    exhaust_memory_during(&formula);
}

Test(out_of_memory, in_several_results)
{
    exhaust_memory_during(&several);
}

Test(out_of_memory, in_named_operations)
{
    exhaust_memory_during(&operations);
}

Test(out_of_memory, in_a_sliced_and_timed_plan)
{
    exhaust_memory_during(&plan);
}

Test(out_of_memory, in_sliced_gradients)
{
    exhaust_memory_during(&gradient);
}

Test(out_of_memory, in_saving_and_loading)
{
    exhaust_memory_during(&files);
}

static void hide_memory(struct capabilities *capabilities)
{
    capabilities->host_visible = false;
}

// From opening a device, whose memory is staged, up to closing it.
static void strike_whole_life(const struct work *work, enum fault fault)
{
    long spared = 0;
    for (const char *struck = ""; struck; spared++) {
        vke_tensor *input = NULL;
        fault_arm(fault, spared);
        vke_status status = open_input(&(struct device_options){.narrow = hide_memory}, &input);
        if (status == VKE_OK)
            status = perform(work, input);
        check_outcome(status, fault, struck = fault_disarm());
        if (struck && input && fault == FAULT_LOSS)
            check_outcome(read_and_check(input, elements), fault, struck);
        else if (input)
            MUST(read_and_check(input, elements));
        vke_tensor_release(input);
        check_nothing_is_held();
    }
    cr_assert_gt(spared, 2);
}

Test(out_of_memory, in_listing_opening_and_first_use)
{
    strike_whole_life(&listing, FAULT_LASTING);
}

// The validation layer reports whatever is destroyed while the device may still use it.
Test(out_of_memory, in_closing_with_work_in_flight)
{
    vke_tensor *input = NULL;
    const struct device_options *validated = &parts_of(test_device()->runtime)->options;
    long blocks = live_host_blocks(), objects = live_vulkan_objects();
    MUST(open_input(validated, &input));
    // Submits, and then fails to wait.
    MUST(vke_einsum_into("ij->ij; a + 1", 1, &input, input));
    struct device *runtime = vke_tensor_device(input)->runtime;
    for (long spared = 0; device_statistics(runtime).submits == 0; spared++) {
        fault_arm(FAULT_ONCE, spared);
        cr_assert_eq(queue_wait(runtime), VKE_ERROR_MEMORY);
    }
    fault_arm(FAULT_ONCE, 0);
    vke_tensor_release(input);
    cr_expect_str_eq(fault_disarm(), "vkWaitSemaphores");
    cr_expect_eq(live_host_blocks(), blocks);
    cr_expect_eq(live_vulkan_objects(), objects);
}

Test(device_loss, is_reported_from_then_on_and_all_can_be_released)
{
    strike_whole_life(&plan, FAULT_LOSS);
    strike_whole_life(&files, FAULT_LOSS);
}
