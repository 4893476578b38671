// Tuning: timing the kernels on the device itself. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_TUNING_H
#define VKEINSUM_TUNING_H

#ifdef __cplusplus
extern "C" {
#endif

// What tuning one case came to. Only the library allocates this struct, and may add fields at its
// end. It and its strings are valid until the callback returns.
typedef struct vke_tune_result {
    const char *spec;
    const char *shapes; // of the operands, such as "512x256, 256x64"
    vke_dtype dtype;
    const char *kernel;     // the kernel and tile that now do most of the work; "" if there is none
    int candidates;         // how many were run
    int rejected;           // how many of those failed to compile or gave a wrong result
    double untuned_seconds; // for one call without tuning; infinite if its result was wrong
    double tuned_seconds;   // for one call with the winners
} vke_tune_result;

// Called on the thread that called vke_tune(), once a case's winners are saved. Returning false
// ends the tuning with VKE_ERROR_CANCELLED.
typedef bool (*vke_tune_function)(void *context, const vke_tune_result *result);

// Set `struct_size` to sizeof(vke_tune_params). In every other field zero means the default.
typedef struct vke_tune_params {
    size_t struct_size;
    // The call to tune, as vke_einsum() takes it. The operands give their dtype, shapes and
    // strides; their elements are neither read nor written. NULL: a standard set of products,
    // permutations, reductions and broadcasts, at sizes that suit the device.
    const char *spec;
    int operand_count;
    vke_tensor *const *operands;
    uint32_t dtypes; // of the standard set: bit `1u << dtype` for each. 0: f32.
    // No new candidate is started after this long; the winners so far are kept. 0: no limit.
    double max_seconds;
    vke_tune_function report; // may be NULL
    void *context;
} vke_tune_params;

// Times the kernels and tiles that could run each costly step, rejects any whose result is wrong,
// and uses the winners for similar steps from then on, except in plans that already exist. They are
// saved in the cache folder under the device, its driver and the kernel table, where later
// processes find them. `params` may be NULL. The device's progress callback can cancel it, and
// other work on the device disturbs the timings. A different kernel may round differently.
VKE_API vke_status vke_tune(vke_device *device, const vke_tune_params *params);

// Forgets all that was tuned for this device, in this process and in the cache folder.
VKE_API vke_status vke_tune_reset(vke_device *device);

#ifdef __cplusplus
}
#endif

#endif
