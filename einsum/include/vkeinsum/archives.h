// Files of many named tensors: NumPy's .npz, and safetensors. See docs/archives.md.
// Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_ARCHIVES_H
#define VKEINSUM_ARCHIVES_H

#ifdef __cplusplus
extern "C" {
#endif

// An open archive, whose members can be listed without a device. All its text is UTF-8.
typedef struct vke_archive vke_archive;

// Only the library allocates this struct, and may add fields at its end.
typedef struct vke_archive_member {
    const char *name;
    const char *stored_type; // in the format's own words, such as "uint16" or "BF16"
    vke_dtype dtype;         // what it loads as, if `status` is VKE_OK
    int rank;                // -1 if the shape is unknown
    const int64_t *shape;
    // Whether it can be loaded. VKE_ERROR_DTYPE is for what no tensor holds, such as strings or a
    // pickle, and any other error for a member that is damaged or beyond a limit. One with
    // VKE_ERROR_DTYPE and VKE_BF16 is of NumPy's two-byte void type: vke_archive_load_as() takes
    // it.
    vke_status status;
    const char *problem; // why not, or NULL
} vke_archive_member;

// A pair of the metadata that safetensors files carry.
typedef struct vke_archive_note {
    const char *key, *value;
} vke_archive_note;

// These read and check the headers alone, and keep the files open.
VKE_API vke_status vke_npz_open(const char *path, vke_archive **archive);
// A path that ends in ".json" is a model's index, which names the files in its folder that hold it.
VKE_API vke_status vke_safetensors_open(const char *path, vke_archive **archive);
// Tensors that were loaded from it live on.
VKE_API void vke_archive_release(vke_archive *archive);

// In the file's order, and valid as long as the archive. NULL if there is no such member or note.
VKE_API int vke_archive_count(const vke_archive *archive);
VKE_API const vke_archive_member *vke_archive_get(const vke_archive *archive, int index);
VKE_API const vke_archive_member *vke_archive_find(const vke_archive *archive, const char *name);
VKE_API int vke_archive_note_count(const vke_archive *archive);
VKE_API const vke_archive_note *vke_archive_get_note(const vke_archive *archive, int index);

// Loads the members that `names` gives into `tensors`, which are all NULL after a failure. Every
// one is checked against the device before any is allocated. Bytes stay u8 and i8, and other types
// become what vke_npy_load() makes of them. The device's progress function can end the call.
VKE_API vke_status vke_archive_load(vke_archive *archive, vke_device *device, int count,
                                    const char *const names[], vke_tensor *tensors[]);
// Gives `dtype`, by the rules of vke_cast() where a member has another.
VKE_API vke_status vke_archive_load_as(vke_archive *archive, vke_device *device, int count,
                                       const char *const names[], vke_dtype dtype,
                                       vke_tensor *tensors[]);

typedef enum vke_archive_save_flags {
    // Replaces a file that exists, which is otherwise VKE_ERROR_FILE.
    VKE_ARCHIVE_OVERWRITE = 2,
    // Deflates the members, as numpy.savez_compressed() does. For vke_npz_save() alone.
    VKE_ARCHIVE_COMPRESS = 4,
} vke_archive_save_flags;

// These wait, and write as vke_npy_save() does: the file appears whole or not at all. The names are
// distinct and UTF-8. The tensors may be on different devices. `flags` is 0 or any of
// vke_archive_save_flags. NPZ has no bf16, and safetensors no c128: those are VKE_ERROR_DTYPE.
VKE_API vke_status vke_npz_save(int count, const char *const names[], vke_tensor *const tensors[],
                                const char *path, uint32_t flags);
VKE_API vke_status vke_safetensors_save(int count, const char *const names[],
                                        vke_tensor *const tensors[], int note_count,
                                        const vke_archive_note notes[], const char *path,
                                        uint32_t flags);

#ifdef __cplusplus
}
#endif

#endif
