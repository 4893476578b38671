#include "planner/watch.h"

#include "runtime/clock.h"

#include <math.h>

#define SECONDS_BETWEEN_QUESTIONS 0.1

vke_status watch_check(struct watch *watch)
{
    if (!watch || !watch->goes_on)
        return VKE_OK;
    double now = seconds_now();
    if (now >= watch->next_question && !watch->is_cancelled) {
        double fraction =
            watch->seconds > 0 ? (now - watch->start) / watch->seconds : watch->fraction;
        // The first look only starts the clock, so that a quick planning asks nothing.
        watch->is_cancelled =
            watch->next_question > 0 && !watch->goes_on(watch->context, fmin(fraction, 1));
        watch->next_question = now + SECONDS_BETWEEN_QUESTIONS;
    }
    return watch->is_cancelled ? fail(VKE_ERROR_CANCELLED, "the planning was cancelled") : VKE_OK;
}
