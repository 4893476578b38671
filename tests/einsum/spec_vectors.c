// The specs of tests/vectors/, against what NumPy computed.
#include "tests/support/vectors.h"

static vke_status run_spec(const struct vector *vector, vke_tensor **result)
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

Test(vectors, subscripts)
{
    check_vectors("subscripts.json", run_spec);
}

Test(vectors, extensions)
{
    check_vectors("extensions.json", run_spec);
}

Test(vectors, formulas)
{
    check_vectors("formulas.json", run_spec);
}

Test(vectors, dtypes)
{
    check_vectors("dtypes.json", run_spec);
}

Test(vectors, errors)
{
    check_vectors("errors.json", run_spec);
}

Test(vectors, manual)
{
    check_vectors("manual.json", run_spec);
}
