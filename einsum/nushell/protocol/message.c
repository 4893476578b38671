#include "protocol/message.h"

#include "protocol/read_value.h"

#include <stdlib.h>

typedef struct value (*item_reader)(struct reader *reader);

static struct value read_string_item(struct reader *reader)
{
    return value_string(read_text(reader, NULL));
}

static struct value read_integer_item(struct reader *reader)
{
    return value_int(read_integer(reader));
}

// The operator's own name, out of {"Math": "Add"}.
static struct value read_operator_item(struct reader *reader)
{
    struct word family;
    return read_variant(reader, &family) ? read_string_item(reader) : value_string("");
}

static struct value read_spanned(struct reader *reader, item_reader read_item)
{
    struct value item = value_string("");
    struct source_span span = {0};
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "item"))
            item = read_item(reader);
        else if (word_is(&key, "span"))
            span = read_span(reader);
        else
            read_past(reader);
    }
    item.span = span;
    return item;
}

static void read_stream_header(struct reader *reader, struct message *message)
{
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "id"))
            message->stream_id = read_integer(reader);
        else if (word_is(&key, "span"))
            message->input.span = read_span(reader);
        else
            read_past(reader);
    }
}

static void read_pipeline(struct reader *reader, struct message *message)
{
    struct word tag;
    if (!read_variant(reader, &tag))
        return;
    if (word_is(&tag, "Value")) {
        read_pair(reader);
        message->input = read_value(reader);
        read_past(reader);
    } else if (word_is(&tag, "ListStream") || word_is(&tag, "ByteStream")) {
        message->stream = word_is(&tag, "ListStream") ? STREAM_LIST : STREAM_BYTES;
        read_stream_header(reader, message);
    } else {
        read_past(reader);
    }
}

static struct value read_flags(struct reader *reader)
{
    uint32_t count = read_array(reader);
    struct value flags = {VALUE_RECORD,
                          .fields = reader_allocate(reader, count, sizeof(struct field))};
    while (flags.fields && reader_has_more(reader, &count)) {
        read_pair(reader);
        struct value name = read_spanned(reader, read_string_item);
        struct value set = {VALUE_BOOL, .span = name.span, .truth = true};
        flags.fields[flags.count++] =
            (struct field){name.text, read_nil(reader) ? set : read_value(reader)};
    }
    return flags;
}

static void read_arguments(struct reader *reader, struct message *message)
{
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "head"))
            message->head = read_span(reader);
        else if (word_is(&key, "positional"))
            message->arguments = read_values(reader);
        else if (word_is(&key, "named"))
            message->flags = read_flags(reader);
        else
            read_past(reader);
    }
}

static void read_run(struct reader *reader, struct message *message)
{
    struct word key;
    message->kind = MESSAGE_RUN;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "name"))
            message->name = read_text(reader, NULL);
        else if (word_is(&key, "call"))
            read_arguments(reader, message);
        else if (word_is(&key, "input"))
            read_pipeline(reader, message);
        else
            read_past(reader);
    }
}

// The fields of a cell path's member, or of a request to save.
static void read_operand_fields(struct reader *reader, struct message *message)
{
    struct word key;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "index"))
            message->operand = read_spanned(reader, read_integer_item);
        else if (word_is(&key, "column_name") || word_is(&key, "path"))
            message->operand = read_spanned(reader, read_string_item);
        else if (word_is(&key, "casing"))
            message->ignores_case = strcmp(read_text(reader, NULL), "Insensitive") == 0;
        else
            read_past(reader);
    }
}

static void read_custom_operation(struct reader *reader, struct message *message)
{
    struct word tag;
    read_pair(reader);
    message->input = read_spanned(reader, read_custom);
    message->head = message->input.span;
    if (!read_variant(reader, &tag)) {
        if (word_is(&tag, "Dropped"))
            message->kind = MESSAGE_DROPPED;
        else if (word_is(&tag, "ToBaseValue"))
            message->kind = MESSAGE_BASE_VALUE;
    } else if (word_is(&tag, "FollowPathInt") || word_is(&tag, "FollowPathString")) {
        message->kind = MESSAGE_CELL_PATH;
        read_operand_fields(reader, message);
    } else if (word_is(&tag, "Save")) {
        message->kind = MESSAGE_SAVE;
        read_operand_fields(reader, message);
    } else if (word_is(&tag, "PartialCmp")) {
        message->kind = MESSAGE_ORDERING;
        message->operand = read_value(reader);
    } else if (word_is(&tag, "Operation")) {
        read_pair(reader);
        struct value name = read_spanned(reader, read_operator_item);
        message->kind = MESSAGE_OPERATOR;
        message->name = name.text;
        message->head = name.span;
        message->operand = read_value(reader);
    } else {
        read_past(reader);
    }
}

