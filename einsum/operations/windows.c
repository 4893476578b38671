// Padding, convolution and pooling: operations that read an axis through a sliding bracket.
#include "einsum/checks.h"
#include "einsum/operations/brackets.h"
#include "einsum/operations/scalar.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Of a width, stride or dilation. Sums of their products then stay within 63 bits.
#define MAX_DISTANCE ((int64_t)1 << 30)

// What ends a bracket.
struct ending {
    char text[sizeof(struct literal) + 1];
};

// A border's number stands without a literal's parentheses.
static struct ending ending_of(const char *named, struct literal fill)
{
    struct ending ending;
    if (*named)
        (void)snprintf(ending.text, sizeof ending.text, "%s", named);
    else
        (void)snprintf(ending.text, sizeof ending.text, "|%.*s", (int)strlen(fill.text) - 2,
                       fill.text + 1);
    return ending;
}

static vke_status literal_for(const char *operation, vke_scalar value, vke_dtype dtype,
                              struct literal *literal)
{
    double real = 0;
    int64_t integer = 0;
    bool is_integer = dtype_facts[dtype].kind == KIND_INTEGER;
    TRY(is_integer ? scalar_as_integer(operation, value, dtype, &integer)
                   : scalar_as_real(operation, value, &real));
    *literal = is_integer ? literal_of_integer(integer) : literal_of_real(real);
    return VKE_OK;
}

static void write_size(struct text *spec, int label, int64_t size)
{
    text_format(spec, "; ");
    write_label(spec, label);
    text_format(spec, "=%" PRId64, size);
}

static bool is_padded(const int64_t *widths, int axis)
{
    return widths[2 * axis] != 0 || widths[2 * axis + 1] != 0;
}

vke_status vke_pad(vke_tensor *tensor, const int64_t *widths, vke_border border, vke_scalar value,
                   vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    if (tensor->rank > 0)
        REQUIRE(widths);
    const char *named = NULL;
    struct literal fill;
    int64_t shape[VKE_MAX_RANK];
    TRY(border_text("pad", border, &named));
    TRY(literal_for("pad", value, tensor->dtype, &fill));
    for (int axis = 0; axis < tensor->rank; axis++)
        if (__builtin_add_overflow(tensor->shape[axis], widths[2 * axis], &shape[axis]) ||
            __builtin_add_overflow(shape[axis], widths[2 * axis + 1], &shape[axis]) ||
            shape[axis] < 0 || widths[2 * axis] == INT64_MIN)
            return fail(VKE_ERROR_SHAPE,
                        "pad: axis %d of the shape %s cannot take the widths %" PRId64
                        " and %" PRId64,
                        axis, shape_text_of(tensor).text, widths[2 * axis], widths[2 * axis + 1]);

    struct text spec = {0};
    for (int axis = 0; axis < tensor->rank; axis++) {
        text_format(&spec, "%s", is_padded(widths, axis) ? "[" : "");
        write_label(&spec, axis);
        if (is_padded(widths, axis))
            text_format(&spec, "%+" PRId64 "%s]", -widths[2 * axis], ending_of(named, fill).text);
    }
    text_format(&spec, "->");
    write_labels(&spec, tensor->rank, 0, "");
    for (int axis = 0; axis < tensor->rank; axis++)
        if (is_padded(widths, axis))
            write_size(&spec, axis, shape[axis]);
    return run_written(&spec, 1, &tensor, result);
}

// A window over the last `rank` axes of a tensor. Along its axis N, label N counts the places that
// it takes, and label VKE_MAX_RANK + N its own elements.
struct sliding {
    const char *operation;
    int rank;
    const int64_t *shape;
    const int64_t *default_strides; // null for 1
    bool is_turned;                 // its first element meets the tensor's last
    // In the mode "same", an even window reaches further back, as in NumPy, or ahead, as in
    // PyTorch.
    bool leans_back;
    struct literal fill;
    // What place_window() finds.
    struct ending ending;
    struct slide {
        int64_t stride, dilation, start, places;
        bool overhangs;
    } slides[VKE_MAX_RANK];
};

