// A user's program, valid as C and as C++. It succeeds if a matrix product comes out right.
#include <stdio.h>
#include <vkeinsum.h>

int main(void)
{
    const float values[] = {1, 2, 3, 4};
    const int64_t shape[] = {2, 2};
    float square[4] = {0};
    vke_device *device = NULL;
    vke_tensor *matrix = NULL, *product = NULL;

    bool failed = vke_device_open(NULL, &device) ||
                  vke_tensor_from_host(device, VKE_F32, 2, shape, values, &matrix);
    vke_tensor *operands[] = {matrix, matrix};
    failed = failed || vke_einsum("ik,kj->ij", 2, operands, &product) ||
             vke_tensor_to_host(product, square, sizeof square);
    if (failed)
        fprintf(stderr, "%s\n", vke_last_error());
    printf("%g %g %g %g\n", square[0], square[1], square[2], square[3]);

    vke_tensor_release(product);
    vke_tensor_release(matrix);
    vke_device_release(device);
    return failed || square[0] != 7 || square[1] != 10 || square[2] != 15 || square[3] != 22;
}
