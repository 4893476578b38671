// The input is a safetensors file, whose length field is ignored if it is 0, so that the header may
// grow. Whatever is accepted must lie within the file.
#include "einsum/archives/safetensors.h"
#include "einsum/shape.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static vke_status parse(const uint8_t *file, int64_t file_bytes, json_t **header,
                        struct contents *contents)
{
    int64_t bytes = 0;
    TRY(safetensors_measure(file, file_bytes, &bytes));
    const char *text = (const char *)file + SAFETENSORS_LENGTH_BYTES, *name = NULL;
    if (bytes == 0)
        bytes = (int64_t)strnlen(text, (size_t)file_bytes - SAFETENSORS_LENGTH_BYTES);
    TRY(safetensors_parse_json(text, bytes, header));
    TRY(safetensors_check(*header, SAFETENSORS_LENGTH_BYTES + bytes, file_bytes));
    json_t *entry = NULL;
    json_object_foreach(*header, name, entry) {
        TRY(strcmp(name, SAFETENSORS_NOTES_KEY) == 0
                ? safetensors_add_notes(contents, entry)
                : safetensors_add(contents, name, entry, SAFETENSORS_LENGTH_BYTES + bytes, 0));
    }
    return VKE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *header = NULL;
    struct contents contents = {0};
    fuzz_check_status(parse(data, (int64_t)size, &header, &contents));
    for (int index = 0; index < contents.count; index++) {
        const struct member *member = &contents.members[index];
        FUZZ_CHECK(contents_find(&contents, member->facts.name) == member);
        if (member->facts.status != VKE_OK)
            continue;
        int64_t count = shape_size(member->facts.rank, member->facts.shape);
        FUZZ_CHECK(member->data_offset + count * member->encoding.type->bytes <= (int64_t)size);
    }
    contents_free(&contents);
    json_decref(header);
    return 0;
}
