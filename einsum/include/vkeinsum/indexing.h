// Named operations that gather, scatter, scan, sort or slide a window. They keep the conventions of
// operations.h. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_INDEXING_H
#define VKEINSUM_INDEXING_H

#include "operations.h"

#ifdef __cplusplus
extern "C" {
#endif

// What a position beyond an axis stands for.
typedef enum vke_border {
    VKE_BORDER_DEFAULT = 0, // each operation says
    VKE_BORDER_WRAP = 1,
    VKE_BORDER_CLAMP = 2,   // the element at the edge
    VKE_BORDER_REFLECT = 3, // mirrored, without repeating the edge
} vke_border;

// What becomes of the elements that meet in a cell or a window.
typedef enum vke_reduction {
    VKE_REDUCE_SUM = 0,
    VKE_REDUCE_PROD = 1,
    VKE_REDUCE_MEAN = 2,
    VKE_REDUCE_MAX = 3,
    VKE_REDUCE_MIN = 4,
    VKE_REDUCE_LOGSUMEXP = 5,
} vke_reduction;

// Gathering and scattering. `indices` holds integers. Checking them waits for the device.

// As numpy.take: the axes of `indices` take the place of `axis`. With the default border a negative
// index counts from the end, and one out of range is an error.
VKE_API vke_status vke_take(vke_tensor *tensor, vke_tensor *indices, int axis, vke_border border,
                            vke_tensor **result);
// As numpy.take_along_axis and torch.gather. The two have one rank, and their other axes broadcast.
VKE_API vke_status vke_take_along_axis(vke_tensor *tensor, vke_tensor *indices, int axis,
                                       vke_border border, vke_tensor **result);

// As a `size`, stands for one more than the greatest index.
enum { VKE_SIZE_OF_INDICES = -1 };

// Reduces `values` by group: along `axis` the result has `size` cells, and each value lands in the
// one that its index names. `indices` is a vector along that axis, or has the rank of `values`. A
// scalar value counts for every index. An untouched cell has the reduction's value for no elements.
// An index out of range, or negative, is an error unless `drops` is set.
VKE_API vke_status vke_scatter(vke_tensor *values, vke_tensor *indices, int axis, int64_t size,
                               vke_reduction reduction, bool drops, vke_tensor **result);

// As numpy.histogram over all elements, in from 1 to 2^24 equal bins. Each has its lower edge, and
// the last its upper edge too. NaN as `low` or `high` stands for the least or greatest element.
// Elements beyond those, and NaN, are left out. The counts are i64, or sums of `weights`, which is
// NULL or has the tensor's shape. `edges` may be NULL.
VKE_API vke_status vke_histogram(vke_tensor *tensor, vke_tensor *weights, int64_t bins, double low,
                                 double high, vke_tensor **counts, vke_tensor **edges);
// The same between given edges, a vector that does not descend. Each element meets every edge.
VKE_API vke_status vke_histogram_between(vke_tensor *tensor, vke_tensor *weights, vke_tensor *edges,
                                         vke_tensor **counts);

// Along one axis

VKE_API vke_status vke_cumsum(vke_tensor *tensor, int axis, vke_tensor **result);
VKE_API vke_status vke_cumprod(vke_tensor *tensor, int axis, vke_tensor **result);
// Each element less the one before it, `order` times over. The axis gets that much shorter.
VKE_API vke_status vke_diff(vke_tensor *tensor, int axis, int order, vke_tensor **result);
// These are stable, and not for complex numbers. NaN counts as the greatest. Positions are i64.
VKE_API vke_status vke_sort(vke_tensor *tensor, int axis, bool descends, vke_tensor **result);
VKE_API vke_status vke_argsort(vke_tensor *tensor, int axis, bool descends, vke_tensor **result);
// As torch.topk: the first `count` of the descending order, or with `takes_least` of the ascending
// one. On failure both results are NULL.
VKE_API vke_status vke_top(vke_tensor *tensor, int axis, int64_t count, bool takes_least,
                           vke_tensor **values, vke_tensor **positions);

// Windows

// As numpy.pad. `widths` has two numbers for each axis: what to add before it, and after. A
// negative one cuts. The default border is the real number `value`.
VKE_API vke_status vke_pad(vke_tensor *tensor, const int64_t *widths, vke_border border,
                           vke_scalar value, vke_tensor **result);

// Where a window goes, as NumPy's modes of convolution name it.
typedef enum vke_window_mode {
    VKE_WINDOW_VALID = 0, // wherever all of it is within the axis
    VKE_WINDOW_SAME = 1,  // centred on each element
    VKE_WINDOW_FULL = 2,  // wherever any of it is
} vke_window_mode;

// A window slides along the last axes of a tensor. Set `struct_size` to sizeof(vke_window_params),
// and leave the rest zero for the defaults. The arrays have a number for each axis of the window.
typedef struct vke_window_params {
    size_t struct_size;
    vke_window_mode mode;
    vke_border border;        // by default 0, or in pooling what leaves the reduction unchanged
    const int64_t *strides;   // by default 1, or in pooling the window's size
    const int64_t *dilations; // the distance between the window's elements; by default 1
    const int64_t *padding;   // how much further than the mode says it goes on each side
} vke_window_params;

// In these, `params` may be NULL. As scipy.signal.convolve and correlate: the first turns the
// kernel round, and the second takes its conjugate.
VKE_API vke_status vke_convolve(vke_tensor *tensor, vke_tensor *kernel,
                                const vke_window_params *params, vke_tensor **result);
VKE_API vke_status vke_correlate(vke_tensor *tensor, vke_tensor *kernel,
                                 const vke_window_params *params, vke_tensor **result);
// As PyTorch's conv1d, conv2d and so on, which leave the weights as they are: [..., C, H, W] with
// [O, C / groups, U, V] gives [..., O, Y, X].
VKE_API vke_status vke_convolve_channels(vke_tensor *tensor, vke_tensor *weights, int64_t groups,
                                         const vke_window_params *params, vke_tensor **result);
// Reduces each window of `rank` axes. A mean counts the padding, as PyTorch's does.
VKE_API vke_status vke_pool(vke_tensor *tensor, int rank, const int64_t *window,
                            vke_reduction reduction, const vke_window_params *params,
                            vke_tensor **result);

#ifdef __cplusplus
}
#endif

#endif
