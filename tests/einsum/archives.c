// NPZ and safetensors files: to and from NumPy, broken, too large, and cancelled.
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "tests/support/files.h"
#include "tests/support/python.h"
#include "tests/support/reference.h"
#include "tests/support/usage.h"
#include "tests/support/vectors.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRIPT (TESTS_FOLDER "/einsum/archives_peer.py")
#define NAMES(...) ((const char *[]){__VA_ARGS__})
#define ENTRY(dtype, shape, offsets)                                                               \
    "{\"dtype\":\"" dtype "\",\"shape\":" shape ",\"data_offsets\":" offsets "}"

TestSuite(archives, .init = enter_temporary_folder, .fini = remove_temporary_folder);

enum { MEMBERS = 12 };

static vke_status open_any(const char *path, vke_archive **archive)
{
    return strstr(path, "safetensors") ? vke_safetensors_open(path, archive)
                                       : vke_npz_open(path, archive);
}

static void expect_nothing_allocated(void)
{
    vke_device_statistics statistics = {sizeof statistics};
    MUST(vke_device_get_statistics(test_device(), &statistics));
    cr_expect_eq(statistics.peak_bytes, 0);
}

static void copy_archive(const char *path)
{
    vke_archive *archive = NULL;
    const char *names[MEMBERS];
    vke_tensor *tensors[MEMBERS];
    MUST(open_any(path, &archive));
    cr_assert_eq(vke_archive_count(archive), MEMBERS, "%s", path);
    for (int index = 0; index < MEMBERS; index++)
        names[index] = vke_archive_get(archive, index)->name;
    MUST(vke_archive_load(archive, test_device(), MEMBERS, names, tensors));
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s.copy.npz", path);
    MUST(vke_npz_save(MEMBERS, names, tensors, copy, 0));
    snprintf(copy, sizeof copy, "%s.copy.small.npz", path);
    MUST(vke_npz_save(MEMBERS, names, tensors, copy, VKE_ARCHIVE_COMPRESS));
    snprintf(copy, sizeof copy, "%s.copy.safetensors", path);
    MUST(vke_safetensors_save(MEMBERS, names, tensors, 0, NULL, copy, 0));
    for (int index = 0; index < MEMBERS; index++) {
        cr_expect_eq(vke_archive_get(archive, index)->dtype, tensors[index]->dtype);
        vke_tensor_release(tensors[index]);
    }
    vke_archive_release(archive);
}

Test(archives, keep_their_values_on_the_way_from_numpy_and_back)
{
    test_require_numpy();
    cr_assert(PYTHON_SUCCEEDS(SCRIPT, "sound"));
    static const char *const paths[] = {"stored.npz", "deflated.npz", "zip64.npz",
                                        "model.safetensors", "./model.safetensors.index.json"};
    for (int index = 0; index < COUNT_OF(paths); index++)
        copy_archive(paths[index]);
    MUST(vke_npz_save(0, NULL, NULL, "none.npz", 0));
    cr_expect(PYTHON_SUCCEEDS(SCRIPT, "check"));

    vke_archive *archive = NULL;
    MUST(vke_npz_open("none.npz", &archive));
    cr_expect_eq(vke_archive_count(archive), 0);
    vke_archive_release(archive);
    MUST(vke_safetensors_open("model.safetensors.index.json", &archive));
    cr_assert_eq(vke_archive_note_count(archive), 2);
    cr_expect_str_eq(vke_archive_get_note(archive, 0)->value, "7");
    cr_expect_str_eq(vke_archive_get_note(archive, 1)->key, "format");
    vke_archive_release(archive);
    cr_assert_eq(unlink("part-1.safetensors"), 0);
    EXPECT_REFUSED(vke_safetensors_open("model.safetensors.index.json", &archive), VKE_ERROR_FILE,
                   "'part-1.safetensors': No such file");
}

