#include "runtime/disk_bound.h"

#include "runtime/arena.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Listing a full folder takes about as long as compiling a shader, so a process does it for its
// first file, and then each time that it has written this much.
#define BYTES_BETWEEN_LISTINGS (DISK_CACHE_BYTES / 16)

enum {
    DIGEST_DIGITS = 32,
    TEMPORARY_NAME_LENGTH = DIGEST_DIGITS + sizeof ".XXXXXX" - 1,
    BLOCK_BYTES = 4096, // what a file takes at least, on most file systems
};

struct file {
    char name[TEMPORARY_NAME_LENGTH + 1];
    double changed;
    int64_t bytes;
};

struct listing {
    struct arena arena;
    struct file *files;
    size_t count;
    int64_t bytes;
};

// The folder is the user's choice, and may hold anything else too.
static bool is_ours(const char *name)
{
    size_t length = strlen(name);
    return strspn(name, "0123456789abcdef") == DIGEST_DIGITS &&
           (length == DIGEST_DIGITS ||
            (length == TEMPORARY_NAME_LENGTH && name[DIGEST_DIGITS] == '.'));
}

static bool list(DIR *folder, struct listing *listing)
{
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct stat facts;
        if (!is_ours(entry->d_name) ||
            fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(facts.st_mode))
            continue;
        listing->files =
            arena_grow(&listing->arena, listing->files, listing->count, sizeof *listing->files);
        if (!listing->files)
            return false;
        struct file *file = &listing->files[listing->count++];
        memcpy(file->name, entry->d_name, strlen(entry->d_name) + 1);
        file->changed = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec * 1e-9;
        file->bytes = round_up(smaller(facts.st_size, DISK_CACHE_BYTES), BLOCK_BYTES);
        listing->bytes += file->bytes;
    }
    return true;
}

static int oldest_first(const void *left, const void *right)
{
    const struct file *first = left, *second = right;
    return (first->changed > second->changed) - (first->changed < second->changed);
}

void disk_bound_note(const char *folder, int64_t bytes)
{
    static _Atomic int64_t unlisted_bytes = BYTES_BETWEEN_LISTINGS;
    int64_t added = round_up(bytes, BLOCK_BYTES);
    if (atomic_fetch_add(&unlisted_bytes, added) + added < BYTES_BETWEEN_LISTINGS)
        return;
    unlisted_bytes = 0;
    DIR *opened = opendir(folder);
    if (!opened)
        return;
    struct listing listing = {0};
    if (list(opened, &listing) && listing.bytes > DISK_CACHE_BYTES) {
        qsort(listing.files, listing.count, sizeof *listing.files, oldest_first);
        for (const struct file *file = listing.files; listing.bytes > DISK_CACHE_BYTES; file++) {
            (void)unlinkat(dirfd(opened), file->name, 0);
            listing.bytes -= file->bytes;
        }
    }
    arena_free(&listing.arena);
    closedir(opened);
}
