#include "tests/support/vectors.h"

#include "einsum/shape.h"
#include "tests/support/reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long double json_part(const json_t *json)
{
    if (json_is_integer(json))
        return json_integer_value(json);
    return json_is_string(json) ? strtod(json_string_value(json), NULL) : json_number_value(json);
}

element json_element(const json_t *json)
{
    if (!json_is_object(json))
        return json_part(json);
    return __builtin_complex(json_part(json_object_get(json, "re")),
                             json_part(json_object_get(json, "im")));
}

struct shape json_shape(const json_t *json)
{
    struct shape shape = {(int)json_array_size(json)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = json_integer_value(json_array_get(json, axis));
    return shape;
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static vke_dtype dtype_of(const json_t *tensor)
{
    vke_dtype dtype = VKE_F32;
    if (tensor)
        MUST(vke_dtype_from_name(json_text_at(tensor, "dtype"), &dtype));
    return dtype;
}

static element *elements_of(const json_t *tensor)
{
    const json_t *data = json_object_get(tensor, "data");
    element *values = calloc(json_array_size(data) + 1, sizeof *values);
    for (size_t index = 0; values && index < json_array_size(data); index++)
        values[index] = json_element(json_array_get(data, index));
    return values;
}

void expect_refusal(const char *what, vke_status status, vke_status expected, const char *text,
                    size_t start, size_t end)
{
    size_t blamed_start = 0, blamed_end = 0;
    const char *message = status == VKE_OK ? "" : vke_last_error();
    vke_last_error_span(&blamed_start, &blamed_end);
    cr_expect(status == expected && strstr(message, text), "%s gave %d, \"%s\", not %d, \"%s\"",
              what, status, message, expected, text);
    cr_expect(blamed_start == start && blamed_end == end, "%s blames %zu to %zu, not %zu to %zu",
              what, blamed_start, blamed_end, start, end);
    char position[48];
    (void)snprintf(position, sizeof position, end > 0 ? "at position %zu " : "at position", start);
    cr_expect((strstr(message, position) != NULL) == (end > 0), "%s: %s", what, message);
}

static void check_error(const char *what, const json_t *error, vke_status status)
{
    static const char *const names[] = {[VKE_ERROR_SPEC] = "spec",
                                        [VKE_ERROR_SHAPE] = "shape",
                                        [VKE_ERROR_DTYPE] = "dtype",
                                        [VKE_ERROR_LIMIT] = "limit",
                                        [VKE_ERROR_INDEX] = "index"};
    vke_status expected = VKE_ERROR_SPEC;
    while (expected < VKE_ERROR_INDEX &&
           (!names[expected] || strcmp(names[expected], json_text_at(error, "status")) != 0))
        expected++;
    struct shape span = json_shape(json_object_get(error, "span"));
    expect_refusal(what, status, expected, json_text_at(error, "message"), span.extents[0],
                   span.extents[1]);
}

static void check_result(const char *what, const struct vector *vector, const vke_tensor *result)
{
    int rank = vke_tensor_rank(result);
    if (vke_tensor_dtype(result) != vector->dtype ||
        !shapes_equal(rank, vke_tensor_shape(result), vector->shape.rank, vector->shape.extents)) {
        cr_expect_fail("%s gave %s of shape %s", what, vke_dtype_name(vke_tensor_dtype(result)),
                       shape_text(rank, vke_tensor_shape(result)).text);
        return;
    }
    element *expected = elements_of(json_object_get(vector->json, "result"));
    expect_elements(what, result, expected,
                    json_number_value(json_object_get(vector->json, "tolerance")));
    free(expected);
}

static bool device_can_run(const json_t *json)
{
    const json_t *operands = json_object_get(json, "operands");
    bool can_run = test_has_dtype(dtype_of(json_object_get(json, "result")));
    for (size_t index = 0; index < json_array_size(operands); index++)
        can_run = can_run && test_has_dtype(dtype_of(json_array_get(operands, index)));
    return can_run;
}

static void check_vector(const char *what, const json_t *json, vector_runner run)
{
    const json_t *operands = json_object_get(json, "operands"),
                 *expected = json_object_get(json, "result");
    struct vector vector = {json, (int)json_array_size(operands), .dtype = dtype_of(expected),
                            .shape = json_shape(json_object_get(expected, "shape"))};
    cr_assert_leq(vector.count, VECTOR_MAX_OPERANDS);
    for (int index = 0; index < vector.count; index++) {
        const json_t *operand = json_array_get(operands, index);
        element *values = elements_of(operand);
        vector.operands[index] =
            tensor_of(dtype_of(operand), json_shape(json_object_get(operand, "shape")), values);
        free(values);
    }
    vke_tensor *result = NULL;
    vke_status status = run(&vector, &result);
    // Only the result's dtype was known beforehand, and argmax may hide a wider one.
    if (expected && status == VKE_ERROR_UNSUPPORTED && strstr(vke_last_error(), "are promoted"))
        cr_log_warn("%s: skipped, as it computes in a dtype that this device lacks", what);
    else if (!expected)
        check_error(what, json_object_get(json, "error"), status);
    else if (status != VKE_OK)
        cr_expect_fail("%s: %s", what, vke_last_error());
    else
        check_result(what, &vector, result);
    vke_tensor_release(result);
    for (int index = 0; index < vector.count; index++)
        vke_tensor_release(vector.operands[index]);
}

vke_status run_spec(const struct vector *vector, vke_tensor **result)
{
    const char *spec = json_text_at(vector->json, "spec");
    const json_t *into = json_object_get(vector->json, "into");
    if (!into)
        return vke_einsum(spec, vector->count, vector->operands, result);
    if (json_is_integer(into))
        *result = vke_tensor_retain(vector->operands[json_integer_value(into)]);
    else
        MUST(vke_tensor_create(test_device(), vector->dtype, vector->shape.rank,
                               vector->shape.extents, result));
    return vke_einsum_into(spec, vector->count, vector->operands, *result);
}

void check_vectors_in(const char *folder, const char *file, vector_runner run)
{
    char text[4096];
    (void)snprintf(text, sizeof text, "%s/%s", folder, file);
    json_error_t error;
    json_t *cases = json_load_file(text, 0, &error);
    cr_assert(json_array_size(cases) > 0, "%s: %s", text, error.text);
    int skipped = 0;
    for (size_t index = 0; index < json_array_size(cases); index++) {
        const json_t *json = json_array_get(cases, index);
        const json_t *seed = json_object_get(json, "seed");
        (void)snprintf(text, sizeof text, "%s:%s%lld `%s%s`", file, seed ? " seed " : "",
                       seed ? json_integer_value(seed) : (long long)index + 2,
                       json_text_at(json, "spec"), json_text_at(json, "operation"));
        if (device_can_run(json))
            check_vector(text, json, run);
        else
            skipped++;
    }
    json_decref(cases);
    if (skipped > 0)
        cr_log_warn("%s: skipped %d cases, whose dtypes this device lacks", file, skipped);
}

void check_vectors(const char *file, vector_runner run)
{
    check_vectors_in(TESTS_FOLDER "/vectors", file, run);
}
