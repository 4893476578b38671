// A command, as Nushell is told of it and as it is run.
#pragma once

#include "protocol/call.h"
#include "protocol/writer.h"

// Of a parameter, or of a command's input or output.
enum type {
    TYPE_ANY,
    TYPE_NOTHING, // a flag of this type is a switch
    TYPE_INT,
    TYPE_NUMBER,
    TYPE_STRING,
    TYPE_DURATION,
    TYPE_FILESIZE,
    TYPE_INTS,
    TYPE_STRINGS,
    TYPE_LIST,
    TYPE_RECORD,
    TYPE_TABLE,
    TYPE_BINARY,
    TYPE_PATH,   // parameters only
    TYPE_CUSTOM, // input and output only
};

struct parameter {
    enum { REQUIRED, OPTIONAL, REST, FLAG } role;
    const char *name;
    enum type type;
    const char *description;
    char letter; // a flag's short form, or 0
    // What Tab offers: a record of descriptions, by the text to insert. May be null.
    bool (*complete)(struct call *call, struct value *choices);
};

struct example {
    const char *description, *source;
    const char *result; // in the notation of parse_literal(); null if it depends on the machine
};

enum { MAX_PARAMETERS = 16, MAX_EXAMPLES = 6 };

struct command {
    const char *name, *description;
    const char *details;      // may be null
    const char *search_terms; // with a space between them
    enum type input, output;
    struct parameter parameters[MAX_PARAMETERS];
    struct example examples[MAX_EXAMPLES];
    bool (*run)(struct call *call, struct value *result);
};

void write_command(struct writer *writer, const struct command *command);
// Nushell checks types only where it knows them when it parses. This checks them all, so that a
// command can trust its parameters' declarations. A null counts as not given.
bool check_arguments(struct call *call, const struct command *command);

// Reads lists, records, numbers, booleans and bare words as Nushell writes them, without commas.
bool parse_literal(struct pool *pool, const char *text, struct value *value);
