#include "runtime/log.h"

#include "runtime/parts.h"

#include <stdio.h>
#include <stdlib.h>

struct log {
    unsigned printed_topics;
    atomic_uint passed_topics;
    pthread_mutex_t lock; // guards the function, and keeps messages whole
    vke_log_function function;
    void *context;
};

static unsigned topics_named(const char *word, size_t length)
{
    static const struct {
        const char *name;
        unsigned topics;
    } names[] = {{"plans", VKE_LOG_PLANS},
                 {"timings", VKE_LOG_TIMINGS},
                 {"glsl", VKE_LOG_GLSL},
                 {"all", ~0U},
                 {"1", ~0U},
                 {"0", 0},
                 {"", 0}};
    for (int index = 0; index < COUNT_OF(names); index++)
        if (strlen(names[index].name) == length && memcmp(names[index].name, word, length) == 0)
            return names[index].topics;
    (void)fprintf(stderr, "vkeinsum: VKE_DEBUG takes plans, timings, glsl and all, not '%.*s'\n",
                  (int)length, word);
    return 0;
}

struct log *log_create(void)
{
    struct log *log = malloc(sizeof *log);
    if (!log)
        return NULL;
    *log = (struct log){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (const char *word = getenv("VKE_DEBUG"); word && *word;) {
        size_t length = strcspn(word, ", ");
        log->printed_topics |= topics_named(word, length);
        word += length + (word[length] != '\0');
    }
    return log;
}

void log_set(struct device *device, unsigned topics, vke_log_function function, void *context)
{
    struct log *log = parts_of(device)->log;
    pthread_mutex_lock(&log->lock);
    log->passed_topics = function ? topics : 0;
    log->function = function;
    log->context = context;
    pthread_mutex_unlock(&log->lock);
}

bool log_wants(const struct device *device, vke_log_topic topic)
{
    return (parts_of(device)->log->printed_topics | parts_of(device)->log->passed_topics) & topic;
}

void log_write(struct device *device, vke_log_topic topic, const char *message)
{
    struct log *log = parts_of(device)->log;
    pthread_mutex_lock(&log->lock);
    if (log->printed_topics & topic)
        (void)fprintf(stderr, "vkeinsum: %s\n", message);
    if (log->passed_topics & topic)
        log->function(log->context, topic, message);
    pthread_mutex_unlock(&log->lock);
}
