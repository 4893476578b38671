// Loading NPY files that are odd, broken or mapped. npy_peer.c has those that NumPy writes.
#include "einsum/shape.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/files.h"
#include "tests/support/reference.h"
#include "tests/support/usage.h"
#include "tests/support/vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DICTIONARY(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"

TestSuite(npy_load, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static const float floats[] = {1, 2, 3, 4, 5, 6};
static const element one_to_six[] = {1, 2, 3, 4, 5, 6};

static void expect_loaded(const char *what, struct shape shape, const element *expected)
{
    for (uint32_t flags = 0; flags <= VKE_NPY_SHARED; flags++) {
        vke_tensor *tensor = NULL;
        MUST(vke_npy_load(test_device(), "a.npy", flags, &tensor));
        cr_assert(shapes_equal(tensor->rank, tensor->shape, shape.rank, shape.extents), "%s", what);
        expect_elements(what, tensor, expected, 0);
        vke_tensor_release(tensor);
    }
}

static void expect_not_loaded(const char *path, vke_status status, const char *words)
{
    for (uint32_t flags = 0; flags <= VKE_NPY_SHARED; flags++) {
        vke_tensor *tensor = (vke_tensor *)&flags;
        EXPECT_REFUSED(vke_npy_load(test_device(), path, flags, &tensor), status, words);
        cr_expect_null(tensor);
    }
}

// These also leave the elements at every alignment.
Test(npy_load, any_spelling_of_the_header)
{
    static const char *const dictionaries[] = {
        "{'descr':'<f4','fortran_order':False,'shape':(2,3)}",
        "{\"shape\": (2, 3,), \"descr\": \"=f4\", \"fortran_order\": False, }\n",
        " {\n\t'fortran_order' : False ,\r\n 'shape' : ( 2 , 3 ) , 'descr' : 'f4' } \n",
        "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L, 3L)}",
        DICTIONARY("'float32'", "(2, 3)") " # a comment, with 'quotes'\n",
        DICTIONARY("'<f'", "(2, # rows\n 3)"),
    };
    for (int index = 0; index < COUNT_OF(dictionaries); index++) {
        for (int major = 1; major <= 3; major++) {
            write_npy("a.npy", major, dictionaries[index], floats, sizeof floats);
            expect_loaded(dictionaries[index], SHAPE(2, 3), one_to_six);
        }
    }

    struct text text = {0};
    text_format(&text, "%-70000s", dictionaries[0]);
    write_npy("a.npy", 2, text.data, floats, sizeof floats);
    expect_loaded("a header that is too long for format 1", SHAPE(2, 3), one_to_six);
    text_free(&text);
}

static void write_with_rank(int rank)
{
    struct text text = {0};
    text_format(&text, "{'descr': '<f4', 'fortran_order': True, 'shape': (2, ");
    for (int axis = 2; axis < rank; axis++)
        text_format(&text, "1, ");
    text_format(&text, "3)}");
    write_npy("a.npy", 1, text.data, floats, sizeof floats);
    text_free(&text);
}

Test(npy_load, odd_shapes_and_values)
{
    struct shape highest = {VKE_MAX_RANK};
    for (int axis = 0; axis < VKE_MAX_RANK; axis++)
        highest.extents[axis] = axis == 0 ? 2 : axis == VKE_MAX_RANK - 1 ? 3 : 1;
    write_with_rank(VKE_MAX_RANK);
    expect_loaded("Fortran order at the highest rank", highest, (element[]){1, 3, 5, 2, 4, 6});
    write_with_rank(VKE_MAX_RANK + 1);
    expect_not_loaded("a.npy", VKE_ERROR_LIMIT, "limit of 64");

    write_npy("a.npy", 1, DICTIONARY("'<f4'", "(4611686018427387904, 4, 0)"), NULL, 0);
    expect_loaded("empty, with a vast axis", SHAPE((int64_t)1 << 62, 4, 0), NULL);
    write_npy("a.npy", 1, DICTIONARY("'<f4'", "(2,)"), floats, sizeof floats);
    expect_loaded("more bytes than the array needs", SHAPE(2), one_to_six);
    write_npy("a.npy", 1, DICTIONARY("'|b1'", "(4,)"), "\0\1\2\xff", 4);
    expect_loaded("any byte but 0 is true", SHAPE(4), (element[]){0, 1, 1, 1});
}

Test(npy_load, a_u64_that_does_not_fit_is_named)
{
    test_require_dtype(VKE_I64);
    static uint64_t values[50000];
    values[49999] = INT64_MAX;
    write_npy("a.npy", 1, DICTIONARY("'<u8'", "(50000,)"), values, sizeof values);
    vke_tensor *tensor = NULL;
    MUST(vke_npy_load(test_device(), "a.npy", 0, &tensor));
    vke_tensor_release(tensor);
    values[49999]++;
    write_npy("a.npy", 1, DICTIONARY("'<u8'", "(50000,)"), values, sizeof values);
    expect_not_loaded("a.npy", VKE_ERROR_FILE, "element 49999, 9223372036854775808, does not fit");
}

static const struct {
    const char *dictionary, *words;
    vke_status status;
} refused_headers[] = {
    {DICTIONARY("'|O'", "(2,)"), "pickled", VKE_ERROR_FILE},
    {DICTIONARY("'<U1'", "(2,)"), "strings", VKE_ERROR_FILE},
    {DICTIONARY("'|S3'", "(2,)"), "strings", VKE_ERROR_FILE},
    {DICTIONARY("'|V4'", "(2,)"), "structured", VKE_ERROR_FILE},
    {DICTIONARY("[('x', '<f4')]", "(2,)"), "structured", VKE_ERROR_FILE},
    {DICTIONARY("'<M8[ns]'", "(2,)"), "dates", VKE_ERROR_FILE},
    {DICTIONARY("'<f16'", "(1,)"), "long doubles", VKE_ERROR_FILE},
    {DICTIONARY("'<f3'", "(2,)"), "'<f3' is unknown", VKE_ERROR_FILE},
    {DICTIONARY("'\xff'", "(2,)"), "is unknown", VKE_ERROR_FILE},
    {DICTIONARY("''", "(2,)"), "is unknown", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(7,)"), "takes 28 bytes, but only 24", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(500000000,)"), "truncated", VKE_ERROR_FILE},
    {DICTIONARY("'<c16'", "(288230376151711744,)"), "truncated", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(-2, -3)"), "negative", VKE_ERROR_SHAPE},
    {DICTIONARY("'<f4'", "(4294967296, 4294967296)"), "2^58 elements", VKE_ERROR_LIMIT},
    {DICTIONARY("'<f4'", "(18446744073709551617,)"), "2^63 - 1", VKE_ERROR_LIMIT},
    {DICTIONARY("'<f4'", "(2.5,)"), "expected ',' or ')' at byte 62", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(2 3)"), "expected ',' or ')'", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(,)"), "expected a whole number", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "6"), "tuple", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(6,), 'strides': (4,)"), "unknown key 'strides'", VKE_ERROR_FILE},
    {DICTIONARY("'<f4'", "(6,)") "}", "only spaces", VKE_ERROR_FILE},
    {"{'descr': '<f4', 'shape': (6,)}", "lacks the key 'fortran_order'", VKE_ERROR_FILE},
    {"{'fortran_order': None}", "True or False", VKE_ERROR_FILE},
    {"{'descr", "closing quote", VKE_ERROR_FILE},
    {"", "expected '{'", VKE_ERROR_FILE},
};

