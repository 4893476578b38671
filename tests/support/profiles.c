#include "tests/support/profiles.h"

#include "runtime/numbers.h"

#include <string.h>

struct capabilities made_up_gpu(void)
{
    return (struct capabilities){
        .kind = VKE_DEVICE_DISCRETE,
        .fast_loads = LOADS_VECTOR,
        .float64 = true,
        .int64 = true,
        .storage16 = true,
        .subgroup_shuffle = true,
        .full_subgroups = true,
        .float16_rounds_to_even = true,
        .float32_rounds_to_even = true,
        .float64_rounds_to_even = true,
        .float16_subnormals = true,
        .unpacks_f16_exactly = true,
        .converts_to_f16 = true,
        .float32_specials = true,
        .float64_specials = true,
        .subgroup_size = 32,
        .compute_units = 32,
        .max_workgroup_size = 1024,
        .max_shared_bytes = 48 * KIB,
        .max_workgroups = 65535,
        .max_loop_trips = INT32_MAX,
        .max_span_bytes = 2 * GIB - MIB,
        .max_allocation_bytes = 4 * GIB,
        .heap_bytes = 8 * GIB,
        .max_submit_cost = 1e8,
    };
}

struct capabilities made_up_cpu(enum loads loads)
{
    struct capabilities capabilities = made_up_gpu();
    capabilities.kind = VKE_DEVICE_CPU;
    capabilities.fast_loads = loads;
    capabilities.int16 = loads == LOADS_UNIFORM;
    capabilities.texel_buffers = capabilities.host_visible = true;
    capabilities.subgroup_size = 8;
    capabilities.subgroup_size_fixed = capabilities.divides_exactly = true;
    capabilities.compute_units = 2;
    capabilities.vector_registers = 16;
    capabilities.max_shared_bytes = 32 * KIB;
    return capabilities;
}

// A GPU with the least that Vulkan guarantees, no optional feature, and a small heap.
static void narrow_to_minimal(struct capabilities *capabilities)
{
    capabilities_pose_as_gpu(capabilities);
    capabilities->kind = VKE_DEVICE_INTEGRATED;
    capabilities->vendor = VENDOR_ARM;
    capabilities->compute_units = 4;
    capabilities->float64 = capabilities->int64 = capabilities->storage16 = false;
    capabilities->subgroup_shuffle = capabilities->full_subgroups = false;
    capabilities->matrix = (struct matrix_shape){0};
    capabilities->max_workgroup_size = 128;
    capabilities->max_shared_bytes = 16 * KIB;
    capabilities->max_workgroups = 65535;
    capabilities->heap_bytes = smaller(capabilities->heap_bytes, 256 * MIB);
    capabilities->max_allocation_bytes = smaller(capabilities->max_allocation_bytes, 128 * MIB);
}

// lavapipe on most processors, as it is with large results.
static void straighten_all(struct capabilities *capabilities)
{
    capabilities->min_view_bytes = 0;
    capabilities->scatters_slowly = false;
}

const struct profile *profile_named(const char *name)
{
    static const struct profile profiles[] = {
        {"gpu", capabilities_pose_as_gpu},
        {"straight", straighten_all},
        {"minimal", narrow_to_minimal,
         1U << VKE_F16 | 1U << VKE_BF16 | 1U << VKE_F64 | 1U << VKE_I64 | 1U << VKE_C128},
    };
    for (int index = 0; index < COUNT_OF(profiles); index++)
        if (strcmp(name, profiles[index].name) == 0)
            return &profiles[index];
    return NULL;
}