static vke_status check_distance(const struct sliding *window, const char *name, int64_t distance,
                                 int least)
{
    if (distance < least || distance > MAX_DISTANCE)
        return fail(VKE_ERROR_ARGUMENT, "%s: %s must be from %d to 2^30, not %" PRId64,
                    window->operation, name, least, distance);
    return VKE_OK;
}

static vke_status place_axis(const vke_window_params *params, int axis, int64_t extent,
                             struct sliding *window)
{
    const int64_t *strides = params->strides ? params->strides : window->default_strides;
    int64_t stride = strides ? strides[axis] : 1;
    int64_t dilation = params->dilations ? params->dilations[axis] : 1;
    int64_t before = params->padding ? params->padding[axis] : 0, after = before;
    TRY(check_distance(window, "a window's size", window->shape[axis], 1));
    TRY(check_distance(window, "a stride", stride, 1));
    TRY(check_distance(window, "a dilation", dilation, 1));
    TRY(check_distance(window, "the padding", before, 0));
    int64_t reach = (window->shape[axis] - 1) * dilation;
    if (params->mode != VKE_WINDOW_VALID) {
        int64_t back = (reach + window->leans_back) / 2;
        before += params->mode == VKE_WINDOW_FULL ? reach : back;
        after += params->mode == VKE_WINDOW_FULL ? reach : reach - back;
    }
    int64_t last = 0; // where the window starts at the latest, from where it does at first
    if (__builtin_add_overflow(extent - 1 - reach, before + after, &last) ||
        (last < 0 && params->mode == VKE_WINDOW_VALID))
        return fail(VKE_ERROR_SHAPE,
                    "%s: a window that spans %" PRId64 " does not fit an axis of %" PRId64
                    " with padding of %" PRId64,
                    window->operation, reach + 1, extent, before);
    window->slides[axis] = (struct slide){stride, window->is_turned ? -dilation : dilation,
                                          (window->is_turned ? reach : 0) - before,
                                          last < 0 ? 0 : last / stride + 1, before + after > 0};
    return VKE_OK;
}

static vke_status place_window(const vke_tensor *tensor, const vke_window_params *given,
                               struct sliding *window)
{
    vke_window_params params = {0};
    const char *named = NULL;
    if (given)
        TRY(read_sized_struct(given, &params, sizeof params, "vke_window_params"));
    if ((unsigned)params.mode > VKE_WINDOW_FULL)
        return fail(VKE_ERROR_ARGUMENT, "%s: %d is not a vke_window_mode", window->operation,
                    (int)params.mode);
    if (window->rank < 1 || window->rank > tensor->rank)
        return fail(VKE_ERROR_SHAPE, "%s: a window of %d axes does not suit the shape %s",
                    window->operation, window->rank, shape_text_of(tensor).text);
    TRY(border_text(window->operation, params.border, &named));
    window->ending = ending_of(named, window->fill);
    for (int axis = 0; axis < window->rank; axis++)
        TRY(place_axis(&params, axis, tensor->shape[tensor->rank - window->rank + axis], window));
    return VKE_OK;
}

static void write_brackets(struct text *spec, const struct sliding *window)
{
    for (int axis = 0; axis < window->rank; axis++) {
        const struct slide *slide = &window->slides[axis];
        text_format(spec, "[%" PRId64 "*", slide->stride);
        write_label(spec, axis);
        text_format(spec, "%+" PRId64 "*", slide->dilation);
        write_label(spec, VKE_MAX_RANK + axis);
        text_format(spec, "%+" PRId64 "%s]", slide->start,
                    slide->overhangs ? window->ending.text : "");
    }
}

static void write_own_labels(struct text *spec, const struct sliding *window)
{
    for (int axis = 0; axis < window->rank; axis++)
        write_label(spec, VKE_MAX_RANK + axis);
}

// Ends the output's subscripts, and gives the sizes.
static void write_places(struct text *spec, const struct sliding *window)
{
    write_labels(spec, window->rank, 0, "");
    for (int axis = 0; axis < window->rank; axis++) {
        write_size(spec, axis, window->slides[axis].places);
        write_size(spec, VKE_MAX_RANK + axis, window->shape[axis]);
    }
}

