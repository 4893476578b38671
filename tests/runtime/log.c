#include "runtime/log.h"
#include "tests/support/device.h"

#include <criterion/redirect.h>
#include <stdlib.h>
#include <string.h>

static void write_each_topic(const char *variable)
{
    vke_device *device = NULL;
    setenv("VKE_DEBUG", variable, 1);
    MUST(vke_device_open(NULL, &device));
    log_write(device->runtime, VKE_LOG_PLANS, "a plan");
    log_write(device->runtime, VKE_LOG_TIMINGS, "a time");
    log_write(device->runtime, VKE_LOG_GLSL, "a shader");
    vke_device_release(device);
}

Test(log, the_debug_variable_chooses_what_is_printed, .init = cr_redirect_stderr)
{
    write_each_topic("");
    write_each_topic("glsl,plans");
    write_each_topic("plan");
    write_each_topic("all");
    fclose(stderr);
    // The driver may print too.
    char line[256], printed[1024] = "";
    while (fgets(line, sizeof line, cr_get_redirected_stderr()))
        if (strncmp(line, "vkeinsum: ", 10) == 0)
            strncat(printed, line + 10, sizeof printed - strlen(printed) - 1);
    cr_expect_str_eq(printed, "a plan\na shader\n"
                              "VKE_DEBUG takes plans, timings, glsl and all, not 'plan'\n"
                              "a plan\na time\na shader\n");
}
