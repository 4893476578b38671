#include "runtime/selection.h"

#include "runtime/text.h"

#include <stdlib.h>
#include <string.h>

#define AS_GPU ":gpu"

// By the selector up to its `suffix`.
static vke_status pick(const struct candidate *candidates, int count, const char *selector,
                       const char *suffix, struct candidate *selected)
{
    size_t length = (size_t)(suffix - selector);
    for (int index = 0; index < count; index++) {
        const char *own = candidates[index].info.selector;
        if (strlen(own) == length && memcmp(selector, own, length) == 0) {
            *selected = candidates[index];
            return VKE_OK;
        }
    }
    struct text choices = {0};
    for (int index = 0; index < count; index++)
        text_format(&choices, "%s%s (%s)", index ? ", " : "", candidates[index].info.selector,
                    candidates[index].info.name);
    vke_status status = text_status(&choices);
    if (status == VKE_OK)
        status = fail(VKE_ERROR_NO_DEVICE, "there is no device '%s'; this machine has %s", selector,
                      choices.data);
    text_free(&choices);
    return status;
}

static void pose_as_gpu(struct candidate *candidate)
{
    char *end = strchr(candidate->info.selector, '\0');
    memcpy(end, AS_GPU, sizeof AS_GPU);
    capabilities_pose_as_gpu(&candidate->capabilities);
}

vke_status select_device(const char *selector, const struct device_options *options,
                         struct candidate *selected)
{
    struct candidate *candidates = NULL;
    int count = 0;
    const char *suffix = selector ? selector + strcspn(selector, ":") : "";
    if (*suffix && strcmp(suffix, AS_GPU) != 0)
        return fail(VKE_ERROR_NO_DEVICE,
                    "there is no device '%s': the only suffix is '" AS_GPU "', which has a CPU "
                    "driver treated as a GPU",
                    selector);
    vke_status status = instance_hold(options, &candidates, &count);
    if (status == VKE_OK && (!selector || *selector == ':'))
        *selected = candidates[0];
    else if (status == VKE_OK &&
             (status = pick(candidates, count, selector, suffix, selected)) != VKE_OK)
        instance_release(VK_NULL_HANDLE);
    free(candidates);
    TRY(status);
    if (*suffix && selected->capabilities.kind == VKE_DEVICE_CPU)
        pose_as_gpu(selected);
    if (options && options->narrow)
        options->narrow(&selected->capabilities);
    candidate_update_info(selected);
    return VKE_OK;
}

vke_status device_list(vke_device_info **devices, int *count)
{
    struct candidate *candidates = NULL;
    vke_status status = instance_hold(NULL, &candidates, count);
    if (status == VKE_OK)
        instance_release(VK_NULL_HANDLE);
    if (status == VKE_OK && !(*devices = calloc((size_t)*count, sizeof **devices)))
        status = fail_host_memory();
    for (int index = 0; status == VKE_OK && index < *count; index++)
        (*devices)[index] = candidates[index].info;
    free(candidates);
    return status;
}
