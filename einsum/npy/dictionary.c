#include "einsum/npy/dictionary.h"

#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { END = -1 };

struct reader {
    const unsigned char *file;
    int64_t place, end;
    struct npy_header *header;
};

static int current(const struct reader *reader)
{
    return reader->place < reader->end ? reader->file[reader->place] : END;
}

// Skips spaces and comments. Some writers pad with zero bytes.
static int peek(struct reader *reader)
{
    for (bool is_comment = false; current(reader) != END; reader->place++) {
        int byte = current(reader);
        is_comment = byte == '#' || (is_comment && byte != '\n');
        if (!is_comment && byte != '\0' && !strchr(" \t\n\r\f", byte))
            break;
    }
    return current(reader);
}

static bool accept(struct reader *reader, const char *word)
{
    int64_t length = (int64_t)strlen(word);
    if (peek(reader) == END || length > reader->end - reader->place ||
        memcmp(reader->file + reader->place, word, (size_t)length) != 0)
        return false;
    reader->place += length;
    return true;
}

static vke_status expected(const struct reader *reader, const char *what)
{
    return fail(VKE_ERROR_FILE, "its header is malformed: expected %s at byte %" PRId64, what,
                reader->place);
}

// Keeps only the start of a long string, and only printable ASCII, as messages quote it.
static vke_status read_string(struct reader *reader, char text[NPY_STRING_BYTES])
{
    (void)accept(reader, "u"); // Python 2's mark of Unicode
    int quote = peek(reader), length = 0;
    if (quote != '\'' && quote != '"')
        return expected(reader, "a string");
    for (reader->place++; current(reader) != quote; reader->place++) {
        int byte = current(reader);
        if (byte == END)
            return expected(reader, "a closing quote");
        if (length < NPY_STRING_BYTES - 1)
            text[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : '_');
    }
    reader->place++;
    text[length] = '\0';
    return VKE_OK;
}

static vke_status read_encoding(struct reader *reader)
{
    if (peek(reader) != '[' && peek(reader) != '(' && peek(reader) != '{')
        return read_string(reader, reader->header->descr);
    *reader->header =
        (struct npy_header){.rank = -1, .descr = "structured", .has_foreign_type = true};
    return fail(VKE_ERROR_FILE, "it holds a structured array, which no tensor can: save each "
                                "field to a file of its own");
}

static vke_status read_order(struct reader *reader)
{
    reader->header->is_column_major = accept(reader, "True");
    return reader->header->is_column_major || accept(reader, "False")
               ? VKE_OK
               : expected(reader, "True or False");
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static vke_status read_extent(struct reader *reader, int64_t *extent)
{
    bool is_negative = accept(reader, "-");
    if (!is_digit(peek(reader)))
        return expected(reader, "a whole number");
    for (*extent = 0; is_digit(current(reader)); reader->place++)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, current(reader) - '0', extent))
            return fail(VKE_ERROR_LIMIT, "an axis of its shape is beyond the limit of 2^63 - 1");
    (void)accept(reader, "L"); // Python 2's long integers
    *extent = is_negative ? -*extent : *extent;
    return VKE_OK;
}

static vke_status read_shape(struct reader *reader)
{
    struct npy_header *header = reader->header;
    if (!accept(reader, "("))
        return expected(reader, "the shape as a tuple");
    for (header->rank = 0; !accept(reader, ")");) {
        if (header->rank == VKE_MAX_RANK)
            return fail(VKE_ERROR_LIMIT, "its rank is beyond the limit of %d", VKE_MAX_RANK);
        TRY(read_extent(reader, &header->shape[header->rank++]));
        if (!accept(reader, ",") && peek(reader) != ')')
            return expected(reader, "',' or ')'");
    }
    return VKE_OK;
}

static const struct {
    const char *name;
    vke_status (*read_value)(struct reader *reader);
} keys[] = {{"descr", read_encoding}, {"fortran_order", read_order}, {"shape", read_shape}};

// Sets the bit in `found` for the key's row.
static vke_status read_entry(struct reader *reader, unsigned *found)
{
    char name[NPY_STRING_BYTES];
    TRY(read_string(reader, name));
    if (!accept(reader, ":"))
        return expected(reader, "':'");
    for (int index = 0; index < COUNT_OF(keys); index++) {
        if (strcmp(name, keys[index].name) == 0) {
            *found |= 1U << index;
            return keys[index].read_value(reader);
        }
    }
    return fail(VKE_ERROR_FILE, "its header has the unknown key '%s'", name);
}

vke_status npy_dictionary_parse(const unsigned char *file, int64_t first, int64_t end,
                                struct npy_header *header)
{
    struct reader reader = {file, first, end, header};
    unsigned found = 0;
    if (!accept(&reader, "{"))
        return expected(&reader, "'{'");
    while (!accept(&reader, "}")) {
        TRY(read_entry(&reader, &found));
        if (!accept(&reader, ",") && peek(&reader) != '}')
            return expected(&reader, "',' or '}'");
    }
    if (peek(&reader) != END)
        return expected(&reader, "only spaces");
    for (int index = 0; index < COUNT_OF(keys); index++)
        if (!(found >> index & 1))
            return fail(VKE_ERROR_FILE, "its header lacks the key '%s'", keys[index].name);
    return VKE_OK;
}
