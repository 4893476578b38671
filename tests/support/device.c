#include "tests/support/device.h"

#include "tests/support/profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static vke_device *device;
static const struct profile *profile;
static unsigned lacking; // the dtypes that the device, under its profile, is without
static void (*narrow_further)(struct capabilities *capabilities);

static void fail_on_message(const char *message)
{
    cr_expect_fail("Vulkan validation: %s", message);
}

bool test_passes_or_skips(vke_status status)
{
    for (int dtype = 0; status == VKE_ERROR_UNSUPPORTED && dtype < DTYPE_COUNT; dtype++) {
        char refusal[64];
        (void)snprintf(refusal, sizeof refusal, "cannot compute with %s:", vke_dtype_name(dtype));
        if (lacking >> dtype & 1 && strstr(vke_last_error(), refusal))
            cr_skip_test("%s", vke_last_error());
    }
    return status == VKE_OK;
}

void test_device_narrow(void (*narrow)(struct capabilities *capabilities))
{
    cr_assert_null(device, "the device is open already");
    narrow_further = narrow;
}

void leave_one_unit(struct capabilities *capabilities)
{
    capabilities->compute_units = 1;
}

static unsigned dtypes_lacking(const struct capabilities *capabilities)
{
    unsigned dtypes = 0;
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
        dtypes |= (unsigned)!capabilities_have_dtype(capabilities, dtype) << dtype;
    return dtypes;
}

// What a GPU lacks is its own affair, but lavapipe has every dtype unless it is told to be wider.
static void narrow_all(struct capabilities *capabilities)
{
    unsigned wide_lacks =
        capabilities->subgroup_size > 8 ? 1U << VKE_F64 | 1U << VKE_I64 | 1U << VKE_C128 : 0;
    bool is_lavapipe = capabilities->kind == VKE_DEVICE_CPU && capabilities->divides_exactly;
    lacking = dtypes_lacking(capabilities) & (is_lavapipe ? wide_lacks : ~0U);
    if (profile) {
        profile->narrow(capabilities);
        lacking |= profile->lacks;
    }
    cr_expect_eq(dtypes_lacking(capabilities), lacking, "the device lacks the dtypes %#x, not %#x",
                 dtypes_lacking(capabilities), lacking);
    if (narrow_further)
        narrow_further(capabilities);
}

// How glibc registers the destructor of a thread's variable.
int at_thread_exit(void (*destructor)(void *), void *object,
                   void *module) __asm__("__cxa_thread_atexit_impl");

// The library finishes queued work at exit, but by then the validation layer may have destroyed
// globals that it made later, and would crash or hang. A thread's destructors run before all that.
static void finish_work(void *opened)
{
    (void)vke_device_wait(opened);
}

vke_device *test_device(void)
{
    if (device)
        return device;
    const char *name = getenv("VKE_TEST_PROFILE"), *validation = getenv("VKE_TEST_VALIDATION");
    if (name && *name) {
        profile = profile_named(name);
        cr_assert_not_null(profile, "VKE_TEST_PROFILE: there is no profile '%s'", name);
    }
    struct device_options options = {.narrow = narrow_all};
    if (!validation || strcmp(validation, "0") != 0)
        options.on_validation_message = fail_on_message;
    MUST(device_open_with(NULL, &options, &device));
    at_thread_exit(finish_work, device, &device);
    const char *lanes = getenv("VKE_TEST_SUBGROUP_SIZE");
    if (lanes)
        cr_assert_eq(device_capabilities(device->runtime)->subgroup_size, strtol(lanes, NULL, 10));
    return device;
}

const struct capabilities *test_capabilities(void)
{
    return device_capabilities(test_device()->runtime);
}

void test_force_kernel(const struct kernel *kernel, const struct tile *tile)
{
    test_device()->kernel_options.forced.kernel = kernel;
    test_device()->kernel_options.forced.tile = tile;
    cache_clear(&test_device()->programs);
}

bool test_has_dtype(vke_dtype dtype)
{
    return capabilities_have_dtype(test_capabilities(), dtype);
}

void test_require_dtype(vke_dtype dtype)
{
    if (!test_has_dtype(dtype))
        cr_skip_test("this device lacks %s", vke_dtype_name(dtype));
}

void test_require_memory(int64_t bytes)
{
    if (bytes > test_capabilities()->max_allocation_bytes)
        cr_skip_test("this device cannot allocate %lld bytes", (long long)bytes);
}
