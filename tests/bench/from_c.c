// Times a product of two square f32 matrices from C, to compare the Python package with.
// Usage: bench_from_c SIDE. For each line of its input it runs one, and prints the seconds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vkeinsum.h>

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int count, char **arguments)
{
    int64_t side = count == 2 ? strtoll(arguments[1], NULL, 10) : 0, shape[] = {side, side};
    vke_device *device = NULL;
    vke_tensor *operands[2] = {0};
    bool failed = vke_device_open(NULL, &device) ||
                  vke_full(device, VKE_F32, 2, shape, vke_real(1), &operands[0]) ||
                  vke_full(device, VKE_F32, 2, shape, vke_real(1), &operands[1]);
    while (!failed && getchar() == '\n') {
        vke_tensor *result = NULL;
        double start = seconds_now();
        failed = vke_einsum("ik,kj->ij", 2, operands, &result);
        vke_tensor_release(result);
        failed = failed || vke_device_wait(device);
        if (!failed)
            printf("%.9f\n", seconds_now() - start);
        fflush(stdout);
    }
    if (failed)
        fprintf(stderr, "%s\n", vke_last_error());
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
    vke_device_release(device);
    return failed;
}
