// Loading the library, working and unloading it, again and again, leaves nothing behind.
#include "check.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <time.h>

enum { ROUNDS = 3, TENSOR_BYTES = ELEMENTS * sizeof(float) };

#define CALL(function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

static int count_entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    CHECK(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

// A thread is still listed for a moment after it has been joined.
static bool threads_come_down_to(int count)
{
    for (int pause = 0; pause < 5000 && count_entries("/proc/self/task") > count; pause++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return count_entries("/proc/self/task") == count;
}

static size_t allocated_bytes(void)
{
    struct mallinfo2 usage = mallinfo2();
    return usage.uordblks + usage.hblkhd;
}

static void load_and_work(const char *path, bool releases)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    vke_device *device = NULL;
    vke_tensor *tensor = NULL;
    CHECK(CALL(vke_device_open, NULL, &device) == VKE_OK);
    CHECK(CALL(vke_tensor_create, device, VKE_F32, 1, (int64_t[]){ELEMENTS}, &tensor) == VKE_OK);
    for (int call = 0; call < 3; call++)
        CHECK(CALL(vke_einsum_into, "i->i; a + 1", 1, &tensor, tensor) == VKE_OK);
    if (releases) {
        CALL(vke_tensor_release, tensor);
        CALL(vke_device_release, device);
    }
    CHECK(dlclose(library) == 0);
    CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    int threads = count_entries("/proc/self/task"), files = 0;
    size_t bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        load_and_work(arguments[2], strcmp(arguments[1], "released") == 0);
        CHECK(threads_come_down_to(threads));
        // Libraries that cannot be unloaded, such as LLVM, keep what they took the first time.
        if (round == 0) {
            bytes = allocated_bytes();
            files = count_entries("/proc/self/fd");
        }
    }
    CHECK(allocated_bytes() < bytes + TENSOR_BYTES / 4);
    CHECK(count_entries("/proc/self/fd") == files);
    return EXIT_SUCCESS;
}
