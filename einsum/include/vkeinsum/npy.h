// NumPy's .npy files; see docs/npy.md. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_NPY_H
#define VKEINSUM_NPY_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vke_npy_load_flags {
    // Maps the file instead of copying it, where the device and the file allow that. Either way the
    // tensor is read-only. While it lives the file may be removed, or replaced by a rename as
    // vke_npy_save() does, but must not be changed or shortened in place.
    VKE_NPY_SHARED = 1,
} vke_npy_load_flags;

typedef enum vke_npy_save_flags {
    // Replaces a file that exists, which is otherwise VKE_ERROR_FILE.
    VKE_NPY_OVERWRITE = 2,
} vke_npy_save_flags;

// Reads formats 1, 2 and 3 in either byte order. Bool and integers of up to 16 bits become i32, u32
// and u64 become i64. A file in Fortran order gives a tensor with column-major strides.
// `flags` is 0 or any of vke_npy_load_flags.
VKE_API vke_status vke_npy_load(vke_device *device, const char *path, uint32_t flags,
                                vke_tensor **tensor);
// Gives `dtype`, by the rules of vke_cast() if the file holds another. A file of bytes that is
// asked for as such is never widened, and can be mapped. The two-byte void type, in which ml_dtypes
// saves bfloat16, is read as bf16, and only here.
VKE_API vke_status vke_npy_load_as(vke_device *device, const char *path, uint32_t flags,
                                   vke_dtype dtype, vke_tensor **tensor);
// Waits, and writes the elements in row-major order. The file appears whole or not at all: a
// failure leaves what was at `path` as it was. NPY has no bf16, so that is VKE_ERROR_DTYPE. `flags`
// is 0 or any of vke_npy_save_flags.
VKE_API vke_status vke_npy_save(const vke_tensor *tensor, const char *path, uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif
