// One call from Nushell, on the thread that serves it. A function that can fail returns false, and
// leaves the error in the call.
#pragma once

#include "protocol/message.h"

#include <pthread.h>

struct call {
    struct message *request;
    struct source_span head;
    struct pool pool; // lasts until the call has been answered
    struct failure failure;
    struct cleanup *cleanups;

    // The connection's own.
    unsigned interrupts_before;
    pthread_cond_t arrival;
    struct message *arrived, *kept, *reply;
    bool has_stream_ended;
    _Atomic bool is_output_dropped; // Nushell wants no more of the stream that answers the call
    struct call *prev, *next, *next_queued;
};

#define TRY(outcome)                                                                               \
    do {                                                                                           \
        if (!(outcome))                                                                            \
            return false;                                                                          \
    } while (0)

void call_fail(struct call *call, struct source_span span, const char *title, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
void call_add_label(struct call *call, struct source_span span, const char *text);
// Never null: when memory has run out, the text says so.
const char *call_print(struct call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// These yield false, and are macros so that static analysis sees it. An error has a title and a
// label that points at `span`; advise() then adds the remedy.
#define refuse(call, span, title, ...) (call_fail(call, span, title, __VA_ARGS__), false)
#define advise(call, ...) ((call)->failure.help = call_print(call, __VA_ARGS__), false)
#define call_pass_on(call, cause) ((call)->failure = *(cause), false)
#define refuse_memory(call) refuse(call, (call)->head, "Out of memory", "out of host memory")
#define refuse_interrupted(call) refuse(call, (call)->head, "Operation interrupted", "interrupted")

// How often Ctrl-C was pressed, or Nushell has left. The connection counts.
extern _Atomic unsigned calls_interrupts;

static inline bool call_is_interrupted(const struct call *call)
{
    return calls_interrupts != call->interrupts_before;
}

// For long loops: fails the call once it is interrupted.
static inline bool call_goes_on(struct call *call)
{
    return !call_is_interrupted(call) || refuse_interrupted(call);
}

// Points `pointer` at `count` zeroed items that last as long as the call.
#define CALL_NEW(call, pointer, count)                                                             \
    (((pointer) = pool_allocate(&(call)->pool, (size_t)(count), sizeof *(pointer))) ||             \
     refuse_memory(call))

// Has `release` called on `object` when the call's work is done, or at once on failure.
bool call_defer(struct call *call, void (*release)(void *), void *object);
void call_clean_up(struct call *call);

// Null if it was not given, or was given as null.
const struct value *call_argument(const struct call *call, uint32_t index);
const struct value *call_flag(const struct call *call, const char *name);
bool call_switch(const struct call *call, const char *name);

// Values that last as long as the call.
struct value call_text(struct call *call, const char *text);
bool call_list(struct call *call, int64_t count, struct value *list);
// A record of no fields yet, with room for `count` of them.
bool call_open_record(struct call *call, size_t count, struct value *record);
bool call_record(struct call *call, size_t count, const struct field *fields, struct value *record);
#define CALL_RECORD(call, record, ...)                                                             \
    call_record(call, sizeof((struct field[]){__VA_ARGS__}) / sizeof(struct field),                \
                (struct field[]){__VA_ARGS__}, record)
