// What the vectors cannot say of the named operations: views, aliases, high ranks and refusals.
#include "einsum/shape.h"
#include "einsum/tensor.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <math.h>
#include <stdlib.h>

TestSuite(operations, .fini = release_kept);

// Without a shader, which each new pattern of strides would need.
static int64_t offset_of(const vke_tensor *tensor, int64_t position)
{
    int64_t offset = tensor->offset;
    for (int axis = tensor->rank - 1; axis >= 0; position /= tensor->shape[axis--])
        offset += position % tensor->shape[axis] * tensor->strides[axis];
    return offset;
}

// Whether any strides could give the tensor's elements this shape, by trying the only candidates.
static bool strides_exist(const vke_tensor *tensor, struct shape shape)
{
    int64_t steps[VKE_MAX_RANK], strides[VKE_MAX_RANK];
    shape_row_major_strides(shape.rank, shape.extents, steps);
    for (int axis = 0; axis < shape.rank; axis++)
        strides[axis] = offset_of(tensor, steps[axis]) - tensor->offset;
    vke_tensor candidate = {
        .rank = shape.rank, .offset = tensor->offset, .shape = shape.extents, .strides = strides};
    for (int64_t position = 0; position < vke_tensor_size(tensor); position++)
        if (offset_of(&candidate, position) != offset_of(tensor, position))
            return false;
    return true;
}

Test(operations, reshape_is_a_view_wherever_strides_allow)
{
    vke_tensor *wide = kept_counting(VKE_F32, SHAPE(2, 3, 1, 8), 0);
    vke_tensor *sources[] = {
        KEPT(vke_slice, wide, 3, 0, 4, 1), KEPT(vke_slice, wide, 3, 1, 8, 2),
        KEPT(vke_slice, wide, 3, -1, INT64_MIN, -2),
        KEPT(vke_transpose, kept_counting(VKE_F32, SHAPE(4, 6), 0)),
        KEPT(vke_tensor_view, wide, 3, (int64_t[]){2, 3, 4}, (int64_t[]){0, 0, 1}, 0)};
    const struct shape shapes[] = {SHAPE(24),         SHAPE(6, 4),     SHAPE(4, 6),
                                   SHAPE(3, 2, 2, 2), SHAPE(2, 1, 12), SHAPE(1, 3, 8, 1)};
    for (size_t source = 0; source < sizeof sources / sizeof *sources; source++) {
        element *expected = tensor_elements(sources[source]);
        for (const struct shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes;
             shape++) {
            vke_tensor *result = KEPT(vke_reshape, sources[source], shape->rank, shape->extents);
            bool is_view = result->storage == sources[source]->storage;
            expect_shape(result, *shape);
            cr_expect_eq(is_view, strides_exist(sources[source], *shape));
            for (int position = 0; is_view && position < 24; position++)
                cr_assert_eq(offset_of(result, position), offset_of(sources[source], position));
            if (!is_view)
                expect_elements("a reshaped copy", result, expected, 0);
        }
        free(expected);
    }
}

Test(operations, views_share_memory_and_copies_do_not)
{
    vke_tensor *matrix = kept_counting(VKE_F32, SHAPE(2, 2), 1);
    vke_tensor *copies[] = {KEPT(vke_cast, matrix, VKE_F32), KEPT(vke_concat, 1, &matrix, 0),
                            KEPT(vke_roll, matrix, 0, NULL, NULL)},
               *view = KEPT(vke_unsqueeze, KEPT(vke_transpose, matrix), 0);
    // The vector is a row of the matrix that it changes.
    MUST(vke_apply_vector_in_place(matrix, VKE_SUBTRACT, KEPT(vke_select, matrix, 0, 0), VKE_ROW));
    expect_elements("the view", view, (element[]){0, 2, 0, 2}, 0);
    for (int index = 0; index < 3; index++)
        expect_elements("a copy", copies[index], (element[]){1, 2, 3, 4}, 0);
    expect_elements("a rolled view", KEPT(vke_roll, view, 1, (int64_t[]){1}, (int[]){-1}),
                    (element[]){2, 0, 2, 0}, 0);

    vke_tensor *row = kept_counting(VKE_F32, SHAPE(2), 1), *both[] = {row, row};
    MUST(vke_meshgrid(2, both, VKE_GRID_XY, both));
    expect_elements("the first grid", keep(both[0]), (element[]){1, 2, 1, 2}, 0);
    expect_elements("the second grid", keep(both[1]), (element[]){1, 1, 2, 2}, 0);
    MUST(vke_concat(2, both, 0, &both[0]));
    expect_elements("both", keep(both[0]), (element[]){1, 2, 1, 2, 1, 1, 2, 2}, 0);
}

