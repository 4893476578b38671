// The input is what Nushell might send to the plugin. Each message that is accepted must be whole,
// and must come out the same when it arrives through a descriptor a few bytes at a time.
#include "protocol/message.h"
#include "runtime/text.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

// The longest token takes 9 bytes.
enum { SMALL_BUFFER_BYTES = 11 };

static void describe_failure(struct text *text, const struct failure *failure)
{
    text_format(text, "%s %s", failure->title, failure->help ? failure->help : "");
    for (int index = 0; index < failure->label_count; index++)
        text_format(text, " %s", failure->labels[index].text);
}

// Touches every part, so that the sanitizer sees any that is missing.
static void describe_value(struct text *text, const struct value *value)
{
    FUZZ_CHECK(value->kind < VALUE_ARRAY);
    text_format(text, "(%s %u ", value_type_name(value), value->span.start);
    for (uint32_t index = 0; value->kind == VALUE_LIST && index < value->count; index++)
        describe_value(text, &value->items[index]);
    for (uint32_t index = 0; value->kind == VALUE_RECORD && index < value->count; index++) {
        text_format(text, "%s", value->fields[index].name);
        describe_value(text, &value->fields[index].value);
    }
    if (value->kind == VALUE_STRING) {
        FUZZ_CHECK(value->text[value->count] == '\0');
        text_append(text, value->text, value->count);
    }
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT)
        text_append(text, &value->integer, sizeof value->integer);
    if (value->kind == VALUE_RANGE)
        text_append(text, &value->range->end, sizeof value->range->end);
    if (value->kind == VALUE_CUSTOM)
        text_append(text, value->ticket, sizeof *value->ticket);
    if (value->kind == VALUE_ERROR)
        describe_failure(text, value->failure);
}

// Returns how many bytes were left after the last whole message.
static size_t describe_messages(struct reader reader, struct text *text)
{
    size_t left = reader.left;
    for (struct message *message = NULL; (message = message_read(&reader)); left = reader.left) {
        FUZZ_CHECK(message->arguments.kind == VALUE_LIST && message->flags.kind == VALUE_RECORD);
        text_format(text, "%d %lld %s", message->kind, (long long)message->id, message->name);
        describe_value(text, &message->arguments);
        describe_value(text, &message->flags);
        describe_value(text, &message->input);
        describe_value(text, &message->operand);
        message_free(message);
    }
    return left;
}

static void check_in_pieces(const uint8_t *data, size_t size, const struct text *expected)
{
    struct text text = {0};
    char buffer[SMALL_BUFFER_BYTES];
    int file = memfd_create("messages", MFD_CLOEXEC);
    FUZZ_CHECK(file >= 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    describe_messages(reader_of_descriptor(file, buffer, sizeof buffer), &text);
    FUZZ_CHECK(text.data && text.length == expected->length);
    FUZZ_CHECK(memcmp(text.data, expected->data, text.length) == 0);
    close(file);
    text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = {0};
    size_t left = describe_messages(reader_of_bytes(data, size), &text);
    if (text.data)
        check_in_pieces(data, size - left, &text);
    text_free(&text);
    return 0;
}
