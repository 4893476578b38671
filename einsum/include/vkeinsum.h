// vkeinsum: tensor contractions on any Vulkan device. Every operation is an einsum spec.
//
// - A function that can fail returns a vke_status. On failure it sets any handle that it would have
//   returned to NULL, and vke_last_error() says why. The library never aborts or exits, and
//   prints only what $VKE_DEBUG asks for.
// - Calls queue work and return. Reading a tensor waits for the work that it needs.
// - The caller owns every handle that a function returns through a pointer. Handles may be released
//   in any order, and used from several threads. Releasing NULL does nothing.
// - A call needs at most 128 KiB of stack. A program may exit with work queued, and release handles
//   in its exit handlers. The child of a fork cannot use its parent's devices, but may release
//   them.
#ifndef VKEINSUM_H
#define VKEINSUM_H

#include "vkeinsum/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vke_device vke_device;
typedef struct vke_tensor vke_tensor;

// Errors

// The message of this thread's last failure, valid until its next one. Never NULL.
VKE_API const char *vke_last_error(void);
// Whether that failure blames part of a spec, and if so which bytes: from `*start` up to `*end`.
VKE_API bool vke_last_error_span(size_t *start, size_t *end);

// The library's version, such as "0.1.0".
VKE_API const char *vke_version(void);

// Dtypes

// "f32" and so on, or NULL for a value that is no dtype.
VKE_API const char *vke_dtype_name(vke_dtype dtype);
// Bytes in an element, or 0 for a value that is no dtype.
VKE_API size_t vke_dtype_size(vke_dtype dtype);
VKE_API vke_status vke_dtype_from_name(const char *name, vke_dtype *dtype);
// The dtype that operands of these two are converted to, as PyTorch's promote_types() gives it. For
// u8 with i8 that is i64.
VKE_API vke_status vke_dtype_promote(vke_dtype left, vke_dtype right, vke_dtype *promoted);

// Devices

typedef struct vke_device_list vke_device_list;

// Finds the usable devices, best first. If there is none, the error says what to install.
VKE_API vke_status vke_device_list_create(vke_device_list **list);
VKE_API int vke_device_list_count(const vke_device_list *list);
// Valid as long as the list. NULL if the index is out of range.
VKE_API const vke_device_info *vke_device_list_get(const vke_device_list *list, int index);
VKE_API void vke_device_list_release(vke_device_list *list);

// Selectors: "d0" is the first discrete GPU, "i0" integrated, "v0" virtual, "c0" a CPU driver.
// NULL means $VKE_DEVICE, else the best device there is. Each call opens a device of its own, and
// tensors of different devices do not mix.
//
// A selector may end in ":gpu", as in "c0:gpu"; alone, that names the best device. A CPU driver is
// then treated in every way as a discrete GPU, which is slow and meant for tests. Its info says
// VKE_DEVICE_DISCRETE, and has the suffix in `selector`. On a GPU the suffix changes nothing.
VKE_API vke_status vke_device_open(const char *selector, vke_device **device);
// Waits for all work queued so far.
VKE_API vke_status vke_device_wait(vke_device *device);
// The device closes once its tensors are released too.
VKE_API void vke_device_release(vke_device *device);
// Valid as long as the device.
VKE_API const vke_device_info *vke_device_get_info(const vke_device *device);
VKE_API vke_status vke_device_get_statistics(vke_device *device, vke_device_statistics *statistics);
// Waits, then gives the memory that is pooled for reuse back to the driver.
VKE_API vke_status vke_device_trim(vke_device *device);

// Told how much of a long call's work has been queued, from 0 to 1, on the thread that made the
// call, and 0 while it is being planned. Returning false ends that call with VKE_ERROR_CANCELLED; a
// tensor that it was writing into may then be partly written.
typedef bool (*vke_progress_function)(void *context, double fraction);
// For every later call on this device, about ten times a second of work. NULL removes it.
VKE_API vke_status vke_device_set_progress(vke_device *device, vke_progress_function progress,
                                           void *context);

