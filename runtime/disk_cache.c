// A file is its contents followed by a seal: their digest, mixed with the key.
#include "runtime/disk_cache.h"

#include "runtime/disk_bound.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 64 << 20 };

static bool find_path(enum disk_entry kind, struct digest key, char path[PATH_MAX])
{
    static const char *const places[][2] = {
        {"VKE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/vkeinsum"}, {"HOME", "/.cache/vkeinsum"}};
    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        const char *root = getenv(places[place][0]);
        if (root && *root)
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 "%016" PRIx64 "%s", root,
                            places[place][1], key.high, key.low,
                            kind == DISK_KEPT ? ".kept" : "") < PATH_MAX;
        if (root && place == 0)
            return false;
    }
    return false;
}

static struct digest seal_of(struct digest key, const void *contents, size_t bytes)
{
    struct digest digest = digest_of(contents, bytes);
    return (struct digest){digest.low ^ key.low, digest.high ^ key.high};
}

static void *read_sealed(int file, struct digest key, size_t *bytes)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size <= (off_t)sizeof(struct digest) || facts.st_size > MAX_FILE_BYTES)
        return NULL;
    unsigned char *contents = malloc((size_t)facts.st_size);
    if (contents && read(file, contents, (size_t)facts.st_size) == facts.st_size) {
        *bytes = (size_t)facts.st_size - sizeof(struct digest);
        struct digest seal = seal_of(key, contents, *bytes);
        if (memcmp(contents + *bytes, &seal, sizeof seal) == 0)
            return contents;
    }
    free(contents);
    return NULL;
}

void *disk_cache_load(enum disk_entry kind, struct digest key, size_t *bytes)
{
    char path[PATH_MAX];
    int file = find_path(kind, key, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    void *contents = read_sealed(file, key, bytes);
    // The time of change stands for that of use, which many file systems do not keep.
    if (contents)
        (void)futimens(file, NULL);
    close(file);
    return contents;
}

static void make_parent_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

void disk_cache_store(enum disk_entry kind, struct digest key, const void *contents, size_t bytes)
{
    char path[PATH_MAX], temporary[PATH_MAX];
    if (!find_path(kind, key, path) || snprintf(temporary, PATH_MAX, "%s.XXXXXX", path) >= PATH_MAX)
        return;
    make_parent_folders(path);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    struct digest seal = seal_of(key, contents, bytes);
    bool is_written = write(file, contents, bytes) == (ssize_t)bytes &&
                      write(file, &seal, sizeof seal) == (ssize_t)sizeof seal;
    if (close(file) != 0 || !is_written || rename(temporary, path) != 0)
        unlink(temporary);
    *strrchr(path, '/') = '\0';
    disk_bound_note(path, (int64_t)(bytes + sizeof seal));
}