static struct value read_completed_parameter(struct reader *reader)
{
    struct word tag;
    if (!read_variant(reader, &tag))
        return (struct value){VALUE_NOTHING};
    if (word_is(&tag, "Flag") || word_is(&tag, "Positional"))
        return word_is(&tag, "Flag") ? read_string_item(reader) : read_integer_item(reader);
    read_past(reader);
    return (struct value){VALUE_NOTHING};
}

static void read_completion(struct reader *reader, struct message *message)
{
    struct word key;
    message->kind = MESSAGE_COMPLETION;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "name"))
            message->name = read_text(reader, NULL);
        else if (word_is(&key, "arg_type"))
            message->operand = read_completed_parameter(reader);
        else
            read_past(reader);
    }
}

static void read_call(struct reader *reader, struct message *message)
{
    struct word tag;
    message->kind = MESSAGE_UNKNOWN_CALL;
    if (!read_variant(reader, &tag)) {
        if (word_is(&tag, "Metadata"))
            message->kind = MESSAGE_METADATA;
        else if (word_is(&tag, "Signature"))
            message->kind = MESSAGE_SIGNATURE;
    } else if (word_is(&tag, "Run")) {
        read_run(reader, message);
    } else if (word_is(&tag, "CustomValueOp")) {
        read_custom_operation(reader, message);
    } else if (word_is(&tag, "GetCompletion")) {
        read_completion(reader, message);
    } else {
        read_past(reader);
    }
}

static void read_hello(struct reader *reader, struct message *message)
{
    struct word key;
    message->kind = MESSAGE_HELLO;
    for (uint32_t left = read_map(reader); reader_has_more(reader, &left);) {
        read_word(reader, &key);
        if (word_is(&key, "version"))
            message->name = read_text(reader, NULL);
        else
            read_past(reader);
    }
}

static void read_item(struct reader *reader, struct message *message)
{
    struct word tag;
    message->kind = MESSAGE_DATA;
    if (!read_variant(reader, &tag))
        return;
    if (word_is(&tag, "List"))
        message->input = read_value(reader);
    else if (!word_is(&tag, "Raw"))
        read_past(reader);
    else if (read_variant(reader, &tag))
        message->input = word_is(&tag, "Ok") ? read_binary(reader) : read_failure(reader);
}

static void read_reply(struct reader *reader, struct message *message)
{
    struct word tag;
    message->kind = MESSAGE_REPLY;
    if (!read_variant(reader, &tag))
        return;
    if (word_is(&tag, "PipelineData"))
        read_pipeline(reader, message);
    else if (word_is(&tag, "Error"))
        message->input = read_failure(reader);
    else if (word_is(&tag, "Identifier"))
        message->input = read_integer_item(reader);
    else
        read_past(reader);
}

static void read_numbered(struct reader *reader, struct message *message,
                          void (*read_rest)(struct reader *, struct message *))
{
    read_pair(reader);
    message->id = read_integer(reader);
    read_rest(reader, message);
}

static void read_body(struct reader *reader, struct message *message)
{
    struct word tag;
    if (!read_variant(reader, &tag)) {
        message->kind = word_is(&tag, "Goodbye") ? MESSAGE_GOODBYE : MESSAGE_IGNORED;
    } else if (word_is(&tag, "Call")) {
        read_numbered(reader, message, read_call);
    } else if (word_is(&tag, "Data")) {
        read_numbered(reader, message, read_item);
    } else if (word_is(&tag, "EngineCallResponse")) {
        read_numbered(reader, message, read_reply);
    } else if (word_is(&tag, "End") || word_is(&tag, "Drop")) {
        message->kind = word_is(&tag, "End") ? MESSAGE_END : MESSAGE_DROP;
        message->id = read_integer(reader);
    } else if (word_is(&tag, "Hello")) {
        read_hello(reader, message);
    } else if (word_is(&tag, "Signal")) {
        if (read_variant(reader, &tag))
            read_past(reader);
        message->kind = word_is(&tag, "Interrupt") ? MESSAGE_INTERRUPT : MESSAGE_IGNORED;
    } else {
        read_past(reader);
    }
}

struct message *message_read(struct reader *reader)
{
    struct message *message = malloc(sizeof *message);
    if (!message)
        return NULL;
    *message = (struct message){.name = "", .arguments = {VALUE_LIST}, .flags = {VALUE_RECORD}};
    reader->pool = &message->pool;
    read_body(reader, message);
    reader->pool = NULL;
    if (!reader->is_broken)
        return message;
    message_free(message);
    return NULL;
}

void message_free(struct message *message)
{
    if (message)
        pool_free(&message->pool);
    free(message);
}
