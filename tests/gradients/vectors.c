// Conventions, against what PyTorch's autograd gave in tests/vectors/gradients.py.
// VKE_TEST_GRADIENTS names another such file, such as one from drawn_gradients.py there.
#include "tests/gradients/support.h"

#include <stdlib.h>

static vke_status run_gradient(const struct vector *vector, vke_tensor **result)
{
    struct outcome outcome = {0};
    int count = vector->count - 1;
    vke_status status =
        vke_einsum_gradient(json_text_at(vector->json, "spec"), count, vector->operands,
                            vector->operands[count], NULL, &outcome.value, outcome.gradients);
    *result = vke_tensor_retain(
        outcome.gradients[json_integer_value(json_object_get(vector->json, "of"))]);
    outcome_release(&outcome);
    return status;
}

Test(vectors, autograd)
{
    const char *other = getenv("VKE_TEST_GRADIENTS");
    if (other)
        check_vectors_in(*other == '/' ? "" : ".", other, run_gradient);
    else
        check_vectors("gradients.json", run_gradient);
}