Test(operations, the_highest_rank)
{
    struct shape shape = {VKE_MAX_RANK};
    for (int axis = 0; axis < VKE_MAX_RANK; axis++)
        shape.extents[axis] = axis == 0 ? 2 : axis == VKE_MAX_RANK - 1 ? 3 : 1;
    vke_tensor *tensor = kept_counting(VKE_F32, shape, 0);
    const int last[] = {VKE_MAX_RANK - 1};
    expect_elements("sum", KEPT(vke_sum, tensor, 1, last, true), (element[]){3, 12}, 0);
    expect_elements("argmax", KEPT(vke_argmax, tensor, VKE_ALL_AXES, NULL, true), (element[]){5},
                    0);
    expect_elements("transpose", KEPT(vke_transpose, tensor), (element[]){0, 3, 1, 4, 2, 5}, 0);
    MUST(vke_apply_vector_in_place(tensor, VKE_SUBTRACT, kept_counting(VKE_F32, SHAPE(3), 0),
                                   VKE_ROW));
    const element third = 1.0L / 3;
    expect_elements("softmax", KEPT(vke_softmax, tensor, 1, last),
                    (element[]){third, third, third, third, third, third}, 1e-7);
    EXPECT_REFUSED(vke_unsqueeze(tensor, 0, next_kept()), VKE_ERROR_LIMIT, "limit of 64");
}

Test(operations, random_numbers_are_those_of_the_formula)
{
    vke_tensor *like = kept_full(VKE_F32, SHAPE(3, 5), 0);
    element *uniform = reference_einsum("ij->ij; uniform(-1)", 1, &like),
            *normal = reference_einsum("ij->ij; normal(7)", 1, &like);
    expect_elements("uniform",
                    KEPT(vke_uniform, test_device(), VKE_F32, 2, like->shape, UINT64_MAX), uniform,
                    0);
    expect_elements("normal", KEPT(vke_normal, test_device(), VKE_F32, 2, like->shape, 7), normal,
                    2e-6);
    free(uniform);
    free(normal);
}

static uint64_t pipelines_after_scaling(int64_t length, double factor)
{
    vke_device_statistics statistics = {sizeof statistics};
    KEPT(vke_apply_scalar, kept_full(VKE_F32, SHAPE(length), -factor), VKE_MULTIPLY,
         vke_real(factor));
    MUST(vke_device_get_statistics(test_device(), &statistics));
    return statistics.pipelines_created;
}

Test(operations, a_new_scalar_compiles_nothing)
{
    uint64_t first = pipelines_after_scaling(64, 0.5);
    cr_expect_eq(pipelines_after_scaling(64, -3), first);
    cr_expect_eq(pipelines_after_scaling(60, INFINITY), first);
}

