// Where a device's log goes: to the user's function, and to standard error if $VKE_DEBUG asks.
#pragma once

#include "runtime/device.h"

// Reads $VKE_DEBUG. Null if memory has run out. To be freed with free().
struct log *log_create(void);
void log_set(struct device *device, unsigned topics, vke_log_function function, void *context);

// Cheap, so ask before composing a message or timing anything.
bool log_wants(const struct device *device, vke_log_topic topic);
// `message` is one or more lines, without a newline at its end. Does nothing if it is not wanted.
void log_write(struct device *device, vke_log_topic topic, const char *message);
