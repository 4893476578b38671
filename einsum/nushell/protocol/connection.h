// The conversation with Nushell. One thread reads and never writes, since Nushell may be writing
// from the thread that would read our answer. Each call is served on a thread of its own.
#pragma once

#include "protocol/command.h"

struct plugin {
    const char *version;
    const struct command *const *groups; // null ends these, and a nameless command each group
    // Serves the calls from MESSAGE_DROPPED on. The result of an ordering is whether the two are
    // equal.
    bool (*serve_value)(struct call *call, struct value *result);
};

// Serves standard input and output until Nushell leaves, and returns when no call is running.
bool connection_serve(const struct plugin *plugin);
// Tells Nushell whether the plugin must be kept running while it is idle.
void connection_keep_alive(bool is_needed);

// The call that this thread serves, or null.
struct call *call_current(void);
// The piped input, a stream being gathered into a list. Null for none.
bool call_input(struct call *call, const struct value **input);
// The piped input as bytes, from a binary, a string or a stream. Once more than `most` have come,
// the rest of a stream is left.
bool call_input_bytes(struct call *call, size_t most, const void **bytes, size_t *count);
// Asks the engine, for instance "GetCurrentDir". `argument` may be null. Only commands may ask.
bool call_ask(struct call *call, const char *question, const char *argument, struct value *answer);
// Runs one of Nushell's own commands, which takes no arguments and gives no stream.
bool call_run(struct call *call, const char *command, struct value *answer);
