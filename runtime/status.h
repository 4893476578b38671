// How a failure travels: as a status up the stack, with its message kept for the calling thread.
#pragma once

#include "runtime/types.h"

enum { MESSAGE_BYTES = 1024 };

// Bytes `start` up to `end` of a spec.
struct span {
    size_t start, end;
};

// Replaces this thread's message and forgets its span. Arguments may point into the old message.
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Adds the position to this thread's message. An empty span at 0 stands for no position.
void error_locate(struct span span);
const char *error_message(void);
bool error_span(struct span *span);

// These are macros so that static analysis sees which status they yield.
#define fail(status, ...) (error_set(__VA_ARGS__), (status))
#define fail_at(status, span, ...) (error_set(__VA_ARGS__), error_locate(span), (status))
#define fail_host_memory() fail(VKE_ERROR_MEMORY, "out of host memory")

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        vke_status tried_status = (call);                                                          \
        if (tried_status != VKE_OK)                                                                \
            return tried_status;                                                                   \
    } while (0)

// Returns from the calling function if a pointer argument is null.
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fail(VKE_ERROR_ARGUMENT, "%s: `%s` is null", __func__, #pointer);               \
    } while (0)
