// Whole calls on a thread with the stack that musl gives one.
#include "check.h"

#include <pthread.h>
#include <unistd.h>

enum { STACK_BYTES = 128 * 1024, MAX_DEPTH = 128, MAX_NODES = 4096, OPERANDS = 2000 };

static vke_device *device;
static char spec[1 << 16];

// `start`, then `opening` and `closing` each that many `times` around `middle`.
static const char *nest(const char *start, const char *opening, const char *middle,
                        const char *closing, int times)
{
    char *end = stpcpy(spec, start);
    for (int index = 0; index < times; index++)
        end = stpcpy(end, opening);
    end = stpcpy(end, middle);
    for (int index = 0; index < times; index++)
        end = stpcpy(end, closing);
    return spec;
}

// Checks the first element of the result.
static void expect(const char *text, int count, vke_tensor *operand, float expected)
{
    static vke_tensor *operands[OPERANDS];
    vke_tensor *result = NULL, *first = NULL;
    for (int index = 0; index < count; index++)
        operands[index] = operand;
    MUST(vke_einsum(text, count, operands, &result));
    MUST(vke_tensor_view(result, 0, NULL, NULL, 0, &first));
    CHECK(value_of(first) == expected);
    vke_tensor_release(first);
    vke_tensor_release(result);
}

static vke_tensor *ones(int64_t side)
{
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_create(device, VKE_F32, 2, (int64_t[]){side, side}, &tensor));
    MUST(vke_einsum_into("ij->ij; a + 1", 1, &tensor, tensor));
    return tensor;
}

static void save_and_load(vke_tensor *tensor)
{
    char path[] = P_tmpdir "/vkeinsum-XXXXXX";
    vke_tensor *loaded = NULL;
    CHECK(close(mkstemp(path)) == 0);
    MUST(vke_npy_save(tensor, path, VKE_NPY_OVERWRITE));
    MUST(vke_npy_load(device, path, VKE_NPY_SHARED, &loaded));
    CHECK(unlink(path) == 0 && vke_tensor_size(loaded) == vke_tensor_size(tensor));
    vke_tensor_release(loaded);
}

static void make_calls(vke_tensor *small)
{
    vke_tensor *large = ones(256);
    expect("ik,kj->ij", 2, large, 256);
    expect("ij->ij; softmax[j](a)", 1, large, 1.0F / 256);
    expect(nest("ij->ij; ", "", "a", "+a", MAX_NODES / 2 - 1), 1, small, MAX_NODES / 2.0F);
    expect(nest("", "ij,", "ij->i", "", OPERANDS - 1), OPERANDS, small, 2);
    vke_tune_params params = {sizeof params, "ij->ji", 1, &large};
    MUST(vke_tune(device, &params));
    save_and_load(large);
    vke_tensor_release(large);
}

static void nest_deeply(vke_tensor *small)
{
    expect(nest("ij->ij; ", "(", "a", ")", MAX_DEPTH - 2), 1, small, 1);
    expect(nest("ij->ij; ", "abs(", "a", ")", MAX_DEPTH - 2), 1, small, 1);
    expect(nest("ij->ij; ", "a < a + a * abs(", "a", ")", MAX_DEPTH - 2), 1, small, 1);
    expect(nest("ij->ij; ", "a * (a * ", "a", ")", MAX_DEPTH - 2), 1, small, 1);
    expect(nest("ij->ij; ", "", "a", " * a", MAX_NODES / 2 - 1), 1, small, 1);
    expect(nest("ij->ij; sum[j](", "a * ", "a)", "", MAX_NODES / 2 - 2), 1, small, 2);
    expect(nest("ij->ij; ", "-", "a", "", MAX_DEPTH - 2), 1, small, 1);
    expect(nest("ij->ij; ", "max[j](a * ", "a", ")", MAX_DEPTH - 2), 1, small, 1);
    vke_tensor *result = NULL;
    CHECK(vke_einsum(nest("ij->ij; ", "(", "a", ")", MAX_NODES), 1, &small, &result) ==
          VKE_ERROR_LIMIT);
}

static void *run_case(void *name)
{
    MUST(vke_device_open(NULL, &device));
    vke_tensor *small = ones(2);
    (strcmp(name, "calls") == 0 ? make_calls : nest_deeply)(small);
    vke_tensor_release(small);
    vke_device_release(device);
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(count == 2 && pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    // So that no large frame steps over it.
    CHECK(pthread_attr_setguardsize(&attributes, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, run_case, arguments[1]) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    return EXIT_SUCCESS;
}
