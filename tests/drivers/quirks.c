// What the probe makes of other drivers.
#include "runtime/numbers.h"
#include "tests/drivers/pretence.h"

static struct capabilities probe_as(struct pretence wanted)
{
    pretence = wanted;
    vke_device *device = open_pretender();
    struct capabilities capabilities = *device_capabilities(device->runtime);
    vke_device_release(device);
    return capabilities;
}

Test(quirks, host_memory_is_imported_on_cpu_devices_alone)
{
    if (probe_as((struct pretence){VK_PHYSICAL_DEVICE_TYPE_CPU}).import_alignment == 0)
        cr_skip_test("this driver cannot import host memory");
    for (VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
         type < VK_PHYSICAL_DEVICE_TYPE_CPU; type++)
        cr_expect_eq(probe_as((struct pretence){type}).import_alignment, 0);
}

Test(quirks, apple_gpus_under_mesa_are_known_by_their_driver)
{
    enum { HONEYKRISP = 26, KOSMICKRISP = 28 };
    static const int drivers[] = {HONEYKRISP, KOSMICKRISP};
    for (int index = 0; index < COUNT_OF(drivers); index++) {
        struct pretence apple = {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                 (VkDriverId)drivers[index]};
        cr_expect_eq(probe_as(apple).vendor, VENDOR_APPLE);
    }
}

Test(quirks, only_nvidias_driver_is_trusted_to_fuse_and_to_round_unasked)
{
    struct capabilities nvidia = probe_as(
        (struct pretence){VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_DRIVER_ID_NVIDIA_PROPRIETARY});
    struct capabilities other =
        probe_as((struct pretence){VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_DRIVER_ID_MESA_RADV});
    cr_expect(nvidia.fuses_multiply_add && !nvidia.float32_rounds_to_even);
    cr_expect_not(other.fuses_multiply_add);
}

Test(quirks, the_portability_subset_is_enabled_where_it_is_listed)
{
    probe_as((struct pretence){.added_extension = "VK_KHR_portability_subset"});
    cr_expect(enables_added_extension);
}

Test(quirks, lavapipe_loses_what_wide_vectors_break)
{
    static const struct {
        const char *version;
        uint32_t lanes;
        bool has_64_bits, has_own_kernels;
    } cases[] = {
        {"Mesa 26.2.0", 4, true, true},    {"Mesa 26.2.0", 8, true, true},
        {"Mesa 26.2.0", 16, false, false}, {"Mesa 26.2.0", 32, false, false},
        {"Mesa 22.3.6", 16, true, false},  {"Mesa 22.3.6", 32, true, false},
    };
    struct capabilities real = probe_as((struct pretence){0});
    if (!real.float64 || !real.int64 || !real.texel_buffers)
        cr_skip_test("this device has too little to lose");
    for (int index = 0; index < COUNT_OF(cases); index++) {
        struct capabilities found =
            probe_as((struct pretence){.driver = VK_DRIVER_ID_MESA_LLVMPIPE,
                                       .driver_info = cases[index].version,
                                       .subgroup_size = cases[index].lanes});
        cr_expect(found.float64 == cases[index].has_64_bits && found.int64 == found.float64,
                  "case %d", index);
        cr_expect(found.texel_buffers == cases[index].has_own_kernels &&
                      found.subgroup_size_fixed == found.texel_buffers &&
                      (found.fast_loads != LOADS_VECTOR) == found.texel_buffers,
                  "case %d", index);
        cr_expect(cases[index].lanes == 8 || found.matrix.rows == 0, "case %d", index);
    }
}
