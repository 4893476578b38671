// Tunes the standard set in f32, f16 and f64 and prints the timings. It needs no Python, so it is
// the bundle's benchmark where there is none.
#include <stdio.h>
#include <stdlib.h>
#include <vkeinsum.h>

static bool print_result(void *context, const vke_tune_result *result)
{
    *(int *)context += result->rejected;
    printf("%-4s %-17s %-24s %10.3f %10.3f %6d %6d  %s\n", vke_dtype_name(result->dtype),
           result->spec, result->shapes, result->untuned_seconds * 1e3, result->tuned_seconds * 1e3,
           result->candidates, result->rejected, result->kernel);
    return fflush(stdout) == 0;
}

static vke_status tune(vke_device *device, double max_seconds, int *rejected)
{
    const vke_device_info *info = vke_device_get_info(device);
    printf("vkeinsum %s on %s: %s, %s\n", vke_version(), info->selector, info->name, info->driver);
    printf("%-47s %10s %10s %6s %6s  %s\n", "", "untuned ms", "tuned ms", "tried", "wrong",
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
    char *end = NULL;
    double max_seconds = count == 2 ? strtod(arguments[1], &end) : 0;
    if (!end || *end) {
        (void)fprintf(stderr, "usage: tune SECONDS\n");
        return EXIT_FAILURE;
    }
    int rejected = 0;
    vke_device *device = NULL;
    vke_status status = vke_device_open(NULL, &device);
    if (status == VKE_OK)
        status = tune(device, max_seconds, &rejected);
    if (status != VKE_OK)
        (void)fprintf(stderr, "tune: %s\n", vke_last_error());
    vke_device_release(device);
    return status == VKE_OK && rejected == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
