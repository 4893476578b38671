#include "einsum/archives/contents.h"

#include <string.h>

// So that the cause is never cut off.
enum { SHOWN_NAME_BYTES = 200 };

static vke_status copy_text(struct contents *contents, const char *text, const char **copy)
{
    return ARENA_COPY(&contents->arena, *copy, text, strlen(text));
}

vke_status contents_add(struct contents *contents, const char *name, const char *stored_type,
                        const struct npy_header *header, int64_t part, vke_status status)
{
    if (contents_find(contents, name))
        return member_explain(fail(VKE_ERROR_FILE, "another member has the same name"), name);
    const struct npy_type *type = header->encoding.type;
    struct member member = {
        {.dtype = type ? type->dtype : (vke_dtype)0, .rank = header->rank, .status = status},
        header->encoding,
        header->data_offset,
        part};
    if (status != VKE_OK)
        TRY(copy_text(contents, error_message(), &member.facts.problem));
    if (header->rank >= 0)
        TRY(ARENA_COPY(&contents->arena, member.facts.shape, header->shape, header->rank));
    TRY(copy_text(contents, name, &member.facts.name));
    TRY(copy_text(contents, stored_type, &member.facts.stored_type));
    TRY(ARENA_GROW(&contents->arena, contents->members, contents->count));
    if (!contents->positions)
        contents->positions = json_object();
    if (json_object_set_new_nocheck(contents->positions, name, json_integer(contents->count)) != 0)
        return fail_host_memory();
    contents->members[contents->count++] = member;
    return VKE_OK;
}

vke_status contents_add_note(struct contents *contents, const char *key, const char *value)
{
    vke_archive_note note;
    TRY(copy_text(contents, key, &note.key));
    TRY(copy_text(contents, value, &note.value));
    TRY(ARENA_GROW(&contents->arena, contents->notes, contents->note_count));
    contents->notes[contents->note_count++] = note;
    return VKE_OK;
}

const struct member *contents_find(const struct contents *contents, const char *name)
{
    const json_t *position = json_object_get(contents->positions, name);
    return position ? &contents->members[json_integer_value(position)] : NULL;
}

void contents_free(struct contents *contents)
{
    json_decref(contents->positions);
    arena_free(&contents->arena);
}

vke_status member_explain(vke_status status, const char *name)
{
    if (status == VKE_OK)
        return status;
    int length = (int)strnlen(name, SHOWN_NAME_BYTES);
    while (length > 0 && (name[length] & 0xc0) == 0x80) // within a character
        length--;
    return fail(status, "member '%.*s%s': %s", length, name, name[length] ? "..." : "",
                error_message());
}
