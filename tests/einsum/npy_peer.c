// NumPy writes files of every type, order and format; we load and save them; NumPy compares the
// bits.
#include "einsum/npy/elements.h"
#include "runtime/dtype.h"
#include "runtime/text.h"
#include "tests/support/files.h"
#include "tests/support/python.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define SCRIPT (TESTS_FOLDER "/einsum/npy_peer.py")

static void copy_file(const char *path, uint32_t flags, const char *suffix)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s%s", path, suffix);
    vke_tensor *tensor = NULL;
    vke_status status = vke_npy_load(test_device(), path, flags, &tensor);
    if (status == VKE_ERROR_UNSUPPORTED)
        return; // The check asks for every dtype that the device has.
    MUST(status);
    MUST(vke_npy_save(tensor, copy, 0));
    vke_tensor_release(tensor);
    if (strncmp(path, "u1-", 3) != 0 && strncmp(path, "i1-", 3) != 0)
        return;
    snprintf(copy, sizeof copy, "%s%s.bytes", path, suffix);
    MUST(vke_npy_load_as(test_device(), path, flags, *path == 'u' ? VKE_U8 : VKE_I8, &tensor));
    MUST(vke_npy_save(tensor, copy, 0));
    vke_tensor_release(tensor);
}

Test(npy_peer, files_keep_their_bits_on_the_way_from_numpy_and_back, .init = enter_temporary_folder,
     .fini = remove_temporary_folder)
{
    test_require_numpy();
    cr_assert(PYTHON_SUCCEEDS(SCRIPT, "write"));
    glob_t files;
    cr_assert_eq(glob("*.npy", 0, NULL, &files), 0);
    for (size_t index = 0; index < files.gl_pathc; index++) {
        copy_file(files.gl_pathv[index], 0, ".copied");
        copy_file(files.gl_pathv[index], VKE_NPY_SHARED, ".shared");
    }
    globfree(&files);

    struct text codes = {0};
    for (vke_dtype dtype = 0; dtype_is_valid(dtype); dtype++)
        if (test_has_dtype(dtype) && dtype != VKE_BF16)
            text_format(&codes, "%s ", npy_type_of(dtype)->code);
    cr_expect(PYTHON_SUCCEEDS(SCRIPT, "check", codes.data));
    text_free(&codes);
}