// Expects the call, with a place for its result added, to be refused and to clear that place.
#define REFUSES(status, text, function, ...)                                                       \
    do {                                                                                           \
        vke_tensor *place = matrix;                                                                \
        EXPECT_REFUSED(function(__VA_ARGS__, &place), VKE_ERROR_##status, text);                   \
        cr_expect_null(place);                                                                     \
    } while (0)

static vke_tensor *matrix, *vector, *integers, *complexes, *scalar, *empty;

static void make_operands(void)
{
    matrix = kept_counting(VKE_F32, SHAPE(2, 3), 0);
    vector = kept_counting(VKE_F32, SHAPE(2), 0);
    integers = kept_counting(VKE_I32, SHAPE(2, 3), 0);
    complexes = kept_counting(VKE_C64, SHAPE(2, 3), 0);
    scalar = kept_counting(VKE_F32, SCALAR, 0);
    empty = kept_counting(VKE_F32, SHAPE(2, 0), 0);
}

static void refuse_arithmetic(void)
{
    REFUSES(SHAPE, "[2, 3] and [2] do not broadcast: axis -1 is 3", vke_add, matrix, vector);
    REFUSES(SHAPE, "has 3 columns, but the second has 2 rows", vke_matmul, matrix, matrix);
    REFUSES(SHAPE, "has 1 columns", vke_matmul, kept_counting(VKE_F32, SHAPE(1), 0), matrix);
    REFUSES(SHAPE, "each needs an axis", vke_matmul, scalar, matrix);
    REFUSES(SHAPE, "axis -3 is 2 in one and 3", vke_matmul,
            kept_counting(VKE_F32, SHAPE(2, 1, 1), 0), kept_counting(VKE_F32, SHAPE(3, 1, 1), 0));
    REFUSES(ARGUMENT, "vke_subtract: `right` is null", vke_subtract, matrix, NULL);
    REFUSES(DTYPE, "range of i32", vke_apply_scalar, integers, VKE_ADD, vke_integer(1LL << 31));
    REFUSES(ARGUMENT, "6 is not a vke_arithmetic", vke_apply_scalar, matrix, 6, vke_real(1));
    EXPECT_REFUSED(vke_apply_vector_in_place(matrix, VKE_ADD, vector, VKE_ROW), VKE_ERROR_SHAPE,
                   "must have the shape [3], not [2]");
    EXPECT_REFUSED(vke_apply_vector_in_place(vector, VKE_ADD, vector, VKE_COLUMN),
                   VKE_ERROR_ARGUMENT, "axis -2 is out of range");
}

static void refuse_reductions(void)
{
    REFUSES(ARGUMENT, "sum: axis 2 is out of range: it must be from -2 to 1", vke_sum, matrix, 1,
            (int[]){2}, false);
    REFUSES(ARGUMENT, "axis 1 is listed twice", vke_prod, matrix, 2, (int[]){1, -1}, false);
    REFUSES(ARGUMENT, "a scalar has no axes", vke_min, scalar, 1, (int[]){0}, false);
    REFUSES(ARGUMENT, "the array of axes is null", vke_max, matrix, 1, NULL, false);
    REFUSES(ARGUMENT, "-2, is negative", vke_max, matrix, -2, NULL, false);
    REFUSES(ARGUMENT, "vke_nanmin: `tensor` is null", vke_nanmin, NULL, 0, NULL, false);
    REFUSES(DTYPE, "softmax does not take c64", vke_softmax, complexes, 0, NULL);
    REFUSES(SHAPE, "axis 1 of the shape [2, 0] is empty", vke_argmax, empty, 1, (int[]){1}, false);
    vke_tensor *vast = KEPT(vke_tensor_view, scalar, 1, (int64_t[]){1LL << 32}, (int64_t[]){0}, 0);
    REFUSES(LIMIT, "argmin over 4294967296 elements", vke_argmin, vast, 1, (int[]){0}, false);
}

static void refuse_rearrangements(void)
{
    REFUSES(ARGUMENT, "a list of 2 axes, not of 1", vke_permute, matrix, 1, (int[]){0});
    REFUSES(ARGUMENT, "listed twice", vke_permute, matrix, 2, (int[]){0, -2});
    REFUSES(ARGUMENT, "the step is 0", vke_slice, matrix, 0, 0, 1, 0);
    REFUSES(ARGUMENT, "position -3 is out of range for axis 0", vke_select, matrix, 0, -3);
    REFUSES(ARGUMENT, "from -3 to 2", vke_unsqueeze, matrix, 3);
    REFUSES(ARGUMENT, "no next to join", vke_flatten, matrix, -1);
    REFUSES(SHAPE, "do not make the shape [4, -1]", vke_reshape, matrix, 2, (int64_t[]){4, -1});
    REFUSES(SHAPE, "may have one -1", vke_reshape, matrix, 2, (int64_t[]){-1, -1});
    REFUSES(SHAPE, "could be any size", vke_reshape, empty, 2, (int64_t[]){0, -1});
    REFUSES(ARGUMENT, "the shape is null", vke_reshape, matrix, 1, NULL);
    REFUSES(DTYPE, "real(a)", vke_cast, complexes, VKE_F32);
    REFUSES(DTYPE, "99 is not a dtype", vke_cast, matrix, 99);
    REFUSES(ARGUMENT, "at least one", vke_concat, 0, NULL, 0);
    REFUSES(SHAPE, "tensor 1 has [2, 0]", vke_concat, OPERANDS(matrix, empty), 0);
    REFUSES(SHAPE, "tensor 1 has [2]", vke_concat, OPERANDS(matrix, vector), 1);
    REFUSES(ARGUMENT, "roll: axis 2", vke_roll, matrix, 1, (int64_t[]){1}, (int[]){2});
    REFUSES(SHAPE, "channels, height and width", vke_pixel_shuffle, matrix, 1);
    REFUSES(ARGUMENT, "less than 1", vke_pixel_shuffle, matrix, 0);
    REFUSES(SHAPE, "no multiple of the square of 2", vke_pixel_shuffle,
            kept_counting(VKE_F32, SHAPE(6, 1, 1), 0), 2);
    // This one is found by the spec's own checks.
    REFUSES(LIMIT, "limit of 2^63 - 1", vke_pixel_shuffle,
            kept_counting(VKE_F32, SHAPE(0, 4, 4), 0), INT64_MAX);
    REFUSES(SHAPE, "vector 0 has the shape [2, 3]", vke_meshgrid, 1, &matrix, VKE_GRID_IJ);
    REFUSES(ARGUMENT, "not a vke_grid_order", vke_meshgrid, 1, &vector, 2);
}

static void refuse_creation(vke_device *device)
{
    vke_scalar zero = vke_integer(0), one = vke_integer(1);
    REFUSES(ARGUMENT, "vke_zeros: `device` is null", vke_zeros, NULL, VKE_F32, 0, NULL);
    REFUSES(SHAPE, "negative", vke_full, device, VKE_F32, 1, (int64_t[]){-1}, one);
    REFUSES(DTYPE, "is not a dtype", vke_full, device, VKE_I8 + 1, 0, NULL, one);
    REFUSES(LIMIT, "2^58", vke_identity, device, VKE_F32, 1LL << 30);
    REFUSES(ARGUMENT, "the step is 0", vke_arange, device, VKE_F32, zero, one, zero);
    REFUSES(ARGUMENT, "the step is 0", vke_arange, device, VKE_I32, zero, one, zero);
    REFUSES(ARGUMENT, "finite", vke_arange, device, VKE_F32, zero, vke_real(INFINITY), one);
    REFUSES(LIMIT, "2^58", vke_arange, device, VKE_F32, zero, one, vke_real(1e-300));
    REFUSES(DTYPE, "range of i32", vke_arange, device, VKE_I32, zero, vke_integer(1LL << 32), one);
    REFUSES(DTYPE, "linspace does not take i32", vke_linspace, device, VKE_I32, 0, 1, 2);
    REFUSES(ARGUMENT, "negative", vke_linspace, device, VKE_F32, 0, 1, -1);
    REFUSES(ARGUMENT, "finite", vke_linspace, device, VKE_F32, 0, NAN, 2);
    REFUSES(DTYPE, "uniform does not take i32", vke_uniform, device, VKE_I32, 0, NULL, 1);
    REFUSES(DTYPE, "normal does not take c64", vke_normal, device, VKE_C64, 0, NULL, 1);
}

Test(operations, errors_speak_of_the_arguments)
{
    make_operands();
    refuse_arithmetic();
    refuse_reductions();
    refuse_rearrangements();
    refuse_creation(test_device());
}

Test(operations, progressions_span_the_whole_range_of_f32)
{
    const double large = 0x1p126;
    const element expected[] = {-3 * large, -2 * large, -large, 0, large, 2 * large, 3 * large};
    vke_tensor *spaced = NULL, *stepped = NULL;
    MUST(vke_linspace(test_device(), VKE_F32, -3 * large, 3 * large, 7, &spaced));
    MUST(vke_arange(test_device(), VKE_F32, vke_real(-3 * large), vke_real(3.5 * large),
                    vke_real(large), &stepped));
    expect_elements("linspace", spaced, expected, 0);
    expect_elements("arange", stepped, expected, 0);
    vke_tensor_release(spaced);
    vke_tensor_release(stepped);
}
