// Running a call, and sending its one answer.
#pragma once

#include "protocol/connection.h"

// `result` is null if the call failed.
void respond(const struct plugin *plugin, const struct call *call, const struct value *result);
bool perform(const struct plugin *plugin, struct call *call, struct value *result);
void send_hello(const char *nushell_version);
