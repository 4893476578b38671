#include "runtime/status.h"

#include "runtime/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local struct span blamed;
static _Thread_local bool located;

// Messages quote what callers gave, and may be cut short, yet callers pass them on as UTF-8.
static void replace_invalid_bytes(char *text)
{
    int code_point = 0;
    while (*text) {
        if (utf8_decode(text, &code_point) == 0)
            *text = '?';
        text += utf8_decode(text, &code_point);
    }
}

void error_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    replace_invalid_bytes(text);
    memcpy(message, text, strlen(text) + 1);
    located = false;
}

void error_locate(struct span span)
{
    if (span.end == 0)
        return;
    error_set("%s (at position %zu of the spec)", message, span.start);
    blamed = span;
    located = true;
}

const char *error_message(void)
{
    return message;
}

bool error_span(struct span *span)
{
    *span = blamed;
    return located;
}