static vke_status slide_kernel(const char *operation, bool is_turned, vke_tensor *tensor,
                               vke_tensor *kernel, const vke_window_params *params,
                               vke_tensor **result)
{
    REQUIRE(kernel);
    struct sliding window = {operation,          kernel->rank,
                             kernel->shape,      .is_turned = is_turned,
                             .leans_back = true, .fill = literal_of_integer(0)};
    TRY(place_window(tensor, params, &window));
    struct text spec = {0};
    text_format(&spec, "...");
    write_brackets(&spec, &window);
    text_format(&spec, ",");
    write_own_labels(&spec, &window);
    text_format(&spec, "->...");
    write_places(&spec, &window);
    if (!is_turned && dtype_facts[kernel->dtype].kind == KIND_COMPLEX)
        text_format(&spec, "; sum(a * conj(b))");
    return run_written(&spec, 2, (vke_tensor *[]){tensor, kernel}, result);
}

vke_status vke_convolve(vke_tensor *tensor, vke_tensor *kernel, const vke_window_params *params,
                        vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    return slide_kernel("convolve", true, tensor, kernel, params, result);
}

vke_status vke_correlate(vke_tensor *tensor, vke_tensor *kernel, const vke_window_params *params,
                         vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    return slide_kernel("correlate", false, tensor, kernel, params, result);
}

static vke_status check_channels(const vke_tensor *tensor, const vke_tensor *weights,
                                 int64_t groups)
{
    int axis = tensor->rank - weights->rank + 1;
    if (weights->rank < 3 || axis < 0)
        return fail(
            VKE_ERROR_SHAPE,
            "convolve: weights of shape [O, C, U, ...] go with a tensor of [..., C, H, ...], "
            "but these are %s and %s",
            shape_text_of(weights).text, shape_text_of(tensor).text);
    if (groups < 1 || weights->shape[0] % groups != 0 ||
        saturating_product(weights->shape[1], groups) != tensor->shape[axis])
        return fail(
            VKE_ERROR_SHAPE,
            "convolve: weights of shape %s do not suit %" PRId64 " channels in %" PRId64 " group%s",
            shape_text_of(weights).text, tensor->shape[axis], groups, groups == 1 ? "" : "s");
    return VKE_OK;
}

vke_status vke_convolve_channels(vke_tensor *tensor, vke_tensor *weights, int64_t groups,
                                 const vke_window_params *params, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    REQUIRE(weights);
    TRY(check_channels(tensor, weights, groups));
    struct sliding window = {"convolve", weights->rank - 2, weights->shape + 2,
                             .fill = literal_of_integer(0)};
    TRY(place_window(tensor, params, &window));
    struct text spec = {0};
    text_format(&spec, "...(gc)");
    write_brackets(&spec, &window);
    text_format(&spec, ",(go)c");
    write_own_labels(&spec, &window);
    text_format(&spec, "->...(go)");
    write_places(&spec, &window);
    text_format(&spec, "; g=%" PRId64, groups);
    return run_written(&spec, 2, (vke_tensor *[]){tensor, weights}, result);
}

// What leaves the reduction unchanged. A mean's is that of its sum.
static struct literal neutral_literal(const struct reduction *row, vke_dtype dtype)
{
    const struct dtype_facts *facts = &dtype_facts[dtype];
    if (!isinf(row->when_empty))
        return literal_of_integer(row->when_empty == 1);
    if (facts->kind == KIND_INTEGER && (row->kinds & KIND_INTEGER))
        return literal_of_integer(row->when_empty < 0 ? facts->least : facts->greatest);
    return literal_of_real(row->when_empty);
}

vke_status vke_pool(vke_tensor *tensor, int rank, const int64_t *window, vke_reduction reduction,
                    const vke_window_params *params, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    REQUIRE(window);
    const struct reduction *row = NULL;
    TRY(reduction_row("pool", reduction, &row));
    TRY(check_operand_kind(row->name, tensor, row->kinds));
    struct sliding placed = {"pool", rank, window, window,
                             .fill = neutral_literal(row, tensor->dtype)};
    TRY(place_window(tensor, params, &placed));
    struct text spec = {0};
    text_format(&spec, "...");
    write_brackets(&spec, &placed);
    text_format(&spec, "->...");
    write_places(&spec, &placed);
    text_format(&spec, "; %s(a)", row->name);
    return run_written(&spec, 1, &tensor, result);
}
