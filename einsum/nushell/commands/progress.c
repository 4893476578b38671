#include "commands/progress.h"

#include "protocol/connection.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

// Work that ends sooner shows nothing.
#define QUIET_SECONDS 1.0
#define ERASE_LINE "\r\x1b[K"

static _Thread_local struct display {
    bool has_started, is_shown;
    double start;
} display;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void end_display(void *unused)
{
    (void)unused;
    if (display.is_shown)
        fputs(ERASE_LINE, stderr);
    display = (struct display){0};
}

static void show(struct call *call, double fraction)
{
    if (!display.has_started && call_defer(call, end_display, NULL))
        display = (struct display){true, false, seconds_now()};
    double seconds = seconds_now() - display.start;
    if (!display.has_started || seconds < QUIET_SECONDS)
        return;
    display.is_shown = true;
    fprintf(stderr, ERASE_LINE "%s: %.0f%% after %.0f s",
            call->request->kind == MESSAGE_RUN ? call->request->name : CUSTOM_TYPE_NAME,
            100 * fraction, seconds);
}

bool report_progress(void *context, double fraction)
{
    (void)context;
    struct call *call = call_current();
    if (call && isatty(STDERR_FILENO))
        show(call, fraction);
    return !call || !call_is_interrupted(call);
}
