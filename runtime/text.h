// A growing string. A zeroed struct is an empty one.
// Running out of memory is remembered, so a writer checks once, at the end.
#pragma once

#include "runtime/status.h"

struct text {
    char *data; // terminated once anything has been added
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const void *bytes, size_t length);
void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_free(struct text *text);

static inline vke_status text_status(const struct text *text)
{
    return text->failed ? fail_host_memory() : VKE_OK;
}
