#include "einsum/npy/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_PATH_BYTES = 400, MAX_LINKS = 40 };

static vke_status fail_with(int number)
{
    char room[128];
    return fail(number == ENOMEM ? VKE_ERROR_MEMORY : VKE_ERROR_FILE, "%s",
                strerror_r(number, room, sizeof room));
}

static vke_status fail_as_existing(void)
{
    return fail(VKE_ERROR_FILE, "it exists already, and overwriting was not asked for");
}

vke_status file_explain(vke_status status, const char *verb, const char *path)
{
    if (status == VKE_OK)
        return status;
    // A long path loses its start, so that the cause is never cut off.
    size_t length = strlen(path), cut = length > SHOWN_PATH_BYTES ? length - SHOWN_PATH_BYTES : 0;
    return fail(status, "cannot %s '%s%s': %s", verb, cut > 0 ? "..." : "", path + cut,
                error_message());
}

static vke_status check_regular(const struct stat *facts)
{
    if (S_ISREG(facts->st_mode))
        return VKE_OK;
    return fail(VKE_ERROR_FILE, "it is %s, not a regular file",
                S_ISDIR(facts->st_mode) ? "a directory" : "a pipe, socket or device");
}

vke_status file_open(const char *path, int *file, int64_t *bytes)
{
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*file < 0)
        return fail_with(errno);
    struct stat facts = {0};
    vke_status status = fstat(*file, &facts) == 0 ? check_regular(&facts) : fail_with(errno);
    if (status != VKE_OK)
        close(*file);
    *bytes = facts.st_size;
    return status;
}

vke_status file_read(int file, int64_t offset, void *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file, (char *)data + done, (size_t)(bytes - done), offset + done));
        if (count < 0)
            return fail_with(errno);
        if (count == 0)
            return fail(VKE_ERROR_FILE, "it was truncated while it was being read");
        done += count;
    }
    return VKE_OK;
}

// Replaces the last part of `path` with `name`, or all of it if `name` is absolute.
static vke_status replace_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t kept = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0, length = strlen(name);
    if (kept + length >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    memcpy(path + kept, name, length + 1);
    return VKE_OK;
}

// A rename would replace a symbolic link itself, where writing replaces the file that it names.
static vke_status follow_links(char path[PATH_MAX])
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0)
            return VKE_OK;
        TRY(replace_name(path, target));
    }
    return fail_with(ELOOP);
}

static vke_status create_temporary(struct draft *draft, mode_t mode)
{
    static atomic_uint serial;
    memcpy(draft->path, draft->destination, sizeof draft->path);
    do {
        char name[64];
        (void)snprintf(name, sizeof name, ".vkeinsum-%ld-%u.tmp", (long)getpid(), serial++);
        TRY(replace_name(draft->path, name));
        draft->file = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (draft->file < 0 && (errno == EEXIST || errno == EINTR));
    return draft->file < 0 ? fail_with(errno) : VKE_OK;
}

static vke_status begin_replacement(struct draft *draft, const struct stat *old)
{
    TRY(check_regular(old));
    if (!draft->overwrites)
        return fail_as_existing();
    if (faccessat(AT_FDCWD, draft->destination, W_OK, AT_EACCESS) != 0)
        return fail_with(errno);
    TRY(create_temporary(draft, S_IRUSR | S_IWUSR));
    // The old owner and permissions are kept as far as this user and file system allow.
    bool has_group = fchown(draft->file, old->st_uid, old->st_gid) == 0 ||
                     fchown(draft->file, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(draft->file, old->st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
    return VKE_OK;
}

vke_status draft_begin(const char *path, bool overwrites, struct draft *draft)
{
    *draft = (struct draft){.file = -1, .overwrites = overwrites};
    if (!*path)
        return fail_with(ENOENT);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return fail_with(errno);
    TRY(replace_name(draft->destination, path));
    TRY(follow_links(draft->destination));
    return exists ? begin_replacement(draft, &old) : create_temporary(draft, DEFFILEMODE);
}

vke_status draft_append(struct draft *draft, const void *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            write(draft->file, (const char *)data + done, (size_t)(bytes - done)));
        if (count <= 0)
            return fail_with(count < 0 ? errno : ENOSPC);
        done += count;
    }
    return VKE_OK;
}

// Another process may have made the file since draft_begin() looked.
static int rename_unless_existing(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    // Network file systems lack that flag, and some lack links too.
    if (errno != EINVAL && errno != ENOSYS)
        return -1;
    if (link(from, to) != 0)
        return errno == EEXIST ? -1 : rename(from, to);
    (void)unlink(from);
    return 0;
}

static vke_status publish(const struct draft *draft)
{
    if (draft->overwrites ? rename(draft->path, draft->destination) == 0
                          : rename_unless_existing(draft->path, draft->destination) == 0)
        return VKE_OK;
    return errno == EEXIST ? fail_as_existing() : fail_with(errno);
}

vke_status draft_finish(struct draft *draft, vke_status status)
{
    // A full disk may show only now. And after a crash, the new name must not be there without the
    // new contents.
    if (status == VKE_OK && fsync(draft->file) != 0 && errno != EINVAL)
        status = fail_with(errno);
    if (close(draft->file) != 0 && status == VKE_OK)
        status = fail_with(errno);
    if (status == VKE_OK)
        status = publish(draft);
    if (status != VKE_OK)
        (void)unlink(draft->path);
    return status;
}
