#include "runtime/capabilities.h"

void capabilities_pose_as_gpu(struct capabilities *capabilities)
{
    capabilities->kind = VKE_DEVICE_DISCRETE;
    capabilities->vendor = VENDOR_NVIDIA; // whose default tiles are the largest
    capabilities->fast_loads = LOADS_VECTOR;
    capabilities->texel_buffers = capabilities->int16 = false;
    capabilities->subgroup_size_fixed = false;
    capabilities->divides_exactly = false;
    capabilities->host_visible = false;
    capabilities->import_alignment = 0;
    capabilities->min_view_bytes = capabilities->max_view_bytes = 0;
    capabilities->matrix_is_slow = false;
    capabilities->compute_units = 16; // enough that work is split to fill them
    capabilities->vector_registers = 0;
}

void capabilities_apply_nvidia_quirks(struct capabilities *capabilities)
{
    capabilities->fuses_multiply_add = true;
    // It rounds so unasked. Asking makes each reciprocal and root a routine with a branch.
    capabilities->float32_rounds_to_even = false;
}
