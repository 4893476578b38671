// The plugin's message reader, on bytes that Nushell would not send or would send in pieces.
#include "protocol/command.h"
#include "protocol/write_value.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

enum { ROOM = 1 << 12, PREAMBLE = 8 };

// Writes `value` as an item of stream 7, in the plain encoding that Nushell itself uses.
static FILE *encode(const struct value *value)
{
    FILE *file = tmpfile();
    cr_assert_not_null(file);
    writer_open(fileno(file));
    struct writer *writer = writer_begin();
    write_variant(writer, "Data");
    write_array(writer, 2);
    write_integer(writer, 7);
    write_variant(writer, "List");
    write_value(writer, value, (struct source_span){3, 70000});
    writer_end(writer);
    cr_assert_eq(lseek(fileno(file), PREAMBLE, SEEK_SET), PREAMBLE);
    return file;
}

static FILE *encode_literal(const char *literal)
{
    struct pool pool = {0};
    struct value value;
    cr_assert(parse_literal(&pool, literal, &value));
    FILE *file = encode(&value);
    pool_free(&pool);
    return file;
}

Test(protocol, tokens_may_be_split_between_reads)
{
    for (size_t capacity = MPACK_MAX_TOKEN_LEN; capacity < 40; capacity++) {
        char buffer[40];
        FILE *file = encode_literal("[-4294967297 0.1 {a_name_longer_than_a_buffer: true}]");
        struct reader reader = reader_of_descriptor(fileno(file), buffer, capacity);
        struct message *message = message_read(&reader);
        cr_assert(message && message->kind == MESSAGE_DATA && message->id == 7);
        const struct value *items = message->input.items;
        cr_assert(message->input.count == 3 && message->input.span.end == 70000);
        cr_assert(items[0].integer == -4294967297 && items[1].real == 0.1);
        cr_assert(value_field(&items[2], "a_name_longer_than_a_buffer")->truth);
        message_free(message);
        cr_assert_null(message_read(&reader));
        fclose(file);
    }
}

Test(protocol, a_message_cut_short_is_refused)
{
    char bytes[ROOM];
    FILE *file = encode_literal("[[1 2.5] {re: word im: []}]");
    ssize_t size = read(fileno(file), bytes, sizeof bytes);
    cr_assert_gt(size, 0);
    for (ssize_t length = 0; length <= size; length++) {
        struct reader reader = reader_of_bytes(bytes, (size_t)length);
        struct message *message = message_read(&reader);
        cr_assert_eq(message != NULL, length == size);
        message_free(message);
    }
    fclose(file);
}

Test(protocol, what_is_not_utf8_is_not_sent)
{
    char buffer[ROOM];
    struct value text =
        value_string("\xc3\xa9 \xff \xc0\x80 \xed\xa0\x80 \xf0\x9f\x98\x80 \xe2\x88");
    FILE *file = encode(&text);
    struct reader reader = reader_of_descriptor(fileno(file), buffer, sizeof buffer);
    struct message *message = message_read(&reader);
    cr_assert_not_null(message);
    cr_assert_str_eq(message->input.text, "\xc3\xa9 ? ?? ??? \xf0\x9f\x98\x80 ??");
    message_free(message);
    fclose(file);
}
