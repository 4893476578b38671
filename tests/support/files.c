#include "tests/support/files.h"

#include "runtime/text.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char temporary_folder[PATH_MAX];

void enter_temporary_folder(void)
{
    const char *root = getenv("TMPDIR");
    snprintf(temporary_folder, sizeof temporary_folder, "%s/vkeinsum-test-XXXXXX",
             root && *root ? root : "/tmp");
    cr_assert_not_null(mkdtemp(temporary_folder));
    cr_assert_eq(chdir(temporary_folder), 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_temporary_folder(void)
{
    nftw(temporary_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const void *contents, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file, "cannot create %s", path);
    cr_assert_eq(fwrite(contents, 1, bytes, file), bytes);
    cr_assert_eq(fclose(file), 0);
}

char *read_file(const char *path, size_t *bytes)
{
    struct stat facts = {0};
    FILE *file = fopen(path, "rb");
    cr_assert(file && stat(path, &facts) == 0, "cannot open %s", path);
    *bytes = (size_t)facts.st_size;
    char *contents = calloc(*bytes + 1, 1);
    cr_assert_eq(fread(contents, 1, *bytes, file), *bytes);
    fclose(file);
    return contents;
}

int count_files(const char *folder)
{
    int count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return -1;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void write_npy(const char *path, int major, const char *dictionary, const void *data, size_t bytes)
{
    struct text file = {0};
    size_t length = strlen(dictionary);
    text_format(&file, "\x93NUMPY%c%c", major, 0);
    for (int place = 0; place < (major == 1 ? 2 : 4); place++)
        text_format(&file, "%c", (int)(length >> 8 * place & 0xFF));
    text_append(&file, dictionary, length);
    if (bytes > 0)
        text_append(&file, data, bytes);
    write_file(path, file.data, file.length);
    text_free(&file);
}
