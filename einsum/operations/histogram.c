// Histograms: one spec finds each element's bin, and a scatter counts them.
#include "einsum/operations/brackets.h"
#include "einsum/operations/copies.h"
#include "einsum/operations/scalar.h"
#include "einsum/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

// A bin's number is computed in the elements' own type, and f32 is exact up to here.
#define MAX_BINS ((int64_t)1 << 24)

struct histogram {
    vke_tensor *elements, *weights; // along one axis; the weights may be null
    vke_tensor *places;             // each element's bin, or -1
    int64_t bins;
};

static vke_status flatten_all(vke_tensor *tensor, vke_tensor **flat)
{
    return vke_reshape(tensor, 1, &(int64_t){vke_tensor_size(tensor)}, flat);
}

static vke_status begin_histogram(vke_tensor *tensor, vke_tensor *weights,
                                  struct histogram *histogram)
{
    TRY(check_operand_kind("histogram", tensor, KIND_REAL));
    if (histogram->bins < 1 || histogram->bins > MAX_BINS)
        return fail(VKE_ERROR_ARGUMENT,
                    "histogram: there must be from 1 to 2^24 bins, not %" PRId64, histogram->bins);
    if (weights && !shapes_equal(tensor->rank, tensor->shape, weights->rank, weights->shape))
        return fail(VKE_ERROR_SHAPE,
                    "histogram: the weights have the shape %s, but the elements %s",
                    shape_text_of(weights).text, shape_text_of(tensor).text);
    TRY(flatten_all(tensor, &histogram->elements));
    if (weights)
        TRY(flatten_all(weights, &histogram->weights));
    // Sixteen bits hold neither the edges nor the number of a bin.
    if (dtype_facts[tensor->dtype].kind == KIND_REAL)
        TRY(replace_with_cast(dtype_facts[tensor->dtype].compute, &histogram->elements));
    return tensor_allocate(vke_tensor_device(tensor), VKE_I32, 1, histogram->elements->shape,
                           &histogram->places);
}

// Counts if `status` is VKE_OK, and in any case releases the rest.
static vke_status finish_histogram(vke_status status, struct histogram *histogram,
                                   vke_tensor **counts)
{
    if (status == VKE_OK) {
        struct text spec = {0};
        text_format(&spec, "%s->[k=@a|drop]; k=%" PRId64, histogram->weights ? "n,n" : "n",
                    histogram->bins);
        status = run_written(&spec, histogram->weights ? 2 : 1,
                             (vke_tensor *[]){histogram->places, histogram->weights}, counts);
    }
    vke_tensor_release(histogram->elements);
    vke_tensor_release(histogram->weights);
    vke_tensor_release(histogram->places);
    return status;
}

// As NumPy does, this widens a range of one number, and takes 0 to 1 where there is none.
static vke_status settle_range(vke_tensor *elements, double *low, double *high)
{
    bool is_given = !isnan(*low) || !isnan(*high);
    if (isnan(*low))
        TRY(fetch_number("n->; nanmin(a)", 1, &elements, low));
    if (isnan(*high))
        TRY(fetch_number("n->; nanmax(a)", 1, &elements, high));
    if (!is_given && *low > *high) {
        *low = 0;
        *high = 1;
    }
    if (!isfinite(*high - *low) || *low > *high)
        return fail(
            VKE_ERROR_ARGUMENT,
            "histogram: the range from %g to %g is not finite and ascending: give one that is",
            *low, *high);
    if (*low == *high) {
        *low -= 0.5;
        *high += 0.5;
    }
    return VKE_OK;
}

// The quotient can be one off for an element beside an edge, so that is then compared with the
// edges, computed just as those that are returned.
static vke_status place_evenly(struct histogram *histogram, double low, double high,
                               vke_tensor **edges)
{
    TRY(settle_range(histogram->elements, &low, &high));
    int64_t bins = histogram->bins;
    vke_dtype dtype = histogram->elements->dtype == VKE_F32 ? VKE_F32 : VKE_F64;
    double width = (high - low) / (double)bins;
    if (width <= fmax(-low, high) * (dtype == VKE_F32 ? FLT_EPSILON : DBL_EPSILON) ||
        (dtype == VKE_F32 && fmax(high, 0) - fmin(low, 0) > FLT_MAX))
        return fail(VKE_ERROR_ARGUMENT,
                    "histogram: %s cannot tell apart %" PRId64
                    " bins from %g to %g: give another range, or fewer bins",
                    dtype_facts[dtype].name, bins, low, high);
    struct literal first = literal_of_real(low), last = literal_of_real(high);
    struct literal step = literal_of_real(width);
    struct text spec = {0};
    text_format(&spec,
                "n->n; let low = %s; let step = %s; let top = %" PRId64 ";"
                "let k = clip(floor((a - low) / step), 0, top);"
                "where(a >= low and a <= %s,"
                "      k - (a < k * step + low) + (k < top and a >= (k + 1) * step + low), -1)",
                first.text, step.text, bins - 1, last.text);
    TRY(run_written_into(&spec, 1, &histogram->elements, histogram->places));
    if (!edges)
        return VKE_OK;
    TRY(tensor_allocate(vke_tensor_device(histogram->places), dtype, 1, &(int64_t){bins + 1},
                        edges));
    text_format(&spec, "->k; k=%" PRId64 "; where(index(k) < %" PRId64 ", index(k) * %s + %s, %s)",
                bins + 1, bins, step.text, first.text, last.text);
    return run_written_into(&spec, 0, NULL, *edges);
}

vke_status vke_histogram(vke_tensor *tensor, vke_tensor *weights, int64_t bins, double low,
                         double high, vke_tensor **counts, vke_tensor **edges)
{
    if (edges)
        *edges = NULL;
    BEGIN_OPERATION(tensor, counts);
    struct histogram histogram = {.bins = bins};
    vke_status status = begin_histogram(tensor, weights, &histogram);
    if (status == VKE_OK)
        status = place_evenly(&histogram, low, high, edges);
    status = finish_histogram(status, &histogram, counts);
    return edges ? tensor_keep_if(status, edges) : status;
}

static vke_status place_between(struct histogram *histogram, vke_tensor *edges)
{
    double ascends = 0;
    TRY(check_operand_kind("histogram", edges, KIND_REAL));
    TRY(fetch_number("[i+1],[i]->; all(a >= b)", 2, (vke_tensor *[]){edges, edges}, &ascends));
    if (ascends == 0)
        return fail(VKE_ERROR_ARGUMENT, "histogram: the edges must ascend");
    struct text spec = {0};
    text_format(&spec,
                "n,[e],[%" PRId64 "]->n; e=%" PRId64 "; where(a <= c, sum[e](a >= b) - 1, -1)",
                histogram->bins, histogram->bins);
    return run_written_into(&spec, 3, (vke_tensor *[]){histogram->elements, edges, edges},
                            histogram->places);
}

vke_status vke_histogram_between(vke_tensor *tensor, vke_tensor *weights, vke_tensor *edges,
                                 vke_tensor **counts)
{
    BEGIN_OPERATION(tensor, counts);
    REQUIRE(edges);
    if (edges->rank != 1 || edges->shape[0] < 2)
        return fail(VKE_ERROR_SHAPE,
                    "histogram: the edges have the shape %s, but must be a vector of two or more",
                    shape_text_of(edges).text);
    struct histogram histogram = {.bins = edges->shape[0] - 1};
    vke_status status = begin_histogram(tensor, weights, &histogram);
    if (status == VKE_OK)
        status = place_between(&histogram, edges);
    return finish_histogram(status, &histogram, counts);
}
