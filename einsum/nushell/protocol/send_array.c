#include "protocol/send_array.h"

#include "protocol/write_value.h"

// Nushell reads this many nulls in about a quarter of a second. Shorter lists are not streamed,
// since it takes up to seven times as long over a stream of numbers as over a list of them.
enum { MAX_UNSTREAMED_ROWS = 1 << 20 };
// Other calls may answer between these.
enum { ROWS_AT_ONCE = 256 };

static bool has_many_rows(const struct array *array)
{
    bool is_list = array->rank > (array->has_records ? 1 : 0);
    return is_list && array->shape[0] > MAX_UNSTREAMED_ROWS;
}

bool is_streamed(const struct value *result)
{
    return result->kind == VALUE_ARRAY && has_many_rows(result->array);
}

static bool is_interrupted(const void *call)
{
    return call_is_interrupted(call);
}

// A call has one stream at most, so its own id serves for that.
void write_array_header(struct writer *writer, const struct call *call, const struct array *array)
{
    if (has_many_rows(array)) {
        write_variant(writer, "ListStream");
        write_map(writer, 3);
        write_text(writer, "id");
        write_integer(writer, call->request->id);
        write_span(writer, call->head);
        write_text(writer, "metadata");
    } else {
        write_variant(writer, "Value");
        write_array(writer, 2);
        write_axes(writer, &(struct array_cursor){array, call->head, is_interrupted, call}, 0);
    }
    write_nil(writer);
}

static void begin_item(struct writer *writer, const struct call *call)
{
    write_variant(writer, "Data");
    write_array(writer, 2);
    write_integer(writer, call->request->id);
    write_variant(writer, "List");
}

// Acknowledgements are not waited for: at worst Nushell holds all the rows, as it would of a list.
void send_rows(const struct call *call, const struct array *array)
{
    struct array_cursor cursor = {array, call->head};
    int64_t left = array->shape[0];
    while (left > 0 && !call->is_output_dropped && !call_is_interrupted(call)) {
        struct writer *writer = writer_begin();
        for (int row = 0; row < ROWS_AT_ONCE && left > 0; row++, left--) {
            begin_item(writer, call);
            write_axes(writer, &cursor, 1);
        }
        writer_end(writer);
    }
    struct writer *writer = writer_begin();
    if (left > 0 && !call->is_output_dropped) {
        begin_item(writer, call);
        write_interruption(writer, call->head);
    }
    write_variant(writer, "End");
    write_integer(writer, call->request->id);
    writer_end(writer);
}
