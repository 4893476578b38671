#include "tests/support/several.h"

#include "einsum/shape.h"

#include <string.h>

static int count_results(const struct several *several)
{
    int count = 0;
    while (count < SEVERAL_MAX_RESULTS && several->results[count].output)
        count++;
    return count;
}

static struct text spec_of(const struct several *several, int first, int end)
{
    struct text spec = {0};
    const char *declarations = several->declarations;
    text_format(&spec, "%s->", several->inputs);
    for (int index = first; index < end; index++)
        text_format(&spec, "%s%s", index > first ? "," : "", several->results[index].output);
    // A size is for the one output that needs it, and the others would refuse it.
    if (declarations && (declarations[1] != '=' || strchr(spec.data, *declarations)))
        text_format(&spec, "; %s", declarations);
    for (int index = first; index < end && several->results[index].formula; index++)
        text_format(&spec, "%s %s", index > first ? "," : ";", several->results[index].formula);
    return spec;
}

struct text several_spec(const struct several *several)
{
    return spec_of(several, 0, count_results(several));
}

void expect_single_results(const struct several *several, int count, vke_tensor *const operands[],
                           vke_tensor *const results[], double tolerance)
{
    struct text whole = several_spec(several);
    for (int index = 0; index < count_results(several); index++) {
        struct text spec = spec_of(several, index, index + 1);
        vke_tensor *expected = NULL, *result = results[index];
        MUST(reference_tensor(spec.data, count, operands, VKE_F32, &expected));
        cr_assert(vke_tensor_dtype(result) == vke_tensor_dtype(expected) &&
                      shapes_equal(vke_tensor_rank(result), vke_tensor_shape(result),
                                   vke_tensor_rank(expected), vke_tensor_shape(expected)),
                  "result %d of %s has another dtype or shape", index, whole.data);
        element *values = tensor_elements(expected);
        text_format(&spec, ", as part of %s,", whole.data);
        expect_elements(spec.data, result, values, tolerance);
        free(values);
        vke_tensor_release(expected);
        text_free(&spec);
    }
    text_free(&whole);
}

void expect_like_single_specs(const struct several *several, int count,
                              vke_tensor *const operands[], double tolerance)
{
    struct text spec = several_spec(several);
    vke_tensor *results[SEVERAL_MAX_RESULTS] = {0};
    cr_assert(vke_einsum_many(spec.data, count, operands, count_results(several), results) ==
                  VKE_OK,
              "%s: %s", spec.data, vke_last_error());
    expect_single_results(several, count, operands, results, tolerance);
    for (int index = 0; index < SEVERAL_MAX_RESULTS; index++)
        vke_tensor_release(results[index]);
    text_free(&spec);
}
