// NPZ and safetensors archives. `is_npz` tells them apart.
#include "binding.h"

static bool open_archive(const char *path, bool is_npz, vke_archive **archive)
{
    return CALL(is_npz ? vke_npz_open(path, archive) : vke_safetensors_open(path, archive));
}

static PyObject *describe_member(const vke_archive_member *member)
{
    return Py_BuildValue("sNzszi", member->name,
                         member->rank < 0 ? Py_NewRef(Py_None)
                                          : tuple_of_integers(member->rank, member->shape),
                         vke_dtype_name(member->dtype), member->stored_type, member->problem,
                         member->status == VKE_ERROR_DTYPE);
}

BINDING(list_archive)
{
    const char *path = NULL;
    int is_npz = false;
    vke_archive *archive = NULL;
    if (!PyArg_ParseTuple(arguments, "yp", &path, &is_npz) || !open_archive(path, is_npz, &archive))
        return NULL;
    PyObject *members = PyList_New(0), *notes = PyList_New(0);
    for (int index = 0; members && index < vke_archive_count(archive); index++)
        append_to(&members, describe_member(vke_archive_get(archive, index)));
    for (int index = 0; notes && index < vke_archive_note_count(archive); index++) {
        const vke_archive_note *note = vke_archive_get_note(archive, index);
        append_to(&notes, Py_BuildValue("ss", note->key, note->value));
    }
    vke_archive_release(archive);
    return Py_BuildValue("NN", members, notes);
}

BINDING(load_archive)
{
    const char *path = NULL;
    int is_npz = false;
    vke_device *device = NULL;
    vke_archive *archive = NULL;
    LIST names = {0}, tensors = {0}, dtype = {0}; // of dtypes, none or one
    if (!PyArg_ParseTuple(arguments, "ypO&O&O&", &path, &is_npz, to_device, &device, to_texts,
                          &names, to_dtypes, &dtype) ||
        !list_create(&tensors, names.count, sizeof(vke_tensor *)) ||
        !open_archive(path, is_npz, &archive))
        return NULL;
    bool succeeded =
        CALL(dtype.count > 0
                 ? vke_archive_load_as(archive, device, names.count, names.items,
                                       *(vke_dtype *)dtype.items, tensors.items)
                 : vke_archive_load(archive, device, names.count, names.items, tensors.items));
    vke_archive_release(archive);
    return succeeded ? wrap_tensors(tensors.count, tensors.items) : NULL;
}

BINDING(save_archive)
{
    const char *path = NULL;
    int is_npz = false, overwrites = false, compresses = false;
    LIST names = {0}, tensors = {0}, notes = {0}; // a note is two texts in a row
    if (!PyArg_ParseTuple(arguments, "ypO&O&O&pp", &path, &is_npz, to_texts, &names, to_tensors,
                          &tensors, to_texts, &notes, &overwrites, &compresses))
        return NULL;
    uint32_t flags =
        (overwrites ? VKE_ARCHIVE_OVERWRITE : 0) | (compresses ? VKE_ARCHIVE_COMPRESS : 0);
    if (!CALL(is_npz ? vke_npz_save(names.count, names.items, tensors.items, path, flags)
                     : vke_safetensors_save(names.count, names.items, tensors.items,
                                            notes.count / 2, notes.items, path, flags)))
        return NULL;
    Py_RETURN_NONE;
}

PyMethodDef archive_bindings[] = {
    {"list_archive", list_archive, METH_VARARGS},
    {"load_archive", load_archive, METH_VARARGS},
    {"save_archive", save_archive, METH_VARARGS},
    {0},
};