Test(npy_load, refusals_name_the_cause_and_allocate_nothing)
{
    for (int index = 0; index < COUNT_OF(refused_headers); index++) {
        write_npy("a.npy", 1, refused_headers[index].dictionary, floats, sizeof floats);
        expect_not_loaded("a.npy", refused_headers[index].status, refused_headers[index].words);
    }
    write_npy("a.npy", 4, DICTIONARY("'<f4'", "(6,)"), floats, sizeof floats);
    expect_not_loaded("a.npy", VKE_ERROR_FILE, "format is 4.0");
    write_file("a.npy", "\x93NUMPY\2\0\xff\xff\xff\x7f{", 13);
    expect_not_loaded("a.npy", VKE_ERROR_FILE, "truncated");
    cr_assert_eq(truncate("a.npy", 3 * GIB), 0);
    expect_not_loaded("a.npy", VKE_ERROR_LIMIT, "limit of 1 MiB");

    write_file("a.npz", "PK\3\4", 4);
    expect_not_loaded("a.npz", VKE_ERROR_FILE, "cannot load 'a.npz': it is a zip or .npz archive");
    write_file("a.pickle", "\x80\4K\1.", 5);
    expect_not_loaded("a.pickle", VKE_ERROR_FILE, "pickle");
    write_file("a.csv", "1,2,3\n", 6);
    expect_not_loaded("a.csv", VKE_ERROR_FILE, "not an NPY file");
    expect_not_loaded("missing.npy", VKE_ERROR_FILE, "No such file");
    expect_not_loaded("\xff\xc3.npy", VKE_ERROR_FILE, "cannot load '??.npy'");
    expect_not_loaded(".", VKE_ERROR_FILE, "directory");
    cr_assert_eq(mkfifo("pipe", S_IRWXU), 0);
    expect_not_loaded("pipe", VKE_ERROR_FILE, "not a regular file");
    char long_path[9000] = "";
    memset(long_path, 'x', sizeof long_path - 1);
    expect_not_loaded(long_path, VKE_ERROR_FILE, "name too long");

    vke_device_statistics statistics = {sizeof statistics};
    MUST(vke_device_get_statistics(test_device(), &statistics));
    cr_expect_eq(statistics.peak_bytes, 0);
}

