#include "tests/support/device.h"

static vke_device *device;
static struct device_options options;

static void fail_on_message(const char *message)
{
    cr_expect_fail("Vulkan validation: %s", message);
}

void test_device_narrow(void (*narrow)(struct capabilities *capabilities))
{
    cr_assert_null(device, "the device is open already");
    options.narrow = narrow;
}

vke_device *test_device(void)
{
    options.on_validation_message = fail_on_message;
    if (!device)
        MUST(device_open_with(NULL, &options, &device));
    return device;
}

const struct capabilities *test_capabilities(void)
{
    return device_capabilities(test_device()->runtime);
}

void test_force_kernel(const struct kernel *kernel, const struct tile *tile)
{
    test_device()->plan_options.forced_kernel = kernel;
    test_device()->plan_options.forced_tile = tile;
    cache_clear(&test_device()->programs);
}