// Passes messages on the given `topics` to `log`; NULL removes it. It is called on the thread whose
// call is logged, one message at a time, and must not use this device or its tensors.
// Apart from that, a device that is opened while $VKE_DEBUG lists some of "plans,timings,glsl", or
// is "all", prints those messages to standard error.
VKE_API vke_status vke_device_set_log(vke_device *device, uint32_t topics, vke_log_function log,
                                      void *context);

// Tensors. A rank of 0 is a scalar, and its `shape` may be NULL.

// Filled with zeros.
VKE_API vke_status vke_tensor_create(vke_device *device, vke_dtype dtype, int rank,
                                     const int64_t *shape, vke_tensor **tensor);
// `data` is row-major, and the caller's again on return.
VKE_API vke_status vke_tensor_from_host(vke_device *device, vke_dtype dtype, int rank,
                                        const int64_t *shape, const void *data,
                                        vke_tensor **tensor);
// Waits, and writes the elements in row-major order. `bytes` must be exactly their size.
VKE_API vke_status vke_tensor_to_host(const vke_tensor *tensor, void *data, size_t bytes);
// Adds a reference, to be released like the first, and returns `tensor`.
VKE_API vke_tensor *vke_tensor_retain(vke_tensor *tensor);
VKE_API void vke_tensor_release(vke_tensor *tensor);

// What these return is valid as long as the tensor. For NULL they give 0 or NULL.
VKE_API int vke_tensor_rank(const vke_tensor *tensor);
VKE_API const int64_t *vke_tensor_shape(const vke_tensor *tensor);
VKE_API const int64_t *vke_tensor_strides(const vke_tensor *tensor); // in elements
VKE_API int64_t vke_tensor_size(const vke_tensor *tensor);           // the number of elements
VKE_API vke_dtype vke_tensor_dtype(const vke_tensor *tensor);
VKE_API vke_device *vke_tensor_device(const vke_tensor *tensor); // borrowed: do not release it

// Another look at the same memory, which it keeps alive. `offset`, from the tensor's first element,
// and `strides` count elements and may be negative or 0. The view must stay within the memory.
VKE_API vke_status vke_tensor_view(vke_tensor *tensor, int rank, const int64_t *shape,
                                   const int64_t *strides, int64_t offset, vke_tensor **view);

// Einsum. docs/spec.md describes the language.

// The result is new and row-major. There must be an operand, to supply device and dtype. Operands
// may differ in dtype, and are converted as they are loaded.
VKE_API vke_status vke_einsum(const char *spec, int count, vke_tensor *const operands[],
                              vke_tensor **result);
// Writes into a tensor of exactly the result's shape, casting to its dtype. It may be a strided
// view, and may overlap the operands: the outcome is as if it did not. It must not overlap itself
// or be read-only, as one loaded with VKE_NPY_SHARED is. There may be no operands. If the call runs
// out of memory part way, `result` may be partly written; no other tensor changes.
VKE_API vke_status vke_einsum_into(const char *spec, int count, vke_tensor *const operands[],
                                   vke_tensor *result);
// For a spec with several outputs, as in "ij->i,i; min(a), argmin(a)". `result_count` is their
// number, from 1 to 64. If the call fails, all of `results` are NULL.
VKE_API vke_status vke_einsum_many(const char *spec, int count, vke_tensor *const operands[],
                                   int result_count, vke_tensor *results[]);
// Writes each by the rules of vke_einsum_into(). They may interleave, but must share no element.
VKE_API vke_status vke_einsum_many_into(const char *spec, int count, vke_tensor *const operands[],
                                        int result_count, vke_tensor *const results[]);
// As vke_einsum() on one operand, but where the spec only rearranges and the strides allow it, the
// result is a view of the operand.
VKE_API vke_status vke_einsum_view(const char *spec, vke_tensor *operand, vke_tensor **result);

#ifdef __cplusplus
}
#endif

#include "vkeinsum/archives.h"
#include "vkeinsum/glossary.h"
#include "vkeinsum/indexing.h"
#include "vkeinsum/npy.h"
#include "vkeinsum/operations.h"
#include "vkeinsum/plan.h"
#include "vkeinsum/tuning.h"
// It needs plans.
#include "vkeinsum/gradient.h"

#endif
