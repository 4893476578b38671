#include "einsum/npy/elements.h"

#include "runtime/dtype.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

// The first row for a dtype is the one that it is saved as.
static const struct npy_type types[] = {
    {"f2", "e", "float16", 2, VKE_F16},
    {"f4", "f", "float32", 4, VKE_F32},
    {"f8", "d", "float64", 8, VKE_F64},
    {"i4", "i", "int32", 4, VKE_I32},
    {"i8", "q", "int64", 8, VKE_I64},
    {"c8", "F", "complex64", 8, VKE_C64},
    {"c16", "D", "complex128", 16, VKE_C128},
    {"b1", "?", "bool", 1, VKE_I32},
    {"i1", "b", "int8", 1, VKE_I32},
    {"u1", "B", "uint8", 1, VKE_I32},
    {"i2", "h", "int16", 2, VKE_I32},
    {"u2", "H", "uint16", 2, VKE_I32},
    {"u4", "I", "uint32", 4, VKE_I64},
    {"u8", "Q", "uint64", 8, VKE_I64},
    // What numpy.save() makes of the bfloat16 of ml_dtypes.
    {"V2", "V2", "void16", 2, VKE_BF16},
    // The rows above are found first, so bytes are widened unless they are asked for.
    {"u1", "B", "uint8", 1, VKE_U8},
    {"i1", "b", "int8", 1, VKE_I8},
};

// What other types hold, by how their `descr` starts.
static const struct {
    const char *start, *contents;
} refused_types[] = {
    {"O", "pickled Python objects"},
    {"S", "strings"},
    {"U", "strings"},
    {"V", "raw bytes or a structured array"},
    {"M", "dates"},
    {"m", "time spans"},
    {"f12", "long doubles"},
    {"f16", "long doubles"},
    {"c24", "complex long doubles"},
    {"c32", "complex long doubles"},
};

vke_status npy_encoding_from_text(const char *text, struct npy_encoding *encoding)
{
    bool has_order = *text && strchr("<>|=", *text);
    const char *code = text + has_order;
    for (int index = 0; index < COUNT_OF(types); index++) {
        const struct npy_type *type = &types[index];
        if (strcmp(code, type->code) == 0 || strcmp(code, type->letter) == 0 ||
            strcmp(text, type->name) == 0) {
            bool is_foreign = (*text == '<' || *text == '>') && *text != NPY_HOST_ORDER;
            *encoding = (struct npy_encoding){type, is_foreign && type->bytes > 1};
            return VKE_OK;
        }
    }
    for (int index = 0; index < COUNT_OF(refused_types); index++)
        if (strncmp(code, refused_types[index].start, strlen(refused_types[index].start)) == 0)
            return fail(
                VKE_ERROR_FILE,
                "it holds %s ('%s'), which no tensor can: convert it with astype() in NumPy",
                refused_types[index].contents, text);
    return fail(VKE_ERROR_FILE, "its element type '%s' is unknown", text);
}

const struct npy_type *npy_type_of(vke_dtype dtype)
{
    for (int index = 0; index < COUNT_OF(types); index++)
        if (types[index].dtype == dtype)
            return &types[index];
    return NULL;
}

vke_status npy_check_saved(vke_dtype dtype)
{
    return dtype == VKE_BF16
               ? fail(VKE_ERROR_DTYPE, "NPY has no bf16: cast the tensor to f32 first")
               : VKE_OK;
}

// A bool is 0 or 1 in every file that NumPy writes, but is widened all the same, which makes sure
// of that.
void npy_keep_bytes(struct npy_encoding *encoding)
{
    const struct npy_type *type = encoding->type;
    if (type->bytes == 1 && type->code[0] != 'b')
        encoding->type = npy_type_of(type->code[0] == 'u' ? VKE_U8 : VKE_I8);
}

bool npy_encoding_is_plain(struct npy_encoding encoding)
{
    return !encoding.is_swapped && encoding.type == npy_type_of(encoding.type->dtype);
}

static void swap_words(void *words, int word_bytes, int64_t count)
{
    uint16_t *shorts = words;
    uint32_t *ints = words;
    uint64_t *longs = words;
    for (int64_t index = 0; word_bytes == 2 && index < count; index++)
        shorts[index] = __builtin_bswap16(shorts[index]);
    for (int64_t index = 0; word_bytes == 4 && index < count; index++)
        ints[index] = __builtin_bswap32(ints[index]);
    for (int64_t index = 0; word_bytes == 8 && index < count; index++)
        longs[index] = __builtin_bswap64(longs[index]);
}

// Flipping the sign bit and then subtracting it extends the sign; without one, nothing changes.
static void widen_to_i32(const struct npy_type *type, const void *stored, int64_t count,
                         int32_t *restrict decoded)
{
    const uint8_t *bytes = stored;
    const uint16_t *shorts = stored;
    int32_t sign = type->code[0] != 'i' ? 0 : type->bytes == 1 ? 0x80 : 0x8000;
    if (type->code[0] == 'b')
        for (int64_t index = 0; index < count; index++)
            decoded[index] = bytes[index] != 0;
    else if (type->bytes == 1)
        for (int64_t index = 0; index < count; index++)
            decoded[index] = (bytes[index] ^ sign) - sign;
    else
        for (int64_t index = 0; index < count; index++)
            decoded[index] = (shorts[index] ^ sign) - sign;
}

static void widen_u32(const uint32_t *stored, int64_t count, int64_t *restrict decoded)
{
    for (int64_t index = 0; index < count; index++)
        decoded[index] = stored[index];
}

static vke_status convert_u64(const uint64_t *stored, int64_t first, int64_t count,
                              int64_t *restrict decoded)
{
    for (int64_t index = 0; index < count; index++) {
        if (stored[index] > INT64_MAX)
            return fail(VKE_ERROR_FILE, "element %" PRId64 ", %" PRIu64 ", does not fit in i64",
                        first + index, stored[index]);
        decoded[index] = (int64_t)stored[index];
    }
    return VKE_OK;
}

vke_status npy_decode(struct npy_encoding encoding, void *stored, int64_t first, int64_t count,
                      void *decoded)
{
    const struct npy_type *type = encoding.type;
    int parts = dtype_facts[type->dtype].kind == KIND_COMPLEX ? 2 : 1;
    if (encoding.is_swapped)
        swap_words(stored, type->bytes / parts, count * parts);

    if (type == npy_type_of(type->dtype))
        memcpy(decoded, stored, (size_t)(count * type->bytes));
    else if (type->dtype == VKE_I32)
        widen_to_i32(type, stored, count, decoded);
    else if (type->bytes == 4)
        widen_u32(stored, count, decoded);
    else
        return convert_u64(stored, first, count, decoded);
    return VKE_OK;
}
