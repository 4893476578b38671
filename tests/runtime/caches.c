// The caches in memory and on disk.
#include "runtime/disk_bound.h"
#include "runtime/disk_cache.h"
#include "tests/support/device.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void leave_alone(struct shared *object)
{
    (void)object;
}

Test(cache, forgets_the_least_recently_used_to_stay_within_its_weight)
{
    struct cache cache;
    struct shared objects[4];
    cache_initialise(&cache, 10);
    static const size_t weights[] = {4, 4, 4, 11};
    for (uint64_t index = 0; index < 4; index++) {
        shared_initialise(&objects[index], leave_alone);
        cache_insert(&cache, (struct digest){index}, &objects[index], weights[index]);
        shared_release(cache_find(&cache, (struct digest){0}));
    }
    for (uint64_t index = 0; index < 4; index++) {
        struct shared *found = cache_find(&cache, (struct digest){index});
        cr_expect_eq(found, index % 2 == 0 ? &objects[index] : NULL);
        shared_release(found);
    }
    cache_destroy(&cache);
    for (int index = 0; index < 4; index++)
        cr_expect_eq(objects[index].references, 1);
}

static char folder[] = P_tmpdir "/vkeinsum-XXXXXX";

static void make_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    setenv("VKE_CACHE_DIR", folder, 1);
}

static glob_t list_folder(void)
{
    char pattern[sizeof folder + 2];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t files = {0};
    (void)glob(pattern, 0, NULL, &files);
    return files;
}

static void remove_folder(void)
{
    glob_t files = list_folder();
    for (size_t index = 0; index < files.gl_pathc; index++)
        unlink(files.gl_pathv[index]);
    globfree(&files);
    rmdir(folder);
}

TestSuite(disk_cache, .init = make_folder, .fini = remove_folder);

static uint64_t shaders_compiled_on_a_new_device(void)
{
    vke_device *device = NULL;
    vke_tensor *tensor = NULL;
    float value = 3;
    MUST(vke_device_open(NULL, &device));
    MUST(vke_tensor_from_host(device, VKE_F32, 0, NULL, &value, &tensor));
    MUST(vke_einsum_into("->; a * a", 1, &tensor, tensor));
    MUST(vke_tensor_to_host(tensor, &value, sizeof value));
    cr_expect_eq(value, 9);
    uint64_t compiled = device_statistics(device->runtime).shaders_compiled;
    vke_tensor_release(tensor);
    vke_device_release(device);
    return compiled;
}

Test(disk_cache, saves_compiling_and_costs_only_that_when_damaged_or_unwritable)
{
    cr_expect_eq(shaders_compiled_on_a_new_device(), 1);
    cr_expect_eq(shaders_compiled_on_a_new_device(), 0);
    glob_t files = list_folder();
    cr_assert_eq(files.gl_pathc, 1);
    const char *path = files.gl_pathv[0];

    FILE *file = fopen(path, "r+");
    cr_assert(file && fseek(file, 100, SEEK_SET) == 0 && fputs("damage", file) >= 0);
    cr_assert(fclose(file) == 0);
    cr_expect_eq(shaders_compiled_on_a_new_device(), 1);
    for (off_t bytes = 200; bytes >= 0; bytes -= 200) {
        cr_assert(truncate(path, bytes) == 0);
        cr_expect_eq(shaders_compiled_on_a_new_device(), 1);
    }
    cr_expect_eq(shaders_compiled_on_a_new_device(), 0, "the file is mended");

    // Not even root can write below a file. An empty name turns the cache off.
    const char *unusable[] = {path, path, "", ""};
    for (int index = 0; index < 4; index++) {
        setenv("VKE_CACHE_DIR", unusable[index], 1);
        cr_expect_eq(shaders_compiled_on_a_new_device(), 1);
    }
    globfree(&files);
}

// Whether each load, while another process rewrites the entry, finds one of the versions whole.
static bool store_and_load(unsigned char mark)
{
    enum { BYTES = 64 * 1024 };
    static unsigned char contents[BYTES];
    memset(contents, mark, BYTES);
    bool is_whole = true;
    for (int round = 0; round < 200 && is_whole; round++) {
        disk_cache_store(DISK_BOUNDED, (struct digest){1, 2}, contents, BYTES);
        size_t bytes = 0;
        unsigned char *found = disk_cache_load(DISK_BOUNDED, (struct digest){1, 2}, &bytes);
        is_whole = found && bytes == BYTES && memcmp(found, found + 1, BYTES - 1) == 0;
        free(found);
    }
    return is_whole;
}

Test(disk_cache, is_shared_by_two_processes)
{
    pid_t child = fork();
    if (child == 0)
        _exit(store_and_load(1) ? EXIT_SUCCESS : EXIT_FAILURE);
    cr_expect(store_and_load(2));
    int status = -1;
    cr_expect(waitpid(child, &status, 0) == child && status == 0);
    glob_t files = list_folder();
    cr_expect_eq(files.gl_pathc, 1, "temporary files are left");
    globfree(&files);
}

// A file with holes, which takes no room, last changed `second` seconds into 1970.
static void plant(const char *name, int64_t bytes, time_t second)
{
    int file = open(name, O_WRONLY | O_CREAT, S_IRWXU);
    const struct timespec times[] = {{second}, {second}};
    cr_assert(file >= 0 && (bytes == 0 || ftruncate(file, bytes) == 0));
    cr_assert(futimens(file, times) == 0 && close(file) == 0);
}

Test(disk_cache, drops_its_least_recently_used_files_to_stay_within_its_bound)
{
    static const struct {
        const char *name;
        int64_t bytes; // 0 for one that is stored
        bool stays;
    } files[] = {
        // Oldest first.
        {"00000000000000000000000000000001", 0, true}, // but loaded since
        {"00000000000000000000000000000002.kept", 0, true},
        {"00000000000000000000000000000003", 0, false},
        {"00000000000000000000000000000004.Ab12Cd", MIB, false},
        {"holiday.jpg", DISK_CACHE_BYTES, true},
        {"00000000000000000000000000000005", DISK_CACHE_BYTES / 2, false},
        {"00000000000000000000000000000006", DISK_CACHE_BYTES / 2, true},
    };
    cr_assert_eq(chdir(folder), 0);
    disk_cache_store(DISK_BOUNDED, (struct digest){1}, "1", 1);
    disk_cache_store(DISK_KEPT, (struct digest){2}, "2", 1);
    disk_cache_store(DISK_BOUNDED, (struct digest){3}, "3", 1);
    for (int index = 0; index < COUNT_OF(files); index++)
        plant(files[index].name, files[index].bytes, index);
    size_t bytes = 0;
    free(disk_cache_load(DISK_BOUNDED, (struct digest){1}, &bytes));

    static char contents[MIB];
    for (int64_t written = 0; written < DISK_CACHE_BYTES / 16; written += MIB)
        disk_cache_store(DISK_BOUNDED, (struct digest){7}, contents, sizeof contents);
    for (int index = 0; index < COUNT_OF(files); index++)
        cr_expect_eq(access(files[index].name, F_OK) == 0, files[index].stays, "%s",
                     files[index].name);
}