Test(archives, a_faulty_member_is_refused_by_name_and_the_others_load)
{
    static const struct {
        const char *name, *words;
        vke_status status;
    } cases[] = {
        {"pickle", "member 'pickle': it holds pickled", VKE_ERROR_DTYPE},
        {"text", "strings", VKE_ERROR_DTYPE},
        {"fields", "structured", VKE_ERROR_DTYPE},
        {"void", "ask for the dtype bf16", VKE_ERROR_DTYPE},
        {"README", "not an NPY file", VKE_ERROR_DTYPE},
        {"short", "member 'short': it is truncated", VKE_ERROR_FILE},
        {"long", "inconsistent", VKE_ERROR_FILE},
        {"bomb", "member 'bomb': it is inconsistent", VKE_ERROR_FILE},
        {"absent", "none of that name", VKE_ERROR_ARGUMENT},
    };
    test_require_numpy();
    cr_assert(PYTHON_SUCCEEDS(SCRIPT, "faulty"));
    vke_archive *archive = NULL;
    vke_tensor *tensors[2];
    EXPECT_REFUSED(vke_npz_open("cut.npz", &archive), VKE_ERROR_FILE, "truncated");
    EXPECT_REFUSED(vke_npz_open("model.pt", &archive), VKE_ERROR_FILE, "pickle");
    EXPECT_REFUSED(vke_safetensors_open("mixed.npz", &archive), VKE_ERROR_FILE, ".npz archive");
    MUST(vke_npz_open("mixed.npz", &archive));
    cr_expect_eq(vke_archive_count(archive), 10);
    cr_expect_eq(vke_archive_find(archive, "pickle")->shape[0], 2);
    for (int index = 0; index < COUNT_OF(cases); index++)
        EXPECT_REFUSED(
            vke_archive_load(archive, test_device(), 2, NAMES("good", cases[index].name), tensors),
            cases[index].status, cases[index].words);
    expect_nothing_allocated();

    EXPECT_REFUSED(vke_archive_load(archive, test_device(), 2, NAMES("good", "flipped"), tensors),
                   VKE_ERROR_FILE, "CRC");
    cr_expect(!tensors[0] && !tensors[1]);
    MUST(vke_archive_load_as(archive, test_device(), 2, NAMES("good", "void"), VKE_F32, tensors));
    vke_archive_release(archive);
    expect_elements("good", tensors[0], (element[]){0, 1, 2}, 0);
    expect_elements("void", tensors[1], (element[]){1, -2}, 0);
    vke_tensor_release(tensors[0]);
    vke_tensor_release(tensors[1]);
}

// The elements are zeros, which take no room on the disk.
static void write_safetensors(const char *header, int64_t data_bytes)
{
    int64_t length = (int64_t)strlen(header);
    FILE *file = fopen("a.safetensors", "w");
    cr_assert(file && fwrite(&length, sizeof length, 1, file) == 1 && fputs(header, file) >= 0);
    cr_assert(fclose(file) == 0 && truncate("a.safetensors", 8 + length + data_bytes) == 0);
}

Test(archives, safetensors_must_keep_the_rules_of_the_format)
{
    static const struct {
        const char *header;
        int data_bytes;
        const char *words;
    } cases[] = {
        {"{\"a\":" ENTRY("F32", "[2]", "[0,8]") "}", 7, "member 'a': the file is truncated"},
        {"{\"a\":" ENTRY("F32", "[2]", "[0,8]") "}", 9, "last 1 bytes belong to no member"},
        {"{\"a\":" ENTRY("F32", "[2]", "[4,12]") "}", 12, "hole of 4 bytes"},
        {"{\"a\":" ENTRY("U8", "[4]", "[0,4]") ",\"b\":" ENTRY("U8", "[4]", "[3,7]") "}", 7,
         "member 'b': it overlaps"},
        {"{\"a\":" ENTRY("U8", "[0]", "[0,0]") ",\"a\":" ENTRY("U8", "[0]", "[0,0]") "}", 0,
         "duplicate"},
        {"{\"a\":" ENTRY("F32", "[3]", "[0,8]") "}", 8, "member 'a': it is inconsistent"},
        {"{\"a\":" ENTRY("F32", "[4294967296,4294967296]", "[0,0]") "}", 0, "inconsistent"},
        {"{\"a\":" ENTRY("F32", "[-1]", "[0,0]") "}", 0, "`shape`"},
        {"{\"a\":" ENTRY("F32", "[1]", "[4,0]") "}", 4, "`data_offsets`"},
        {"{\"a\":3}", 0, "`dtype`"},
        {"{\"a\":\xff", 0, "JSON is malformed"},
    };
    vke_archive *archive = NULL;
    for (int index = 0; index < COUNT_OF(cases); index++) {
        write_safetensors(cases[index].header, cases[index].data_bytes);
        EXPECT_REFUSED(vke_safetensors_open("a.safetensors", &archive), VKE_ERROR_FILE,
                       cases[index].words);
    }
    write_file("a.safetensors", "\x01\xe1\xf5\x05\0\0\0\0{}", 10);
    EXPECT_REFUSED(vke_safetensors_open("a.safetensors", &archive), VKE_ERROR_LIMIT, "100 MB");
    static const char index[] = "{\"weight_map\": {\"a\": \"../a.safetensors\"}}";
    write_file("a.json", index, strlen(index));
    EXPECT_REFUSED(vke_safetensors_open("a.json", &archive), VKE_ERROR_FILE, "outside the folder");
}

