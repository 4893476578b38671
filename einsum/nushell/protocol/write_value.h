// Nushell's values and errors, as tokens.
#pragma once

#include "protocol/value.h"
#include "protocol/writer.h"

// Chooses the compact encoding, with arrays in place of maps, if it is known to suit this version.
void write_values_for(const char *nushell_version);
bool can_declare_custom_type(void);
// The value and all its parts get `span`.
void write_value(struct writer *writer, const struct value *value, struct source_span span);
void write_failure(struct writer *writer, const struct failure *failure);