Test(npy_load, a_file_cut_at_any_byte_is_refused)
{
    size_t bytes = 0;
    write_npy("whole.npy", 2, DICTIONARY("'<f4'", "(6,)"), floats, sizeof floats);
    char *whole = read_file("whole.npy", &bytes);
    int open_files = (test_device(), count_files("/proc/self/fd"));
    for (size_t kept = 0; kept < bytes; kept++) {
        write_file("a.npy", whole, kept);
        expect_not_loaded("a.npy", VKE_ERROR_FILE, kept == 0 ? "empty" : "truncated");
    }
    cr_expect_eq(count_files("/proc/self/fd"), open_files);
    free(whole);
}

static void narrow_to_small(struct capabilities *capabilities)
{
    capabilities->float64 = false;
    capabilities->max_allocation_bytes = MIB;
}

Test(npy_load, what_the_device_cannot_hold_is_refused)
{
    test_device_narrow(narrow_to_small);
    write_npy("a.npy", 1, DICTIONARY("'<f8'", "(3,)"), floats, sizeof floats);
    expect_not_loaded("a.npy", VKE_ERROR_UNSUPPORTED, "cannot compute with f64");
    write_npy("a.npy", 1, DICTIONARY("'<f4'", "(500000,)") "       ", NULL, 0);
    cr_assert_eq(truncate("a.npy", 2 * MIB), 0);
    expect_not_loaded("a.npy", VKE_ERROR_LIMIT, "one allocation");
}

// A file that needs converting, which is what takes room.
Test(npy_load, host_memory_beyond_the_tensor_is_bounded)
{
    write_npy("a.npy", 1, DICTIONARY("'>i2'", "(25165824,)"), NULL, 0);
    cr_assert_eq(truncate("a.npy", 49 * MIB), 0);
    test_require_memory(96 * MIB);
    int64_t before = peak_resident_bytes();
    vke_tensor *tensor = NULL;
    MUST(vke_npy_load(test_device(), "a.npy", 0, &tensor));
    cr_expect_eq(tensor_bytes(tensor), 96 * MIB);
#ifndef __SANITIZE_THREAD__ // whose shadow memory is several times the tensor's
    cr_expect_lt(peak_resident_bytes() - before, (96 + 40) * MIB);
#endif
    vke_tensor_release(tensor);
}

static bool is_mapped(const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    bool is_found = false;
    while (maps && fgets(line, sizeof line, maps))
        is_found = is_found || strstr(line, name);
    if (maps)
        fclose(maps);
    return is_found;
}

// The file ends where a page does, so a kernel that read past it unguarded would crash.
Test(npy_load, a_shared_file_is_never_written_and_may_be_replaced)
{
    enum { COUNT = (65536 - 128) / sizeof(float) };
    uint64_t state = 1;
    vke_tensor *original = small_whole_tensor(VKE_F32, SHAPE(COUNT / 32, 32), &state);
    vke_tensor *shared = NULL, *other = NULL;
    element *expected = tensor_elements(original);
    MUST(vke_npy_save(original, "shared.npy", 0));
    MUST(vke_npy_load(test_device(), "shared.npy", VKE_NPY_SHARED, &shared));
    if (vke_device_get_info(test_device())->kind == VKE_DEVICE_CPU)
        cr_expect_eq(is_mapped("/shared.npy"), buffer_import_alignment(test_device()->runtime) > 0);

    EXPECT_REFUSED(vke_einsum_into("ij->ij; 7", 1, &shared, shared), VKE_ERROR_ARGUMENT,
                   "read-only");
    EXPECT_REFUSED(vke_tensor_view(shared, 0, NULL, NULL, -1, &other), VKE_ERROR_SHAPE, "outside");
    MUST(vke_einsum("ij->i", 1, &shared, &other));
    MUST(vke_npy_save(shared, "shared.npy", VKE_NPY_OVERWRITE));
    MUST(vke_npy_save(other, "shared.npy", VKE_NPY_OVERWRITE));
    vke_tensor_release(other);
    expect_elements("after replacement", shared, expected, 0);
    expect_like_reference("ij->j", 1, &shared, 0);

    // The mapping must outlast the work that is queued on it, and no more.
    MUST(vke_einsum("ij->ij", 1, &shared, &other));
    vke_tensor_release(shared);
    expect_elements("after release", other, expected, 0);
    MUST(vke_device_wait(test_device()));
    cr_expect_not(is_mapped("/shared.npy"));
    vke_tensor_release(other);
    vke_tensor_release(original);
    free(expected);
}

Test(npy_load, a_shared_file_that_had_to_be_copied_is_read_only_too)
{
    vke_tensor *tensor = NULL;
    write_npy("a.npy", 1, DICTIONARY("'|u1'", "(2,)"), "\1\2", 2);
    MUST(vke_npy_load(test_device(), "a.npy", VKE_NPY_SHARED, &tensor));
    EXPECT_REFUSED(vke_einsum_into("i->i", 1, &tensor, tensor), VKE_ERROR_ARGUMENT, "read-only");
    vke_tensor_release(tensor);
}
