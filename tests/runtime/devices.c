// Listing, selecting and closing devices.
#include "einsum/tuning/file.h"
#include "runtime/parts.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect_opens(const char *selector, const vke_device_info *expected)
{
    vke_device *device = NULL;
    MUST(vke_device_open(selector, &device));
    cr_expect_str_eq(vke_device_get_info(device)->selector, expected->selector);
    cr_expect_str_eq(vke_device_get_info(device)->name, expected->name);
    vke_device_release(device);
}

static void expect_no_device(const char *selector, const char *part)
{
    vke_device *device = NULL;
    cr_expect_eq(vke_device_open(selector, &device), VKE_ERROR_NO_DEVICE);
    cr_expect_null(device);
    cr_expect_not_null(strstr(vke_last_error(), part), "%s", vke_last_error());
}

Test(devices, are_listed_best_first_and_opened_by_selector)
{
    vke_device_list *list = NULL;
    MUST(vke_device_list_create(&list));
    int count = vke_device_list_count(list);
    cr_assert_gt(count, 0);
    cr_expect_null(vke_device_list_get(list, -1));
    cr_expect_null(vke_device_list_get(list, count));
    const vke_device_info *best = vke_device_list_get(list, 0), *previous = best;
    for (int index = 0; index < count; index++) {
        const vke_device_info *info = vke_device_list_get(list, index);
        cr_expect_geq(info->kind, previous->kind);
        cr_expect_eq(info->selector[0], "divc"[info->kind]);
        cr_expect(info->dtypes >> VKE_F32 & 1);
        expect_opens(info->selector, info);
        previous = info;
    }
    unsetenv("VKE_DEVICE");
    expect_opens(NULL, best);
    expect_no_device("d99", best->name);

    setenv("VKE_DEVICE", "nonsense", 1);
    expect_no_device(NULL, "$VKE_DEVICE is set, but there is no device 'nonsense'");
    expect_opens(best->selector, best);
    vke_device_list_release(list);
}

static vke_device *open_on_cpu(const char *selector)
{
    vke_device *device = NULL;
    if (vke_device_open("c0", &device) == VKE_ERROR_NO_DEVICE)
        cr_skip_test("this machine has no CPU driver");
    vke_device_release(device);
    MUST(vke_device_open(selector, &device));
    return device;
}

Test(devices, a_cpu_driver_poses_as_a_gpu_when_the_selector_asks)
{
    vke_device *device = open_on_cpu("c0:gpu");
    const vke_device_info *info = vke_device_get_info(device);
    const struct capabilities *capabilities = device_capabilities(device->runtime);
    cr_expect_str_eq(info->selector, "c0:gpu");
    cr_expect(info->kind == VKE_DEVICE_DISCRETE && capabilities->kind == info->kind);
    cr_expect_eq(capabilities->fast_loads, LOADS_VECTOR);
    cr_expect_not(capabilities->divides_exactly || capabilities->host_visible);
    cr_expect_eq(buffer_import_alignment(device->runtime), 0);
    setenv("VKE_DEVICE", "c0:gpu", 1);
    expect_opens(NULL, info);
    vke_device_release(device);

    MUST(vke_device_open(":gpu", &device));
    cr_expect_neq(vke_device_get_info(device)->kind, VKE_DEVICE_CPU);
    vke_device_release(device);
    static const char *const bad[] = {"c0:", "c0:GPU", "c0:gp", "c0:gpu:gpu", ":"};
    for (int index = 0; index < COUNT_OF(bad); index++)
        expect_no_device(bad[index], "the only suffix is ':gpu'");
    expect_no_device("c:gpu", "there is no device 'c:gpu'; this machine has");
    expect_no_device("", "there is no device ''");
}

Test(devices, one_that_poses_as_a_gpu_has_its_own_tuning, .init = enter_temporary_folder,
     .fini = remove_temporary_folder)
{
    setenv("VKE_CACHE_DIR", "cache", 1);
    static const char *const selectors[] = {"c0", "c0:gpu"};
    for (int index = 0; index < COUNT_OF(selectors); index++) {
        vke_device *device = open_on_cpu(selectors[index]);
        tuning_save(device->runtime, &device->tuning);
        cr_expect_eq(count_files("cache"), index + 1);
        vke_device_release(device);
    }
}

Test(devices, without_a_driver_the_message_says_what_to_install)
{
    setenv("VK_ICD_FILENAMES", TESTS_FOLDER "/no-such-driver.json", 1);
    setenv("VK_DRIVER_FILES", TESTS_FOLDER "/no-such-driver.json", 1);
    expect_no_device(NULL, "mesa-vulkan-drivers");
    vke_device_list *list = NULL;
    cr_expect_eq(vke_device_list_create(&list), VKE_ERROR_NO_DEVICE);
    cr_expect_null(list);
}

// The validation layer reports any object that outlives the device, or dies while it is in use.
Test(devices, handles_are_released_in_any_order_with_work_in_flight)
{
    enum { DEVICE, OPERAND, VIEW, PLAN, RESULT, HANDLES };
    for (int last = 0; last < HANDLES; last++) {
        vke_device *device = NULL;
        vke_tensor *tensors[HANDLES] = {0};
        vke_plan *plan = NULL;
        MUST(device_open_with(NULL, &parts_of(test_device()->runtime)->options, &device));
        MUST(vke_tensor_create(device, VKE_F32, 2, (int64_t[]){3, 3}, &tensors[OPERAND]));
        MUST(vke_select(tensors[OPERAND], 0, 1, &tensors[VIEW]));
        vke_plan_params params = {.struct_size = sizeof params,
                                  .spec = "i->i; a + 1",
                                  .operand_count = 1,
                                  .operands = &tensors[VIEW]};
        MUST(vke_plan_create(device, &params, &plan));
        MUST(vke_plan_run(plan, 1, &tensors[VIEW], NULL, &tensors[RESULT]));
        while (device_statistics(device->runtime).submits == 0)
            MUST(vke_plan_run_into(plan, 1, &tensors[VIEW], NULL, tensors[RESULT]));

        for (int step = 1; step <= HANDLES; step++) {
            int handle = (last + step) % HANDLES;
            if (handle == RESULT && handle == last) {
                float values[3];
                MUST(vke_tensor_to_host(tensors[RESULT], values, sizeof values));
                cr_expect(values[0] == 1 && values[1] == 1 && values[2] == 1);
            }
            vke_device_release(handle == DEVICE ? device : NULL);
            vke_plan_release(handle == PLAN ? plan : NULL);
            vke_tensor_release(tensors[handle]);
        }
    }
}
