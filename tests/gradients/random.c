// The seeded specs of tests/vectors/drawn.py, on new operands in f64 and c128, against finite
// differences. VKE_TEST_SEED and VKE_TEST_COUNT choose them, as in tests/einsum/formula_peer.c.
#include "tests/gradients/support.h"
#include "tests/support/files.h"
#include "tests/support/python.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPT (TESTS_FOLDER "/vectors/drawn.py")

TestSuite(random, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static int check_case(const json_t *json, uint64_t state)
{
    const json_t *given = json_object_get(json, "operands");
    const char *spec = json_text_at(json, "spec");
    int count = (int)json_array_size(given);
    // Positions have no gradient.
    if (count == 0 || strstr(spec, "arg"))
        return 0;
    vke_tensor *operands[MAX_OPERANDS] = {0};
    for (int index = 0; index < count; index++) {
        const json_t *operand = json_array_get(given, index);
        operands[index] =
            uniform_tensor(*json_text_at(operand, "dtype") == 'c' ? VKE_C128 : VKE_F64,
                           json_shape(json_object_get(operand, "shape")), -1, 2, &state);
    }
    int compared = expect_like_differences(spec, count, operands);
    for (int index = 0; index < count; index++)
        vke_tensor_release(operands[index]);
    return compared;
}

Test(random, drawn_specs)
{
    char *seed = getenv("VKE_TEST_SEED"), *count = getenv("VKE_TEST_COUNT");
    test_require_numpy();
    test_require_dtype(VKE_C128);
    cr_assert(PYTHON_SUCCEEDS(SCRIPT, "drawn.json", seed ? seed : "1", count ? count : "3"));
    json_t *cases = json_load_file("drawn.json", 0, NULL);
    size_t compared = 0;
    for (size_t index = 0; index < json_array_size(cases); index++) {
        const json_t *json = json_array_get(cases, index);
        compared += check_case(json, json_integer_value(json_object_get(json, "seed")));
    }
    cr_log_info("compared %zu gradients", compared);
    cr_expect_gt(compared, json_array_size(cases) / 2);
    json_decref(cases);
}
