// Operations that make a tensor from nothing: each writes a formula into new memory.
#include "einsum/operations/scalar.h"
#include "einsum/operations/writing.h"
#include "einsum/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static vke_status check_request(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape)
{
    TRY(device_check_dtype(device, dtype));
    return shape_check(rank, shape);
}

// Starts a spec whose output is all elements in a row, under the label i.
static struct text begin_flat_spec(int rank, const int64_t *shape)
{
    struct text spec = {0};
    text_format(&spec, "->i; i=%" PRId64 "; ", shape_size(rank, shape));
    return spec;
}

// Runs and frees such a spec. `operand`, which has no axes, may be null.
static vke_status fill_new(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                           struct text *spec, vke_tensor *operand, vke_tensor **result)
{
    vke_tensor *flat = NULL;
    vke_status status = tensor_allocate(device, dtype, rank, shape, result);
    if (status == VKE_OK)
        status = vke_reshape(*result, 1, (int64_t[]){-1}, &flat);
    if (status == VKE_OK)
        status = run_written_into(spec, operand != NULL, &operand, flat);
    text_free(spec);
    vke_tensor_release(flat);
    return tensor_keep_if(status, result);
}

vke_status vke_zeros(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                     vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    return vke_tensor_create(device, dtype, rank, shape, result);
}

vke_status vke_full(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                    vke_scalar value, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    TRY(check_request(device, dtype, rank, shape));
    struct scalar_operand scalar;
    TRY(scalar_operand_create("full", device, dtype, value, 'a', &scalar));
    struct text spec = begin_flat_spec(rank, shape);
    text_format(&spec, "%s", scalar.literal.text);
    vke_status status = fill_new(device, dtype, rank, shape, &spec, scalar.tensor, result);
    vke_tensor_release(scalar.tensor);
    return status;
}

vke_status vke_identity(vke_device *device, vke_dtype dtype, int64_t size, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    const int64_t shape[] = {size, size};
    TRY(check_request(device, dtype, 2, shape));
    TRY(tensor_allocate(device, dtype, 2, shape, result));
    struct text spec = {0};
    text_format(&spec, "->ij; i=%" PRId64 "; j=%" PRId64 "; index(i) == index(j)", size, size);
    return tensor_keep_if(run_written_into(&spec, 0, NULL, *result), result);
}

struct progression {
    struct literal start, step;
    int64_t count;
    double scale; // a power of two that the literals have been multiplied by, or 0
};

// Keeps a progression away from both ends of the range: the distance between two f32 need not be
// one, and a step that is subnormal has lost bits.
static double scale_for(vke_dtype dtype, double start, double stop)
{
    bool is_wide = dtype_facts[dtype].real == VKE_F64;
    double largest = fmax(fabs(start), fabs(stop));
    if (largest > (is_wide ? DBL_MAX : FLT_MAX) / 2)
        return 0.5;
    return largest >= (is_wide ? 0x1p-512 : 0x1p-32) ? 1 : is_wide ? 0x1p512 : 0x1p96;
}

static void write_progression(struct text *spec, const struct progression *progression)
{
    text_format(spec, "(%s + index(i) * %s)", progression->start.text, progression->step.text);
    if (progression->scale != 0 && progression->scale != 1)
        text_format(spec, " * %s", literal_of_real(1 / progression->scale).text);
}

static vke_status fail_too_long(void)
{
    return fail(VKE_ERROR_LIMIT, "arange: the range is beyond the limit of 2^58 elements");
}

static vke_status measure_integers(vke_dtype dtype, const vke_scalar range[3],
                                   struct progression *progression)
{
    int64_t start = 0, stop = 0, step = 0, last = 0;
    TRY(scalar_as_integer("arange", range[0], dtype, &start));
    TRY(scalar_as_integer("arange", range[1], VKE_I64, &stop));
    TRY(scalar_as_integer("arange", range[2], VKE_I64, &step));
    if (step == 0)
        return fail(VKE_ERROR_ARGUMENT, "arange: the step is 0");
    // Unsigned, as the distance between two i64 need not be one.
    uint64_t from = (uint64_t)start, to = (uint64_t)stop, stride = (uint64_t)step, count = 0;
    if (step > 0 ? start < stop : start > stop) {
        count = step > 0 ? (to - from - 1) / stride + 1 : (from - to - 1) / (0 - stride) + 1;
        TRY(scalar_as_integer("arange", vke_integer((int64_t)(from + (count - 1) * stride)), dtype,
                              &last));
    }
    if (count > INT64_MAX)
        return fail_too_long();
    // Every element fits, so a step that wraps still leads to it.
    *progression = (struct progression){literal_of_integer(start),
                                        literal_of_integer(dtype == VKE_I64 ? step : (int32_t)step),
                                        (int64_t)count};
    return VKE_OK;
}

