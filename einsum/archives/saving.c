#include "einsum/archives/saving.h"

#include "einsum/archives/contents.h"
#include "einsum/tensor.h"

vke_status check_key(const json_t *object, const char *key)
{
    json_t *text = json_string(key);
    bool is_text = text;
    json_decref(text);
    if (!is_text)
        return fail(VKE_ERROR_ARGUMENT, "a name is %s", key ? "not UTF-8" : "null");
    if (json_object_get(object, key))
        return fail(VKE_ERROR_ARGUMENT, "the name '%s' is given twice", key);
    return VKE_OK;
}

static vke_status check_members(const struct saved_format *format, struct saving *saving,
                                json_t *names)
{
    for (int index = 0; index < saving->count; index++) {
        const char *name = saving->names[index];
        const vke_tensor *tensor = saving->tensors[index];
        TRY(check_key(names, name));
        if (json_object_set_new(names, name, json_null()) != 0)
            return fail_host_memory();
        TRY(member_explain(tensor ? format->check_member(name, tensor->dtype)
                                  : fail(VKE_ERROR_ARGUMENT, "its tensor is null"),
                           name));
        saving->meter.total += tensor_bytes(tensor);
    }
    return VKE_OK;
}

static vke_status save(const struct saved_format *format, struct saving *saving, const char *path)
{
    if (saving->flags & ~format->flags)
        return fail(VKE_ERROR_ARGUMENT, "the format does not take the flags %#x",
                    saving->flags & ~format->flags);
    if (saving->count < 0 || saving->note_count < 0)
        return fail(VKE_ERROR_ARGUMENT, "a count is negative");
    if ((saving->count > 0 && !(saving->names && saving->tensors)) ||
        (saving->note_count > 0 && !saving->notes))
        return fail(VKE_ERROR_ARGUMENT, "an array is null, but its count is not 0");
    json_t *names = json_object();
    vke_status status = check_members(format, saving, names);
    json_decref(names);
    TRY(status);
    TRY(draft_begin(path, saving->flags & VKE_ARCHIVE_OVERWRITE, &saving->draft));
    return draft_finish(&saving->draft, format->write(saving));
}

vke_status archive_save(const struct saved_format *format, struct saving *saving, const char *path)
{
    return file_explain(save(format, saving, path), "save", path);
}
