// Tunes the standard set in f32, f16 and f64 and prints the timings. It needs no Python, so it is
// the bundle's benchmark where there is none. Its argument is a limit in seconds; without one it
// only names the device.
#include <stdio.h>
#include <stdlib.h>
#include <vkeinsum.h>

static bool print_result(void *context, const vke_tune_result *result)
{
    *(int *)context += result->rejected;
    printf("%-4s %-21.21s %-24.24s %10.3f %10.3f %6d %6d  %s\n", vke_dtype_name(result->dtype),
           result->spec, result->shapes, result->untuned_seconds * 1e3, result->tuned_seconds * 1e3,
           result->candidates, result->rejected, result->kernel);
    return fflush(stdout) == 0;
}

static vke_status tune(vke_device *device, double max_seconds, int *rejected)
{
    const vke_device_info *info = vke_device_get_info(device);
    printf("%-51s %10s %10s %6s %6s  %s\n", "", "untuned ms", "tuned ms", "tried", "wrong",
           "kernel");
    vke_tune_params params = {
        .struct_size = sizeof params,
        .dtypes = info->dtypes & (1U << VKE_F16 | 1U << VKE_F32 | 1U << VKE_F64),
        .max_seconds = max_seconds,
        .report = print_result,
        .context = rejected,
    };
    return vke_tune(device, &params);
}

int main(int count, char **arguments)
{
    int rejected = 0;
    vke_device *device = NULL;
    vke_status status = vke_device_open(NULL, &device);
    const vke_device_info *info = vke_device_get_info(device);
    if (status == VKE_OK && count > 1)
        status = tune(device, strtod(arguments[1], NULL), &rejected);
    else if (status == VKE_OK)
        printf("vkeinsum %s on %s: %s, %s\n", vke_version(), info->selector, info->name,
               info->driver);
    if (status != VKE_OK)
        (void)fprintf(stderr, "%s\n", vke_last_error());
    vke_device_release(device);
    return status == VKE_OK && rejected == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