static vke_status measure_reals(vke_dtype dtype, const vke_scalar range[3],
                                struct progression *progression)
{
    double start = 0, stop = 0, step = 0;
    TRY(scalar_as_real("arange", range[0], &start));
    TRY(scalar_as_real("arange", range[1], &stop));
    TRY(scalar_as_real("arange", range[2], &step));
    if (!isfinite(start) || !isfinite(stop) || !isfinite(step))
        return fail(VKE_ERROR_ARGUMENT, "arange: the start, stop and step must be finite");
    if (step == 0)
        return fail(VKE_ERROR_ARGUMENT, "arange: the step is 0");
    bool has_start = step > 0 ? start < stop : start > stop;
    double count = has_start ? fmax(ceil((stop - start) / step), 1) : 0;
    if (count >= 0x1p63)
        return fail_too_long();
    double scale = scale_for(dtype, start, stop);
    // A step that is never taken may be of any size.
    *progression =
        (struct progression){literal_of_real(start * scale),
                             literal_of_real(count > 1 ? step * scale : 0), (int64_t)count, scale};
    return VKE_OK;
}

vke_status vke_arange(vke_device *device, vke_dtype dtype, vke_scalar start, vke_scalar stop,
                      vke_scalar step, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    TRY(device_check_dtype(device, dtype));
    const vke_scalar range[] = {start, stop, step};
    struct progression progression;
    TRY(dtype_facts[dtype].kind == KIND_INTEGER ? measure_integers(dtype, range, &progression)
                                                : measure_reals(dtype, range, &progression));
    struct text spec = begin_flat_spec(1, &progression.count);
    write_progression(&spec, &progression);
    return fill_new(device, dtype, 1, &progression.count, &spec, NULL, result);
}

vke_status vke_linspace(vke_device *device, vke_dtype dtype, double start, double stop,
                        int64_t count, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    TRY(device_check_dtype(device, dtype));
    TRY(check_kind("linspace", dtype, KIND_REAL | KIND_COMPLEX));
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "linspace: the count, %" PRId64 ", is negative", count);
    if (!isfinite(stop - start))
        return fail(VKE_ERROR_ARGUMENT,
                    "linspace: the start, the stop and their distance must be finite");
    int64_t last = count > 1 ? count - 1 : 1;
    struct text spec = begin_flat_spec(1, &count);
    double scale = scale_for(dtype, start, stop);
    struct progression progression = {literal_of_real(start * scale),
                                      literal_of_real((stop - start) * scale / (double)last), count,
                                      scale};
    text_format(&spec, "where(index(i) == %" PRId64 ", %s, ", last, literal_of_real(stop).text);
    write_progression(&spec, &progression);
    text_format(&spec, ")");
    return fill_new(device, dtype, 1, &count, &spec, NULL, result);
}

static vke_status draw(const char *distribution, vke_device *device, vke_dtype dtype, int rank,
                       const int64_t *shape, uint64_t seed, vke_tensor **result)
{
    TRY(check_request(device, dtype, rank, shape));
    TRY(check_kind(distribution, dtype, KIND_REAL));
    struct text spec = begin_flat_spec(rank, shape);
    text_format(&spec, "%s(%" PRId64 ")", distribution, (int64_t)seed);
    return fill_new(device, dtype, rank, shape, &spec, NULL, result);
}

vke_status vke_uniform(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                       uint64_t seed, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    return draw("uniform", device, dtype, rank, shape, seed, result);
}

vke_status vke_normal(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                      uint64_t seed, vke_tensor **result)
{
    BEGIN_OPERATION(device, result);
    return draw("normal", device, dtype, rank, shape, seed, result);
}
