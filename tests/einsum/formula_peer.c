// Random specs against NumPy. tests/vectors/drawn.py draws them and works out their results from
// docs/spec.md, so that a fault of the parser or the binder cannot be on both sides.
//
// VKE_TEST_SEED is the seed of the first case, and VKE_TEST_COUNT the number of cases. A failure
// names its case's own seed, which repeats it with a count of 1.
#include "tests/support/files.h"
#include "tests/support/python.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <stdlib.h>

#define SCRIPT (TESTS_FOLDER "/vectors/drawn.py")
#define CASES "drawn.json"

TestSuite(formula_peer, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static char *setting(const char *name, char *otherwise)
{
    char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void check_drawn(char *usual_count, vector_runner run)
{
    test_require_numpy();
    cr_assert(PYTHON_SUCCEEDS(SCRIPT, CASES, setting("VKE_TEST_SEED", "1"),
                              setting("VKE_TEST_COUNT", usual_count)));
    check_vectors_in(".", CASES, run);
}

static vke_status run_reference(const struct vector *vector, vke_tensor **result)
{
    return reference_tensor(json_text_at(vector->json, "spec"), vector->count, vector->operands,
                            vector->dtype, result);
}

// This compiles no shaders, and so affords many more cases.
Test(formula_peer, bound_and_evaluated_by_the_reference)
{
    if (*setting("VKE_TEST_PROFILE", ""))
        cr_skip_test("binding is the same on every device");
    check_drawn("1000", run_reference);
}

Test(formula_peer, run_on_the_device)
{
    check_drawn("30", run_spec);
}
