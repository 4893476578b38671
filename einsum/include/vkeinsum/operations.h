// Named operations, each of which builds a spec or a view. Include <vkeinsum.h>, not this file.
//
// - A negative axis counts from the end: -1 is the last.
// - Operands share one device. The result has the dtype that they are promoted to, unless it says
//   otherwise, and f64 where integers need fractions: in a quotient or a mean, say.
// - A result is new and row-major, unless it is called a view. A view shares its operand's memory,
//   so that a write into one shows in the other.
// - Their errors have no span, as the caller wrote no spec.
#ifndef VKEINSUM_OPERATIONS_H
#define VKEINSUM_OPERATIONS_H

#ifdef __cplusplus
extern "C" {
#endif

// A number for any dtype. Make one with the three functions below. A new tensor of integers
// takes only whole numbers within its range, and only a complex one takes an imaginary part. In
// arithmetic a fraction or an imaginary part promotes the tensor that it meets, if it has to.
typedef struct vke_scalar {
    double real, imaginary;
    int64_t integer;
    bool is_integer; // the value is `integer`, and the other two are ignored
} vke_scalar;

VKE_API vke_scalar vke_real(double value);
VKE_API vke_scalar vke_integer(int64_t value);
VKE_API vke_scalar vke_complex(double real, double imaginary);

// Making tensors. All are filled on the device.

// The same as vke_tensor_create().
VKE_API vke_status vke_zeros(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                             vke_tensor **result);
VKE_API vke_status vke_full(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                            vke_scalar value, vke_tensor **result);
VKE_API vke_status vke_identity(vke_device *device, vke_dtype dtype, int64_t size,
                                vke_tensor **result);
// start, start + step, ... up to but without `stop`. All three are finite and real.
VKE_API vke_status vke_arange(vke_device *device, vke_dtype dtype, vke_scalar start,
                              vke_scalar stop, vke_scalar step, vke_tensor **result);
// `count` evenly spaced numbers, the first `start` and the last `stop`. Not for integer dtypes.
VKE_API vke_status vke_linspace(vke_device *device, vke_dtype dtype, double start, double stop,
                                int64_t count, vke_tensor **result);
// Random numbers, for the real floating-point dtypes: from 0 up to but without 1, or with mean 0
// and variance 1. Each is a function of the seed and its row-major position alone.
VKE_API vke_status vke_uniform(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                               uint64_t seed, vke_tensor **result);
VKE_API vke_status vke_normal(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                              uint64_t seed, vke_tensor **result);

// Arithmetic. Integers wrap.

// With PyTorch's rules: a vector on either side loses its axis, and batch axes broadcast.
VKE_API vke_status vke_matmul(vke_tensor *left, vke_tensor *right, vke_tensor **result);

// Element by element, with NumPy's broadcasting.
VKE_API vke_status vke_add(vke_tensor *left, vke_tensor *right, vke_tensor **result);
VKE_API vke_status vke_subtract(vke_tensor *left, vke_tensor *right, vke_tensor **result);
VKE_API vke_status vke_multiply(vke_tensor *left, vke_tensor *right, vke_tensor **result);
VKE_API vke_status vke_divide(vke_tensor *left, vke_tensor *right, vke_tensor **result);

typedef enum vke_arithmetic {
    VKE_ADD = 0,
    VKE_SUBTRACT = 1, // tensor - other
    VKE_MULTIPLY = 2,
    VKE_DIVIDE = 3,           // tensor / other
    VKE_REVERSE_SUBTRACT = 4, // other - tensor
    VKE_REVERSE_DIVIDE = 5,   // other / tensor
} vke_arithmetic;

VKE_API vke_status vke_apply_scalar(vke_tensor *tensor, vke_arithmetic arithmetic,
                                    vke_scalar scalar, vke_tensor **result);

// Keeps each element between two real numbers. An infinite one leaves that side open, in any dtype.
// NaN is passed on, and if `low` is above `high`, every element becomes `high`.
VKE_API vke_status vke_clip(vke_tensor *tensor, vke_scalar low, vke_scalar high,
                            vke_tensor **result);

// The axis along which a row or a column of a matrix, or of a batch of matrices, runs.
enum { VKE_ROW = -1, VKE_COLUMN = -2 };

// Overwrites `tensor`. `vector` has one axis, as long as the tensor's `axis`: with VKE_ROW it
// is applied to every row, and with VKE_COLUMN to every column. It may be a view of the tensor.
// Integers cannot take a floating-point result, nor real numbers a complex one.
VKE_API vke_status vke_apply_vector_in_place(vke_tensor *tensor, vke_arithmetic arithmetic,
                                             vke_tensor *vector, int axis);

// Reductions, over `axis_count` distinct axes in any order. With `keep_axes`, these stay in the
// result with size 1. Reducing no elements gives the neutral element, or NaN for the mean.

// As `axis_count`, stands for every axis; `axes` may then be NULL. A count of 0 reduces no axis.
enum { VKE_ALL_AXES = -1 };

VKE_API vke_status vke_sum(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           vke_tensor **result);
VKE_API vke_status vke_prod(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                            vke_tensor **result);
VKE_API vke_status vke_mean(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                            vke_tensor **result);
// The next give real numbers for complex ones. This is the root of the sum of the squares.
VKE_API vke_status vke_norm(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                            vke_tensor **result);
// The mean squared distance from the mean, and its root. The divisor is the count less
// `correction`, which is finite: 1 gives a sample's variance. If that leaves none, the result is
// infinite or NaN.
VKE_API vke_status vke_var(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           double correction, vke_tensor **result);
VKE_API vke_status vke_std(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           double correction, vke_tensor **result);
// 1 if any element, or every one, is other than 0, and else 0.
VKE_API vke_status vke_any(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           vke_tensor **result);
VKE_API vke_status vke_all(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           vke_tensor **result);
// The rest are not for complex numbers. These two pass NaN on.
VKE_API vke_status vke_max(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           vke_tensor **result);
VKE_API vke_status vke_min(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                           vke_tensor **result);
// These skip NaN. Where there is nothing else, they give -inf and inf.
VKE_API vke_status vke_nanmax(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                              vke_tensor **result);
VKE_API vke_status vke_nanmin(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                              vke_tensor **result);
// The position, as i64, of the first NaN or else the first extreme. Over several axes it is the
// row-major position among them, taken in the tensor's order. None of them may be empty.
VKE_API vke_status vke_argmax(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                              vke_tensor **result);
VKE_API vke_status vke_argmin(vke_tensor *tensor, int axis_count, const int *axes, bool keep_axes,
                              vke_tensor **result);
// Has the tensor's shape, and sums to 1 over the axes.
VKE_API vke_status vke_softmax(vke_tensor *tensor, int axis_count, const int *axes,
                               vke_tensor **result);

// Views

// Reverses the order of the axes.
VKE_API vke_status vke_transpose(vke_tensor *tensor, vke_tensor **view);
// Axis N of the view is `axes[N]` of the tensor. `axis_count` must be the tensor's rank.
VKE_API vke_status vke_permute(vke_tensor *tensor, int axis_count, const int *axes,
                               vke_tensor **view);
// Python's `start:stop:step` along one axis: negative positions count from the end, and those
// beyond an end stop there. So 0, INT64_MAX, 1 is all of it, and -1, INT64_MIN, -1 reverses it.
VKE_API vke_status vke_slice(vke_tensor *tensor, int axis, int64_t start, int64_t stop,
                             int64_t step, vke_tensor **view);
// One position along an axis, which the view lacks. A negative one counts from the end.
VKE_API vke_status vke_select(vke_tensor *tensor, int axis, int64_t position, vke_tensor **view);
// Inserts an axis of size 1. `axis` counts in the view: [5, 4] at -1 is [5, 4, 1].
VKE_API vke_status vke_unsqueeze(vke_tensor *tensor, int axis, vke_tensor **view);

// Views where the strides allow it, and otherwise copies

// The same elements in row-major order. One extent may be -1, for whatever is left.
VKE_API vke_status vke_reshape(vke_tensor *tensor, int rank, const int64_t *shape,
                               vke_tensor **result);
// Joins an axis with the next.
VKE_API vke_status vke_flatten(vke_tensor *tensor, int axis, vke_tensor **result);

// Copies

// To any dtype, its own included, but not from complex to real. A cast to an integer truncates and
// saturates, and NaN gives 0.
VKE_API vke_status vke_cast(vke_tensor *tensor, vke_dtype dtype, vke_tensor **result);
// Joins one or more tensors along an axis, on which alone their shapes may differ.
VKE_API vke_status vke_concat(int count, vke_tensor *const tensors[], int axis,
                              vke_tensor **result);
// Moves the elements `shifts[N]` places up along `axes[N]`, those past the end coming back at the
// start. A shift may be negative or of any size, and shifts along the same axis add up.
VKE_API vke_status vke_roll(vke_tensor *tensor, int count, const int64_t *shifts, const int *axes,
                            vke_tensor **result);
// [..., C * factor * factor, H, W] becomes [..., C, H * factor, W * factor], as in PyTorch.
VKE_API vke_status vke_pixel_shuffle(vke_tensor *tensor, int64_t factor, vke_tensor **result);

typedef enum vke_grid_order {
    VKE_GRID_XY = 0, // the first two axes are exchanged: x runs along a row
    VKE_GRID_IJ = 1, // vector N runs along axis N
} vke_grid_order;

// Fills `grids` with `count` tensors of rank `count`, grid N repeating vector N, in its dtype.
// On failure all of them are NULL.
VKE_API vke_status vke_meshgrid(int count, vke_tensor *const vectors[], vke_grid_order order,
                                vke_tensor *grids[]);

#ifdef __cplusplus
}
#endif

#endif
