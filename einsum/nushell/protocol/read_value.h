// Nushell's values, spans and errors, from tokens.
#pragma once

#include "protocol/reader.h"
#include "protocol/value.h"

struct source_span read_span(struct reader *reader);
struct value read_value(struct reader *reader);
struct value read_values(struct reader *reader); // an array of them, as a list
struct value read_binary(struct reader *reader);
struct value read_custom(struct reader *reader);  // the map that a custom value holds
struct value read_failure(struct reader *reader); // as an error value
