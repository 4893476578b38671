// Saving NPY files: what is written, and what becomes of the file that was there.
#include "runtime/numbers.h"
#include "runtime/ring.h"
#include "tests/support/files.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(npy_save, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static void expect_text(const char *path, const char *text)
{
    size_t bytes = 0;
    char *contents = read_file(path, &bytes);
    cr_expect_str_eq(contents, text);
    free(contents);
}

static void expect_holds(const char *path, const vke_tensor *tensor)
{
    vke_tensor *loaded = NULL;
    element *expected = tensor_elements(tensor);
    MUST(vke_npy_load(test_device(), path, 0, &loaded));
    cr_assert_eq(vke_tensor_size(loaded), vke_tensor_size(tensor));
    expect_elements(path, loaded, expected, 0);
    vke_tensor_release(loaded);
    free(expected);
}

Test(npy_save, a_view_is_written_in_row_major_order)
{
    vke_tensor *whole = tensor_of(VKE_I32, SHAPE(6), (element[]){1, 2, 3, 4, 5, 6}), *view = NULL;
    MUST(vke_tensor_view(whole, 2, (int64_t[]){2, 2}, (int64_t[]){-1, 3}, 2, &view));
    MUST(vke_npy_save(view, "a.npy", 0));

    size_t bytes = 0;
    char *file = read_file("a.npy", &bytes), header[128];
    snprintf(header, sizeof header, "%-117s\n",
             "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }");
    cr_assert_eq(bytes, 128 + 16);
    cr_expect_arr_eq(file, "\x93NUMPY\1\0\x76\0", 10);
    cr_expect_arr_eq(file + 10, header, 118);
    cr_expect_arr_eq(file + 128, ((int32_t[]){3, 6, 2, 5}), 16);
    free(file);
    vke_tensor_release(view);
    vke_tensor_release(whole);
}

Test(npy_save, a_tensor_of_several_chunks_at_an_offset)
{
    int64_t count = 9 * MIB / 4;
    int32_t *values = malloc((size_t)count * 4), *back = malloc((size_t)count * 4);
    for (int32_t index = 0; values && index < count; index++)
        values[index] = index;
    vke_tensor *whole = NULL, *view = NULL, *loaded = NULL;
    MUST(vke_tensor_from_host(test_device(), VKE_I32, 1, &count, values, &whole));
    MUST(vke_tensor_view(whole, 1, (int64_t[]){count - 3}, (int64_t[]){1}, 3, &view));
    MUST(vke_npy_save(view, "a.npy", 0));
    MUST(vke_npy_load(test_device(), "a.npy", 0, &loaded));
    MUST(vke_tensor_to_host(loaded, back, (size_t)(count - 3) * 4));
    cr_expect(values && back && memcmp(back, values + 3, (size_t)(count - 3) * 4) == 0);
    vke_tensor_release(loaded);
    vke_tensor_release(view);
    vke_tensor_release(whole);
    free(back);
    free(values);
}

Test(npy_save, refusals_leave_the_folder_as_it_was)
{
    vke_tensor *tensor = tensor_of(VKE_F32, SCALAR, (element[]){1});
    write_file("old.npy", "old", 3);
    cr_assert(mkfifo("pipe", S_IRWXU) == 0 && symlink("loop", "loop") == 0);
    EXPECT_REFUSED(vke_npy_save(tensor, "old.npy", 0), VKE_ERROR_FILE,
                   "cannot save 'old.npy': it exists already");
    static const char *const causes[][2] = {
        {"missing/a.npy", "No such file"},    {"", "No such file"},
        {"old.npy/a.npy", "Not a directory"}, {".", "it is a directory"},
        {"pipe", "not a regular file"},       {"loop", "symbolic links"}};
    for (int index = 0; index < COUNT_OF(causes); index++)
        EXPECT_REFUSED(vke_npy_save(tensor, causes[index][0], VKE_NPY_OVERWRITE), VKE_ERROR_FILE,
                       causes[index][1]);
    vke_tensor_release(tensor);

    if (test_has_dtype(VKE_BF16)) {
        tensor = tensor_of(VKE_BF16, SCALAR, (element[]){1});
        EXPECT_REFUSED(vke_npy_save(tensor, "old.npy", VKE_NPY_OVERWRITE), VKE_ERROR_DTYPE,
                       "cast the tensor to f32 first");
        vke_tensor_release(tensor);
    }
    expect_text("old.npy", "old");
    cr_expect_eq(count_files("."), 3);
}