Test(archives, what_the_device_cannot_hold_is_refused_before_anything_is_allocated)
{
    int64_t bytes = test_capabilities()->max_allocation_bytes + 1;
    char header[512];
    snprintf(
        header, sizeof header,
        "{\"small\":" ENTRY("U8", "[1]", "[0,1]") ",\"f8\":" ENTRY("F8_E4M3", "[1]", "[1,2]") //
        ",\"huge\":" ENTRY("U8", "[%" PRId64 "]", "[2,%" PRId64 "]") "}",
        bytes, bytes + 2);
    write_safetensors(header, bytes + 2);
    vke_archive *archive = NULL;
    vke_tensor *tensors[2];
    MUST(vke_safetensors_open("a.safetensors", &archive));
    EXPECT_REFUSED(vke_archive_load(archive, test_device(), 2, NAMES("small", "huge"), tensors),
                   VKE_ERROR_LIMIT, "member 'huge'");
    EXPECT_REFUSED(vke_archive_load(archive, test_device(), 2, NAMES("small", "f8"), tensors),
                   VKE_ERROR_DTYPE, "member 'f8': it holds F8_E4M3");
    expect_nothing_allocated();
    MUST(vke_archive_load(archive, test_device(), 1, NAMES("small"), tensors));
    vke_tensor_release(tensors[0]);
    vke_archive_release(archive);
}

Test(archives, saving_keeps_bf16_and_notes_and_refuses_what_would_be_lost)
{
    vke_tensor *tensor = tensor_of(VKE_BF16, SHAPE(2), (element[]){1.5, -3}), *loaded = NULL;
    vke_tensor *twice[] = {tensor, tensor};
    vke_archive *archive = NULL;
    MUST(vke_safetensors_save(1, NAMES("w"), twice, 1, &(vke_archive_note){"é", "\"1\""}, "a", 0));
    EXPECT_REFUSED(vke_safetensors_save(0, NULL, NULL, 0, NULL, "a", 0), VKE_ERROR_FILE, "exists");
    EXPECT_REFUSED(vke_npz_save(1, NAMES("w"), twice, "a", VKE_ARCHIVE_OVERWRITE), VKE_ERROR_DTYPE,
                   "member 'w': NPY has no bf16");
    EXPECT_REFUSED(vke_safetensors_save(2, NAMES("w", "w"), twice, 0, NULL, "b", 0),
                   VKE_ERROR_ARGUMENT, "twice");
    EXPECT_REFUSED(vke_safetensors_save(1, NAMES("\xff"), twice, 0, NULL, "b", 0),
                   VKE_ERROR_ARGUMENT, "UTF-8");
    EXPECT_REFUSED(vke_safetensors_save(1, NAMES("__metadata__"), twice, 0, NULL, "b", 0),
                   VKE_ERROR_ARGUMENT, "metadata");
    cr_expect_eq(count_files("."), 1);
    MUST(vke_safetensors_open("a", &archive));
    cr_expect_str_eq(vke_archive_get_note(archive, 0)->value, "\"1\"");
    MUST(vke_archive_load(archive, test_device(), 1, NAMES("w"), &loaded));
    cr_expect_eq(loaded->dtype, VKE_BF16);
    expect_elements("w", loaded, (element[]){1.5, -3}, 0);
    vke_archive_release(archive);
    vke_tensor_release(loaded);
    vke_tensor_release(tensor);
}

static bool stop_half_way(void *context, double fraction)
{
    *(double *)context = fraction;
    return fraction < 0.5;
}

Test(archives, long_work_reports_progress_can_be_cancelled_and_takes_little_host_memory)
{
    vke_archive *archive = NULL;
    vke_tensor *tensor = NULL, *again = NULL;
    write_safetensors("{\"a\":" ENTRY("U8", "[67108864]", "[0,67108864]") "}", 64 * MIB);
    MUST(vke_safetensors_open("a.safetensors", &archive));
    MUST(vke_archive_load(archive, test_device(), 1, NAMES("a"), &tensor));
    vke_archive_release(archive);
    MUST(vke_npz_save(1, NAMES("a"), &tensor, "a.npz", 0));
    MUST(vke_npz_open("a.npz", &archive));
    vke_tensor_release(tensor);
    int64_t before = peak_resident_bytes();
    MUST(vke_archive_load(archive, test_device(), 1, NAMES("a"), &tensor));
    cr_expect_lt(peak_resident_bytes() - before, 32 * MIB); // the tensor's memory is reused

    double fraction = 0;
    MUST(vke_device_set_progress(test_device(), stop_half_way, &fraction));
    EXPECT_REFUSED(vke_archive_load(archive, test_device(), 1, NAMES("a"), &again),
                   VKE_ERROR_CANCELLED, "cancelled");
    cr_expect(fraction >= 0.5 && fraction < 1 && !again);
    vke_archive_release(archive);
    EXPECT_REFUSED(vke_npz_save(1, NAMES("b"), &tensor, "a.npz", VKE_ARCHIVE_OVERWRITE),
                   VKE_ERROR_CANCELLED, "cancelled");
    cr_expect_eq(count_files("."), 2);
    MUST(vke_npz_open("a.npz", &archive));
    cr_expect_not_null(vke_archive_find(archive, "a"));
    vke_archive_release(archive);
    vke_tensor_release(tensor);
}
