// Everything that planning and shader generation may know about a device, quirks included.
// probe.c fills it in; tests narrow it or make it up.
#pragma once

#include "runtime/types.h"

// In bytes, on every device: where a buffer starts, and where a dispatch's range of one does.
enum { BUFFER_ALIGNMENT = 256, BINDING_ALIGNMENT = 16 };
// Kernels load whole runs and discard what lies beyond a row, so this many bytes after the end of
// every buffer can be read.
enum { BUFFER_SLACK = 4096 };

// How a kernel reads a run of neighbouring elements.
enum loads {
    LOADS_SCALAR,  // one at a time: works anywhere
    LOADS_VECTOR,  // 16 bytes per invocation: what GPUs want
    LOADS_TEXEL,   // 16 bytes through a texel buffer: the fast way on older lavapipe
    LOADS_UNIFORM, // from an address that all lanes share: the fast way on newer lavapipe
};

// What a shader needs of descriptors, beside its parameters. All else it reaches by address.
enum views {
    VIEWS_NONE,
    VIEWS_OF_TEXELS, // to read any tensor
    VIEW_OF_RESULT,  // to write tensor 0 as a storage buffer
};

// PCI vendor IDs.
enum {
    VENDOR_AMD = 0x1002,
    VENDOR_APPLE = 0x106b,
    VENDOR_NVIDIA = 0x10de,
    VENDOR_ARM = 0x13b5,
    VENDOR_QUALCOMM = 0x5143,
    VENDOR_INTEL = 0x8086,
};

// Of a product that a subgroup's matrix unit does at once.
struct matrix_shape {
    int rows, columns, depth;
};

struct capabilities {
    vke_device_kind kind;
    uint32_t vendor; // PCI vendor ID
    enum loads fast_loads;

    bool float64, int64, storage16;
    bool int16; // of use only with uniform loads, and else false
    bool subgroup_shuffle;
    // A shader that uses subgroups, and whose workgroup is a multiple of `subgroup_size`, runs in
    // full subgroups of one size.
    bool full_subgroups;
    bool full_subgroups_unasked; // even if the feature for that is not enabled
    bool texel_buffers;          // a texel buffer can span any allocation
    // The device can be told to keep NaN, infinities and signed zeros in arithmetic.
    bool float32_specials, float64_specials;
    // The device can be told to round arithmetic and conversions to the nearest, and ties to even.
    bool float16_rounds_to_even, float32_rounds_to_even, float64_rounds_to_even;
    // The device can be told to keep subnormal f16 values, and f64 ones too where it must be told
    // the same of both.
    bool float16_subnormals, subnormals_go_together;
    bool unpacks_f16_exactly; // when told that, or always
    // It has f16 values in registers, and converts to them as IEEE 754 does once it has been told
    // to round to even and to keep subnormal and special values.
    bool converts_to_f16;
    // Its `/` and sqrt() are known to be those of IEEE 754. Vulkan promises far less.
    bool divides_exactly;
    bool fuses_multiply_add; // its fma() is known to round only once
    bool truncates_slowly;   // it converts real numbers to integers a lane at a time
    // The driver compiles a pipeline when it is first run, on a thread of its own, and crashes if
    // the process exits meanwhile.
    bool compiles_when_run;
    bool has_workers;   // threads of this process, as driver_threads.h describes
    bool host_visible;  // the host reads and writes tensor memory directly, at full speed
    bool reads_exactly; // no load may pass a tensor's end, as it may be in the caller's buffer
    bool never_waits;   // unasked, as queued work may be behind a semaphore of the caller's
    int64_t import_alignment; // of host memory that tensors may lie in; 0 if they may not

    // Cooperative matrices of f16 with sums in f32; zeros where there are none. A shader that uses
    // them runs in full subgroups of `subgroup_size`.
    struct matrix_shape matrix;
    bool matrix_is_slow;    // emulated, or known to lose: used only where tuning finds that it wins
    bool matrix_takes_bf16; // too, in the same shape
    // Not the device's to say: the caller lets f32 values be rounded to suit the matrix units.
    bool may_narrow;

    int subgroup_size;
    bool subgroup_size_fixed; // every shader runs at `subgroup_size`
    int compute_units;        // how many workgroups make progress at once, roughly
    int vector_registers;     // of a CPU's core; 0 on a GPU
    // Of a CPU's core, where the cache that the cores share is too slow to feed a product; else 0.
    int64_t own_cache_bytes;
    int followed_pages; // through which its prefetchers follow loads at once; 0 if only a few
    int64_t max_workgroup_size;
    int64_t max_shared_bytes;
    int64_t max_workgroups; // in one dispatch
    int64_t max_loop_trips; // per invocation, over all its loops
    int64_t max_span_bytes; // of one tensor in one dispatch, as shaders index with 32 bits
    // Of a result that is written through a view: the least for which that is faster, and the most
    // that one spans, up to 1 GiB. Zeros where no kernel can write so.
    int64_t min_view_bytes, max_view_bytes;
    bool scatters_slowly; // so that a view is faster even with its bounds checked
    int64_t max_allocation_bytes;
    int64_t heap_bytes;
    // Estimated nanoseconds of work per submit: far below any watchdog, and short enough to cancel.
    double max_submit_cost;
};

// Has a device treated as a desktop GPU is, which the selector's ":gpu" asks of a CPU driver. Only
// takes away, or changes what is a matter of speed, so that any device can run the result.
void capabilities_pose_as_gpu(struct capabilities *capabilities);
// What holds for NVIDIA's own driver, though Vulkan has no way to ask it.
void capabilities_apply_nvidia_quirks(struct capabilities *capabilities);

static inline bool capabilities_have_dtype(const struct capabilities *capabilities, vke_dtype dtype)
{
    switch (dtype) {
    case VKE_F16:
    case VKE_BF16:
        return capabilities->storage16;
    case VKE_F64:
    case VKE_C128:
        return capabilities->float64;
    case VKE_I64:
        return capabilities->int64;
    default:
        return true;
    }
}