Test(npy_save, overwriting_keeps_links_and_permissions)
{
    vke_tensor *tensor = tensor_of(VKE_F32, SHAPE(2), (element[]){1, 2});
    struct stat facts;
    char longest_name[256] = "";
    memset(longest_name, 'x', sizeof longest_name - 1);
    umask(S_IWGRP | S_IWOTH);
    MUST(vke_npy_save(tensor, longest_name, 0));
    cr_expect(stat(longest_name, &facts) == 0 && (facts.st_mode & ACCESSPERMS) == 0644);

    cr_assert(mkdir("inner", S_IRWXU) == 0 && symlink("../real.npy", "inner/link.npy") == 0);
    write_file("real.npy", "old", 3);
    cr_assert_eq(chmod("real.npy", 0660), 0);
    MUST(vke_npy_save(tensor, "inner/link.npy", VKE_NPY_OVERWRITE));
    expect_holds("real.npy", tensor);
    cr_expect(lstat("inner/link.npy", &facts) == 0 && S_ISLNK(facts.st_mode));
    cr_expect(stat("real.npy", &facts) == 0 && (facts.st_mode & ACCESSPERMS) == 0660);
    cr_expect_eq(count_files("."), 3);
    vke_tensor_release(tensor);
}

// Writing beyond the limit raises SIGXFSZ, and then fails as it would on a full disk.
static vke_status save_within(rlim_t bytes, void (*on_excess)(int), const vke_tensor *tensor)
{
    struct rlimit old;
    if (getrlimit(RLIMIT_FSIZE, &old) != 0 || signal(SIGXFSZ, on_excess) == SIG_ERR ||
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, old.rlim_max}) != 0)
        abort();
    vke_status status = vke_npy_save(tensor, "old.npy", VKE_NPY_OVERWRITE);
    setrlimit(RLIMIT_FSIZE, &old);
    return status;
}

Test(npy_save, a_full_disk_leaves_the_old_file_whole)
{
    uint64_t state = 1;
    vke_tensor *tensor = small_whole_tensor(VKE_F32, SHAPE(1000), &state);
    write_file("old.npy", "old", 3);
    // A driver's own files must not meet the limit. Mesa 26 keeps device memory in one, so each
    // batch allocates its staging area now.
    for (int batch = 0; batch <= RING_BATCHES; batch++)
        free(tensor_elements(tensor));
    static const rlim_t limits[] = {0, 50, 128, 128 + 3999};
    for (int index = 0; index < COUNT_OF(limits); index++) {
        EXPECT_REFUSED(save_within(limits[index], SIG_IGN, tensor), VKE_ERROR_FILE, "too large");
        expect_text("old.npy", "old");
        cr_expect_eq(count_files("."), 1);
    }
    MUST(save_within(128 + 4000, SIG_IGN, tensor));
    expect_holds("old.npy", tensor);
    vke_tensor_release(tensor);
}

static void die(int number)
{
    (void)number;
    raise(SIGKILL);
}

// The child opens a device of its own, as a driver's threads do not survive a fork.
Test(npy_save, a_kill_while_writing_leaves_the_old_file_whole)
{
    write_file("old.npy", "old", 3);
    pid_t child = fork();
    if (child == 0) {
        static const float zeros[1000];
        vke_device *device = NULL;
        vke_tensor *tensor = NULL;
        if (vke_device_open(NULL, &device) == VKE_OK &&
            vke_tensor_from_host(device, VKE_F32, 1, (int64_t[]){1000}, zeros, &tensor) == VKE_OK)
            save_within(2000, die, tensor);
        _exit(1);
    }
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    expect_text("old.npy", "old");
}
