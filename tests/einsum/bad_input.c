// Null pointers and values out of range, given to the public functions. spec_language.c has the
// limits of specs.
#include "einsum/spec/spec.h"
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/usage.h"
#include "tests/support/vectors.h"

#include <stdlib.h>
#include <string.h>

TestSuite(bad_input, .fini = release_kept);

static vke_tensor *result;

// A failure must also clear the result, where the call was given its place.
#define EXPECT_NO_RESULT(call, status, text)                                                       \
    (result = (vke_tensor *)&result, EXPECT_REFUSED(call, status, text), expect_cleared(#call))
#define EXPECT_NULL_NAMED(call) EXPECT_NO_RESULT(call, VKE_ERROR_ARGUMENT, "null")
// For a function of a tensor, then the arguments given, then a result.
#define EXPECT_ENDS_CHECKED(function, first, ...)                                                  \
    (EXPECT_NULL_NAMED(function(NULL, __VA_ARGS__, &result)),                                      \
     EXPECT_NULL_NAMED(function(first, __VA_ARGS__, NULL)))

static void expect_cleared(const char *call)
{
    cr_expect(!strstr(call, "&result") || !result, "%s leaves its result set", call);
}

Test(bad_input, null_handles_give_nothing)
{
    vke_device_list_release(NULL);
    vke_device_release(NULL);
    vke_tensor_release(NULL);
    cr_expect(vke_device_list_count(NULL) == 0 && !vke_device_list_get(NULL, 0));
    cr_expect(!vke_device_get_info(NULL) && !vke_tensor_device(NULL) && !vke_tensor_retain(NULL));
    cr_expect(!vke_tensor_shape(NULL) && !vke_tensor_strides(NULL));
    cr_expect(vke_tensor_rank(NULL) == 0 && vke_tensor_size(NULL) == 0);
    cr_expect_eq(vke_tensor_dtype(NULL), 0);
    cr_expect_not(vke_last_error_span(NULL, NULL));
    cr_expect_str_eq(vke_last_error(), "");
}

static void refuse_null_for_devices(vke_device *device)
{
    vke_device_statistics statistics = {sizeof statistics};
    EXPECT_NULL_NAMED(vke_dtype_from_name(NULL, &(vke_dtype){0}));
    EXPECT_NULL_NAMED(vke_dtype_from_name("f32", NULL));
    EXPECT_NULL_NAMED(vke_device_list_create(NULL));
    EXPECT_NULL_NAMED(vke_device_open(NULL, NULL));
    EXPECT_NULL_NAMED(vke_device_wait(NULL));
    EXPECT_NULL_NAMED(vke_device_trim(NULL));
    EXPECT_NULL_NAMED(vke_device_set_progress(NULL, NULL, NULL));
    EXPECT_NULL_NAMED(vke_device_set_log(NULL, 0, NULL, NULL));
    EXPECT_NULL_NAMED(vke_tune(NULL, NULL));
    EXPECT_NULL_NAMED(vke_tune_reset(NULL));
    EXPECT_NULL_NAMED(vke_device_get_statistics(NULL, &statistics));
    EXPECT_NULL_NAMED(vke_device_get_statistics(device, NULL));
    EXPECT_REFUSED(vke_device_get_statistics(device, &(vke_device_statistics){0}),
                   VKE_ERROR_ARGUMENT, "struct_size");
}

static void refuse_null_for_tensors(vke_device *device, vke_tensor *tensor, const int64_t *one)
{
    float value = 1;
    EXPECT_ENDS_CHECKED(vke_tensor_create, device, VKE_F32, 1, one);
    EXPECT_ENDS_CHECKED(vke_tensor_from_host, device, VKE_F32, 1, one, &value);
    EXPECT_NULL_NAMED(vke_tensor_from_host(device, VKE_F32, 1, one, NULL, &result));
    EXPECT_NULL_NAMED(vke_tensor_to_host(NULL, &value, sizeof value));
    EXPECT_NULL_NAMED(vke_tensor_to_host(tensor, NULL, sizeof value));
    EXPECT_ENDS_CHECKED(vke_tensor_view, tensor, 1, one, one, 0);
    EXPECT_NULL_NAMED(vke_tensor_view(tensor, 1, one, NULL, 0, &result));
    EXPECT_ENDS_CHECKED(vke_einsum, "i", 1, &tensor);
    EXPECT_NULL_NAMED(vke_einsum("i", 1, NULL, &result));
    EXPECT_NULL_NAMED(vke_einsum("i,i", OPERANDS(tensor, NULL), &result));
    EXPECT_NULL_NAMED(vke_einsum_into(NULL, 1, &tensor, tensor));
    EXPECT_NULL_NAMED(vke_einsum_into("i", 1, NULL, tensor));
    EXPECT_NULL_NAMED(vke_einsum_into("i", OPERANDS(NULL), tensor));
    EXPECT_NULL_NAMED(vke_einsum_into("i", 1, &tensor, NULL));
    EXPECT_ENDS_CHECKED(vke_einsum_view, "i", tensor);
    EXPECT_NULL_NAMED(vke_einsum_view("i", NULL, &result));
    EXPECT_ENDS_CHECKED(vke_npy_load, device, "a.npy", 0);
    EXPECT_NULL_NAMED(vke_npy_load(device, NULL, 0, &result));
    EXPECT_NULL_NAMED(vke_npy_save(NULL, "a.npy", 0));
    EXPECT_NULL_NAMED(vke_npy_save(tensor, NULL, 0));
}

static void refuse_null_for_arithmetic(vke_tensor *tensor)
{
    vke_status (*const binary[])(vke_tensor *, vke_tensor *, vke_tensor **) = {
        vke_matmul, vke_add, vke_subtract, vke_multiply, vke_divide};
    for (int index = 0; index < COUNT_OF(binary); index++) {
        EXPECT_ENDS_CHECKED(binary[index], tensor, tensor);
        EXPECT_NULL_NAMED(binary[index](tensor, NULL, &result));
    }
    vke_status (*const folds[])(vke_tensor *, int, const int *, bool, vke_tensor **) = {
        vke_sum,    vke_prod,   vke_mean,   vke_max,  vke_min, vke_nanmax,
        vke_nanmin, vke_argmax, vke_argmin, vke_norm, vke_any, vke_all};
    for (int index = 0; index < COUNT_OF(folds); index++) {
        EXPECT_ENDS_CHECKED(folds[index], tensor, 1, (int[]){0}, false);
        EXPECT_NULL_NAMED(folds[index](tensor, 1, NULL, false, &result));
    }
    EXPECT_ENDS_CHECKED(vke_softmax, tensor, 1, (int[]){0});
    EXPECT_NULL_NAMED(vke_softmax(tensor, 1, NULL, &result));
    EXPECT_ENDS_CHECKED(vke_apply_scalar, tensor, VKE_ADD, vke_real(1));
    EXPECT_NULL_NAMED(vke_apply_vector_in_place(NULL, VKE_ADD, tensor, 0));
    EXPECT_NULL_NAMED(vke_apply_vector_in_place(tensor, VKE_ADD, NULL, 0));
}

static void refuse_null_for_rearranging(vke_tensor *tensor, const int64_t *one)
{
    const int axis = 0;
    EXPECT_NULL_NAMED(vke_transpose(NULL, &result));
    EXPECT_NULL_NAMED(vke_transpose(tensor, NULL));
    EXPECT_ENDS_CHECKED(vke_permute, tensor, 1, &axis);
    EXPECT_NULL_NAMED(vke_permute(tensor, 1, NULL, &result));
    EXPECT_ENDS_CHECKED(vke_slice, tensor, 0, 0, 1, 1);
    EXPECT_ENDS_CHECKED(vke_select, tensor, 0, 0);
    EXPECT_ENDS_CHECKED(vke_unsqueeze, tensor, 0);
    EXPECT_ENDS_CHECKED(vke_reshape, tensor, 1, one);
    EXPECT_NULL_NAMED(vke_reshape(tensor, 1, NULL, &result));
    EXPECT_ENDS_CHECKED(vke_flatten, tensor, 0);
    EXPECT_ENDS_CHECKED(vke_cast, tensor, VKE_I32);
    EXPECT_ENDS_CHECKED(vke_pixel_shuffle, tensor, 1);
    EXPECT_ENDS_CHECKED(vke_roll, tensor, 1, one, &axis);
    EXPECT_NULL_NAMED(vke_roll(tensor, 1, NULL, &axis, &result));
    EXPECT_NULL_NAMED(vke_concat(1, NULL, 0, &result));
    EXPECT_NULL_NAMED(vke_concat(OPERANDS(tensor, NULL), 0, &result));
    EXPECT_NULL_NAMED(vke_concat(1, &tensor, 0, NULL));
    EXPECT_NULL_NAMED(vke_meshgrid(1, NULL, VKE_GRID_XY, &result));
    EXPECT_NULL_NAMED(vke_meshgrid(OPERANDS(NULL), VKE_GRID_XY, &result));
    EXPECT_NULL_NAMED(vke_meshgrid(1, &tensor, VKE_GRID_XY, NULL));
}

static void refuse_null_for_plans(vke_device *device, vke_tensor *tensor)
{
    vke_plan *plan = NULL;
    vke_plan_params params = {sizeof params, "i", .operand_count = 1, .operands = &tensor};
    EXPECT_NULL_NAMED(vke_plan_create(NULL, &params, &plan));
    EXPECT_NULL_NAMED(vke_plan_create(device, NULL, &plan));
    EXPECT_NULL_NAMED(vke_plan_create(device, &params, NULL));
    MUST(vke_plan_create(device, &params, &plan));
    EXPECT_NULL_NAMED(vke_plan_check(NULL));
    EXPECT_ENDS_CHECKED(vke_plan_run, plan, 1, &tensor, NULL);
    EXPECT_NULL_NAMED(vke_plan_run(plan, 1, NULL, NULL, &result));
    EXPECT_NULL_NAMED(vke_plan_run(plan, OPERANDS(NULL), NULL, &result));
    EXPECT_NULL_NAMED(vke_plan_run_into(NULL, 1, &tensor, NULL, tensor));
    EXPECT_NULL_NAMED(vke_plan_run_into(plan, 1, NULL, NULL, tensor));
    EXPECT_NULL_NAMED(vke_plan_run_into(plan, 1, &tensor, NULL, NULL));
    cr_expect(!vke_plan_get_info(NULL) && !vke_plan_get_step(NULL, 0));
    cr_expect(!vke_plan_get_step(plan, -1) && !vke_plan_get_step(plan, INT32_MAX));
    vke_plan_release(plan);
    vke_plan_release(NULL);

    const vke_plan_params hollow[] = {
        {sizeof params, "i", .operand_count = 1, .operands = (vke_tensor *[]){NULL}},
        {sizeof params, "i", .operand_count = 1, .ranks = (int[]){1},
         .shapes = (const int64_t *[]){NULL}},
        {sizeof params, .labels = (const int *[]){NULL}, .operand_count = 1, .operands = &tensor},
        {sizeof params, .labels = (const int *[]){(int[]){0}}, .output_rank = 1, .operand_count = 1,
         .operands = &tensor},
        {sizeof params, "i", .operand_count = 1, .operands = &tensor, .sliced_label_count = 1},
    };
    for (int index = 0; index < COUNT_OF(hollow); index++)
        EXPECT_NULL_NAMED(vke_plan_create(device, &hollow[index], &plan));
}

Test(bad_input, null_pointers_are_named)
{
    vke_device *device = test_device();
    vke_tensor *tensor = kept_counting(VKE_F32, SHAPE(1), 0);
    const int64_t one = 1;
    refuse_null_for_devices(device);
    refuse_null_for_tensors(device, tensor, &one);
    refuse_null_for_plans(device, tensor);
    refuse_null_for_arithmetic(tensor);
    refuse_null_for_rearranging(tensor, &one);
    EXPECT_ENDS_CHECKED(vke_zeros, device, VKE_F32, 1, &one);
    EXPECT_ENDS_CHECKED(vke_full, device, VKE_F32, 1, &one, vke_real(1));
    EXPECT_ENDS_CHECKED(vke_identity, device, VKE_F32, 1);
    EXPECT_ENDS_CHECKED(vke_arange, device, VKE_F32, vke_real(0), vke_real(1), vke_real(1));
    EXPECT_ENDS_CHECKED(vke_linspace, device, VKE_F32, 0, 1, 2);
    EXPECT_ENDS_CHECKED(vke_uniform, device, VKE_F32, 1, &one, 1);
    EXPECT_ENDS_CHECKED(vke_normal, device, VKE_F32, 1, &one, 1);
}

static void refuse_creation(vke_dtype dtype, int rank, const int64_t *shape, vke_status status,
                            const char *text)
{
    vke_device *device = test_device();
    const char data = 0; // far too short, so it must not be read
    EXPECT_NO_RESULT(vke_tensor_create(device, dtype, rank, shape, &result), status, text);
    EXPECT_NO_RESULT(vke_tensor_from_host(device, dtype, rank, shape, &data, &result), status,
                     text);
    EXPECT_NO_RESULT(vke_zeros(device, dtype, rank, shape, &result), status, text);
    EXPECT_NO_RESULT(vke_full(device, dtype, rank, shape, vke_real(1), &result), status, text);
    EXPECT_NO_RESULT(vke_uniform(device, dtype, rank, shape, 1, &result), status, text);
    EXPECT_NO_RESULT(vke_normal(device, dtype, rank, shape, 1, &result), status, text);
}

static void refuse_shape(int rank, const int64_t *shape, vke_status status, const char *text)
{
    static const int64_t zeros[VKE_MAX_RANK];
    vke_tensor *scalar = kept_counting(VKE_F32, SCALAR, 0);
    refuse_creation(VKE_F32, rank, shape, status, text);
    EXPECT_NO_RESULT(vke_tensor_view(scalar, rank, shape, zeros, 0, &result), status, text);
}

Test(bad_input, impossible_shapes_and_values_out_of_range)
{
    const int64_t one = 1;
    refuse_shape(1, NULL, VKE_ERROR_ARGUMENT, "null");
    refuse_shape(-1, &one, VKE_ERROR_ARGUMENT, "negative");
    refuse_shape(VKE_MAX_RANK + 1, &one, VKE_ERROR_LIMIT, "limit of 64");
    refuse_shape(INT32_MAX, &one, VKE_ERROR_LIMIT, "limit of 64");
    refuse_shape(2, (int64_t[]){-2, -3}, VKE_ERROR_SHAPE, "negative");
    refuse_shape(2, (int64_t[]){0, INT64_MIN}, VKE_ERROR_SHAPE, "negative");
    // These wrap to 0 and to 1 elements, and to 0 bytes.
    refuse_shape(2, (int64_t[]){4 * GIB, 4 * GIB}, VKE_ERROR_LIMIT, "2^58");
    refuse_shape(2, (int64_t[]){INT64_MAX, INT64_MAX}, VKE_ERROR_LIMIT, "2^58");
    refuse_shape(1, (int64_t[]){(int64_t)1 << 62}, VKE_ERROR_LIMIT, "2^58");
    refuse_creation(VKE_F32, 1, (int64_t[]){test_capabilities()->max_allocation_bytes / 4 + 1},
                    VKE_ERROR_LIMIT, "one allocation");

    static const int no_dtypes[] = {-1, VKE_I8 + 1, 32, INT32_MAX};
    vke_tensor *tensor = kept_counting(VKE_F32, SHAPE(3), 0);
    for (int index = 0; index < COUNT_OF(no_dtypes); index++) {
        vke_dtype dtype = (vke_dtype)no_dtypes[index];
        refuse_creation(dtype, 1, &one, VKE_ERROR_DTYPE, "not a dtype");
        EXPECT_NO_RESULT(vke_cast(tensor, dtype, &result), VKE_ERROR_DTYPE, "not a dtype");
        cr_expect(!vke_dtype_name(dtype) && vke_dtype_size(dtype) == 0);
    }
    EXPECT_REFUSED(vke_dtype_from_name("float", &(vke_dtype){0}), VKE_ERROR_DTYPE, "f16, bf16");
    EXPECT_NO_RESULT(vke_einsum("i", -1, &tensor, &result), VKE_ERROR_ARGUMENT, "negative");
    EXPECT_NO_RESULT(vke_npy_load(test_device(), "a.npy", VKE_NPY_OVERWRITE, &result),
                     VKE_ERROR_ARGUMENT, "flags");
    EXPECT_REFUSED(vke_npy_save(tensor, "a.npy", VKE_NPY_SHARED), VKE_ERROR_ARGUMENT, "flags");

    float values[4] = {7, 7, 7, 7};
    static const size_t wrong_counts[] = {0, 3, 11, 13, 16, SIZE_MAX};
    for (int index = 0; index < COUNT_OF(wrong_counts); index++)
        EXPECT_REFUSED(vke_tensor_to_host(tensor, values, wrong_counts[index]), VKE_ERROR_ARGUMENT,
                       "has 12 bytes");
    cr_expect_eq(values[0], 7);
}

Test(bad_input, tensors_of_two_devices_do_not_mix)
{
    vke_device *other = NULL;
    MUST(vke_device_open(NULL, &other));
    vke_tensor *own = kept_counting(VKE_F32, SHAPE(1), 0);
    vke_tensor *foreign =
        KEPT(vke_tensor_from_host, other, VKE_F32, 1, (int64_t[]){1}, &(float){1});
    vke_device_release(other);
    EXPECT_NO_RESULT(vke_einsum("i,i", OPERANDS(own, foreign), &result), VKE_ERROR_ARGUMENT,
                     "another device");
    EXPECT_REFUSED(vke_einsum_into("i", 1, &own, foreign), VKE_ERROR_ARGUMENT, "another device");
    EXPECT_NO_RESULT(vke_concat(OPERANDS(own, foreign), 0, &result), VKE_ERROR_ARGUMENT,
                     "another device");
}

// Broadcast views make vast operands from one element.
static vke_tensor *vast(struct shape shape)
{
    static const int64_t zeros[VKE_MAX_RANK];
    return KEPT(vke_tensor_view, kept_counting(VKE_F32, SCALAR, 1), shape.rank, shape.extents,
                zeros, 0);
}

Test(bad_input, vast_work_is_refused_before_any_is_done)
{
    vke_tensor *line = vast(SHAPE(MIB)), *square = vast(SHAPE(256 * MIB, 256 * MIB));
    struct shape highest = {VKE_MAX_RANK};
    for (int axis = 0; axis < VKE_MAX_RANK; axis++)
        highest.extents[axis] = 1;
    vke_device_statistics before = {sizeof before}, after = before;
    MUST(vke_device_get_statistics(test_device(), &before));
    int64_t resident = peak_resident_bytes();

    static const struct {
        const char *spec, *limit;
    } cases[] = {
        {"i,j->ij", "one allocation"},
        {"i,j->ijk; k=1000000000000", "2^58"},
        {"i,j->ijk; k=1000", "one allocation"},
        {"i,j->(ijk); k=9223372036854775807", "2^63"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        cr_expect_eq(vke_einsum(cases[index].spec, OPERANDS(line, line), &result), VKE_ERROR_LIMIT);
        cr_expect(strstr(vke_last_error(), cases[index].limit), "%s", vke_last_error());
    }
    EXPECT_NO_RESULT(
        vke_einsum("i,j,k->; sum(sin(a + b + c))", OPERANDS(line, line, line), &result),
        VKE_ERROR_LIMIT, "limit");
    EXPECT_NO_RESULT(vke_einsum("...->... .", OPERANDS(vast(highest)), &result), VKE_ERROR_LIMIT,
                     "limit of 64");
    EXPECT_NO_RESULT(vke_einsum("ij->", 1, &square, &result), VKE_ERROR_LIMIT, "limit");
    EXPECT_NO_RESULT(vke_cast(square, VKE_I32, &result), VKE_ERROR_LIMIT, "one allocation");
    EXPECT_NO_RESULT(vke_identity(test_device(), VKE_F32, 256 * MIB, &result), VKE_ERROR_LIMIT,
                     "one allocation");
    EXPECT_NO_RESULT(vke_einsum("ij,ij->; sum(sin(a + b))", OPERANDS(square, square), &result),
                     VKE_ERROR_LIMIT, "limit");

    MUST(vke_device_get_statistics(test_device(), &after));
    cr_expect_eq(after.pipelines_created, before.pipelines_created);
    cr_expect_lt(peak_resident_bytes() - resident, 16 * MIB);
}

// Code point 0x10000 and up, in UTF-8.
static void append_label(struct text *spec, int number)
{
    int code = 0x10000 + number;
    text_format(spec, "\xF0%c%c%c", 0x80 | code >> 12, 0x80 | (code >> 6 & 63), 0x80 | (code & 63));
}

// A ring of matrices, each with labels of its own. They swap two places, so an even number of them
// has a trace of 2.
Test(bad_input, the_most_operands_work_and_one_more_is_refused)
{
    static vke_tensor *operands[SPEC_MAX_OPERANDS + 1];
    vke_device *device = NULL; // without the validation layer, which is slow for so many steps
    MUST(vke_device_open(NULL, &device));
    vke_tensor *swap =
        KEPT(vke_tensor_from_host, device, VKE_F32, 2, (int64_t[]){2, 2}, (float[]){0, 1, 1, 0});
    vke_device_release(device);
    struct text spec = {0};
    for (int index = 0; index < SPEC_MAX_OPERANDS; index++) {
        operands[index] = operands[index + 1] = swap;
        text_format(&spec, "%s", index > 0 ? "," : "");
        append_label(&spec, index);
        append_label(&spec, (index + 1) % SPEC_MAX_OPERANDS);
    }
    expect_elements("the trace", KEPT(vke_einsum, spec.data, SPEC_MAX_OPERANDS, operands),
                    (element[]){2}, 0);
    text_format(&spec, ",ab");
    EXPECT_NO_RESULT(vke_einsum(spec.data, SPEC_MAX_OPERANDS + 1, operands, &result),
                     VKE_ERROR_LIMIT, "limit of 100000");
    text_free(&spec);
}

Test(bad_input, repeating_all_operands_has_a_limit)
{
    enum { COUNT = 1000, REPEATS = 300 };
    static vke_tensor *operands[COUNT];
    vke_tensor *one = tensor_of(VKE_F32, SCALAR, (element[]){1});
    struct text spec = {0};
    for (int index = 0; index < COUNT; index++) {
        operands[index] = one;
        text_format(&spec, "%s", index + 1 < COUNT ? "," : "->; sum(1");
    }
    for (int index = 0; index < REPEATS; index++)
        text_format(&spec, " * multiply(...)");
    text_format(&spec, ")");
    cr_expect_eq(vke_einsum(spec.data, COUNT, operands, &result), VKE_ERROR_LIMIT);
    cr_expect_not_null(strstr(vke_last_error(), "262144"));
    text_free(&spec);
    vke_tensor_release(one);
}
