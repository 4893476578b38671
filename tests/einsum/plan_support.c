#include "tests/einsum/plan_support.h"

#include <stdlib.h>
#include <string.h>

struct plan_case case_of(const char *spec, const char *sizes, vke_dtype dtype)
{
    struct plan_case made = {spec};
    uint64_t state = strlen(spec);
    for (const char *letter = spec; made.count == 0 || *letter == ','; made.count++) {
        struct shape shape = {0};
        for (letter += made.count > 0; *letter != ',' && *letter != '-'; letter++)
            shape.extents[shape.rank++] = strtoll(strchr(sizes, *letter) + 2, NULL, 10);
        made.operands[made.count] = small_whole_tensor(dtype, shape, &state);
    }
    return made;
}

void case_release(struct plan_case *made)
{
    while (made->count > 0)
        vke_tensor_release(made->operands[--made->count]);
}

vke_plan *case_plan(const struct plan_case *made, vke_plan_params params)
{
    vke_plan *plan = NULL;
    params.struct_size = sizeof params;
    params.spec = made->spec;
    params.operand_count = made->count;
    params.operands = made->operands;
    MUST(vke_plan_create(test_device(), &params, &plan));
    return plan;
}

void case_expect(const struct plan_case *made, vke_tensor *result, double tolerance)
{
    element *expected = reference_einsum(made->spec, made->count, made->operands);
    expect_elements(made->spec, result, expected, tolerance);
    free(expected);
    vke_tensor_release(result);
}

vke_device_statistics statistics_now(void)
{
    vke_device_statistics statistics = {sizeof statistics};
    MUST(vke_device_get_statistics(test_device(), &statistics));
    return statistics;
}
