// The messages that Nushell sends to a plugin.
#pragma once

#include "protocol/reader.h"
#include "protocol/value.h"

enum message_kind {
    MESSAGE_IGNORED,
    MESSAGE_HELLO, // `name` is Nushell's version
    MESSAGE_GOODBYE,
    MESSAGE_INTERRUPT,
    MESSAGE_DATA,  // `input` is an item, or some bytes, of the stream `id`
    MESSAGE_END,   // of the stream `id`
    MESSAGE_DROP,  // of our own stream `id`
    MESSAGE_REPLY, // `input` answers the engine call `id`
    // The rest are calls, each to be answered once under its `id`.
    MESSAGE_UNKNOWN_CALL,
    MESSAGE_METADATA,
    MESSAGE_SIGNATURE,
    MESSAGE_COMPLETION, // for the command `name`; the operand is a flag's name, or a position
    MESSAGE_RUN,        // the command `name`, with `arguments`, `flags` and `input`
    // These act on the custom value in `input`, some with an `operand`.
    MESSAGE_DROPPED,
    MESSAGE_BASE_VALUE,
    MESSAGE_CELL_PATH, // the operand is an index or a column
    MESSAGE_ORDERING,
    MESSAGE_OPERATOR, // `name` is "Add", "LessThan", ...
    MESSAGE_SAVE,     // the operand is a path
};

struct message {
    enum message_kind kind;
    int64_t id;
    const char *name;
    struct source_span head; // of the command or operator
    struct value arguments;  // a list
    struct value flags;      // a record, in which a bare switch is true
    struct value input, operand;
    enum { STREAM_NONE, STREAM_LIST, STREAM_BYTES } stream; // in place of `input`
    int64_t stream_id;
    bool ignores_case;
    struct pool pool;
    struct message *prev, *next; // for whoever queues it
};

// Null at the end of the input, and for anything that is not a message.
struct message *message_read(struct reader *reader);
void message_free(struct message *message);
