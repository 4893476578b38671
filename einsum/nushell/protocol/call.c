#include "protocol/call.h"

struct cleanup {
    void (*release)(void *);
    void *object;
    struct cleanup *next;
};

_Atomic unsigned calls_interrupts;

static const char *print(struct call *call, const char *format, va_list arguments)
{
    const char *text = pool_print(&call->pool, format, arguments);
    return text ? text : "(out of host memory)";
}

const char *call_print(struct call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = print(call, format, arguments);
    va_end(arguments);
    return text;
}

void call_fail(struct call *call, struct source_span span, const char *title, const char *format,
               ...)
{
    va_list arguments;
    va_start(arguments, format);
    call->failure = (struct failure){title};
    call_add_label(call, span, print(call, format, arguments));
    va_end(arguments);
}

void call_add_label(struct call *call, struct source_span span, const char *text)
{
    struct failure *failure = &call->failure;
    if (failure->label_count < MAX_ERROR_LABELS)
        failure->labels[failure->label_count++] =
            (struct error_label){text, span.end > span.start ? span : call->head};
}

bool call_defer(struct call *call, void (*release)(void *), void *object)
{
    struct cleanup *cleanup = NULL;
    if (!CALL_NEW(call, cleanup, 1)) {
        release(object);
        return false;
    }
    *cleanup = (struct cleanup){release, object, call->cleanups};
    call->cleanups = cleanup;
    return true;
}

void call_clean_up(struct call *call)
{
    for (; call->cleanups; call->cleanups = call->cleanups->next)
        call->cleanups->release(call->cleanups->object);
}

static const struct value *unless_null(const struct value *value)
{
    return value && value->kind != VALUE_NOTHING ? value : NULL;
}

const struct value *call_argument(const struct call *call, uint32_t index)
{
    const struct value *arguments = &call->request->arguments;
    return index < arguments->count ? unless_null(&arguments->items[index]) : NULL;
}

const struct value *call_flag(const struct call *call, const char *name)
{
    return unless_null(value_field(&call->request->flags, name));
}

bool call_switch(const struct call *call, const char *name)
{
    const struct value *flag = call_flag(call, name);
    return flag && flag->kind == VALUE_BOOL && flag->truth;
}

struct value call_text(struct call *call, const char *text)
{
    return value_string(call_print(call, "%s", text));
}

bool call_list(struct call *call, int64_t count, struct value *list)
{
    *list = (struct value){VALUE_LIST, (uint32_t)count};
    return CALL_NEW(call, list->items, count);
}

bool call_open_record(struct call *call, size_t count, struct value *record)
{
    *record = (struct value){VALUE_RECORD};
    return CALL_NEW(call, record->fields, count);
}

bool call_record(struct call *call, size_t count, const struct field *fields, struct value *record)
{
    TRY(call_open_record(call, count, record));
    memcpy(record->fields, fields, count * sizeof *fields);
    record->count = (uint32_t)count;
    return true;
}
