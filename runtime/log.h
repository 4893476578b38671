// Where a device's log goes: to the user's function, and to standard error if $VKE_DEBUG asks.
#pragma once

#include "runtime/device.h"

#include <pthread.h>
#include <stdatomic.h>

struct log {
    unsigned printed_topics;
    atomic_uint passed_topics;
    pthread_mutex_t lock; // guards the function, and keeps messages whole
    vke_log_function function;
    void *context;
};

// Reads $VKE_DEBUG.
void log_initialise(struct log *log);
void log_destroy(struct log *log);
void log_set(struct device *device, unsigned topics, vke_log_function function, void *context);

// Cheap, so ask before composing a message or timing anything.
bool log_wants(const struct device *device, vke_log_topic topic);
// `message` is one or more lines, without a newline at its end. Does nothing if it is not wanted.
void log_write(struct device *device, vke_log_topic topic, const char *message);
