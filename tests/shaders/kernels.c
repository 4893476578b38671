// Forces every row of the kernel table, with every tile, at sizes around the tile's edges.
#include "einsum/shape.h"
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/reference.h"

#include <criterion/parameterized.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct trial {
    enum family family;
    const char *spec;
    int count;
    struct shape shapes[3];
    int skipped;     // elements before the first operand's first, which break its alignment
    int index_count; // the last so many operands are i32
};

// clang-format off
static const struct trial trials[] = {
    {FAMILY_MAP, "i,i->i; a - 2 * b", 2, {{1, {4099}}, {1, {4099}}}},
    {FAMILY_MAP, "i,i->i; a - 2 * b", 2, {{1, {1}}, {1, {1}}}},
    {FAMILY_MAP, "i,i->i; a - 2 * b", 2, {{1, {1025}}, {1, {1025}}}, 1},
    {FAMILY_MAP, "ijk,k,i->ijk; a * b + c - index(k)", 3, {{3, {3, 5, 36}}, {1, {36}}, {1, {3}}}},
    {FAMILY_MAP, "ijk,k,i->ijk; a * b + c - index(k)", 3, {{3, {3, 5, 33}}, {1, {33}}, {1, {3}}}},
    {FAMILY_MAP, "ijk,k,ij->ijk; a * b + c", 3, {{3, {3, 9, 7}}, {1, {7}}, {2, {3, 9}}}},
    {FAMILY_PERMUTE, "ij->ji", 1, {{2, {65, 33}}}},
    {FAMILY_PERMUTE, "ij->ji", 1, {{2, {2, 3}}}},
    {FAMILY_PERMUTE, "ij,ji->ji; a - b", 2, {{2, {64, 132}}, {2, {132, 64}}}},
    {FAMILY_PERMUTE, "nic,ci,c->nci; a * b + c + index(i)", 3, {{3, {2, 401, 3}}, {2, {3, 401}}, {1, {3}}}},
    {FAMILY_PERMUTE, "abcde->ecadb", 1, {{5, {3, 2, 7, 5, 4}}}},
    {FAMILY_REDUCE, "ij->i", 1, {{2, {37, 1031}}}},
    {FAMILY_REDUCE, "ij->j", 1, {{2, {531, 132}}}},
    {FAMILY_REDUCE, "ij,j,i->i; sum(a * b) - c", 3, {{2, {5, 68}}, {1, {68}}, {1, {5}}}},
    {FAMILY_REDUCE, "ijk->j", 1, {{3, {19, 3, 2}}}, 1},
    {FAMILY_REDUCE, "bik,bkj->bij", 2, {{3, {131, 3, 4}}, {3, {131, 4, 5}}}},
    {FAMILY_BLOCKS, "bik,bk->bi", 2, {{3, {43, 3, 2}}, {2, {43, 2}}}},
    {FAMILY_BLOCKS, "bik,bkj->bij", 2, {{3, {131, 3, 4}}, {3, {131, 4, 5}}}, 1},
    {FAMILY_CONTRACT, "ik,kj->ij", 2, {{2, {132, 20}}, {2, {20, 136}}}},
    {FAMILY_CONTRACT, "ik,kj->ij", 2, {{2, {33, 261}}, {2, {261, 35}}}, 1},
    {FAMILY_CONTRACT, "bki,bjk,j->bji; sum((a - b)^2) + c", 3, {{3, {3, 8, 7}}, {3, {3, 2, 8}}, {1, {2}}}},
    {FAMILY_CONTRACT, "fbea,ecfd->dcba", 2, {{4, {3, 5, 6, 8}}, {4, {6, 7, 3, 12}}}},
    {FAMILY_CONTRACT, "bjk,bik,j->bji; sum(a * b) + c", 3, {{3, {2, 5, 293}}, {3, {2, 37, 293}}, {1, {5}}}, 1},
    {FAMILY_NESTED, "id,jd,j->i; sum[j](sum[d](a * b)^2 * c)", 3, {{2, {69, 3}}, {2, {101, 3}}, {1, {101}}}},
    {FAMILY_NESTED, "id,jd,jv->iv; sum[j](sum[d](a - 2 * b * a)^2 * c)", 3, {{2, {70, 17}}, {2, {67, 17}}, {2, {67, 5}}}, 1},
    {FAMILY_NESTED, "id,jd,jv->iv; sum[j](abs(sum[d](a * b)) * c)", 3, {{2, {35, 5}}, {2, {37, 5}}, {2, {37, 3}}}},
    {FAMILY_SCAN, "ij,j->ij; cumsum[i](a) - b", 2, {{2, {37, 132}}, {1, {132}}}},
    {FAMILY_SCAN, "ij->ij; cumsum[j](a)", 1, {{2, {3, 1301}}}, 1},
    {FAMILY_SELECT, "ij->ik; k=5; argtopk[j->k](a)", 1, {{2, {11, 67}}}},
    {FAMILY_SELECT, "ij,i->ij; sort[i](a) - b", 2, {{2, {7, 70}}, {1, {7}}}},
    {FAMILY_SEGMENTS, "nd,n->[k=@b+2|drop]d; k=5", 2, {{2, {29, 68}}, {1, {29}}}, .index_count = 1},
    {FAMILY_BINS, "nd,n->[k=@b+2|drop]d; k=5", 2, {{2, {37, 11}}, {1, {37}}}, .index_count = 1},
    {FAMILY_BINS, "dn,n->d[k=@b+2|drop]; k=5; max(a)", 2, {{2, {3, 301}}, {1, {301}}}, .index_count = 1},
    {FAMILY_BINS, "ij,ij->i[k=@b+2|drop]; k=4; min(a)", 2, {{2, {19, 21}}, {2, {19, 21}}}, 1, .index_count = 1},
    {FAMILY_DIGITS, "ij->ij; argsort[j](a)", 1, {{2, {2, 1301}}}},
};
// clang-format on

static vke_tensor *make_operand(vke_dtype dtype, struct shape shape, int skipped, uint64_t *state)
{
    int64_t strides[VKE_MAX_RANK], size = shape_size(shape.rank, shape.extents);
    shape_row_major_strides(shape.rank, shape.extents, strides);
    vke_tensor *whole = small_whole_tensor(dtype, SHAPE(size + skipped), state), *view = NULL;
    MUST(vke_tensor_view(whole, shape.rank, shape.extents, strides, skipped, &view));
    vke_tensor_release(whole);
    return view;
}

static void expect_right(const struct trial *trial, vke_tensor *const operands[])
{
    const struct kernel *kernel = test_device()->kernel_options.forced.kernel;
    char what[200];
    (void)snprintf(what, sizeof what, "%s on tile %td of %s", trial->spec,
                   test_device()->kernel_options.forced.tile - kernel->tiles, kernel->name);
    expect_named_like_reference(what, trial->spec, trial->count, operands, 0);
}

static bool run_trial(const struct trial *trial, vke_dtype dtype, uint64_t *state)
{
    vke_tensor *operands[COUNT_OF(trial->shapes)] = {0};
    for (int index = 0; index < trial->count; index++)
        operands[index] =
            make_operand(index < trial->count - trial->index_count ? dtype : VKE_I32,
                         trial->shapes[index], index == 0 ? trial->skipped : 0, state);
    bool is_used = test_reaches_forced_tile(trial->spec, trial->count, operands);
    if (is_used)
        expect_right(trial, operands);
    for (int index = 0; index < trial->count; index++)
        vke_tensor_release(operands[index]);
    return is_used;
}

// A test for each kernel, as one for each tile would spend most of its time on starting.
static struct criterion_test_params all_kernels(void)
{
    enum { MAX_KERNELS = 64 };
    static int all[MAX_KERNELS];
    for (int kernel = 0; kernel < kernel_count; kernel++)
        all[kernel] = kernel;
    return cr_make_param_array(int, all, (size_t)kernel_count);
}

ParameterizedTestParameters(kernels, every_tile)
{
    return all_kernels();
}

ParameterizedTestParameters(tile_dtypes, every_tile)
{
    return all_kernels();
}

static int count_trials_run(const struct kernel *kernel, vke_dtype dtype, int limit)
{
    uint64_t state = 1;
    int count = 0;
    for (int index = 0; index < COUNT_OF(trials) && count < limit; index++)
        if (trials[index].family == kernel->family)
            count += run_trial(&trials[index], dtype, &state);
    return count;
}

// Contractions are slow to compile, and their first two trials are ragged, one of them unaligned.
static int trials_for(const struct kernel *kernel, int tile)
{
    if (kernel->family != FAMILY_CONTRACT || tile == kernel->tile_count - 1)
        return COUNT_OF(trials);
    return kernel->loads == LOADS_VECTOR && tile > 0 ? 1 : 2;
}

static const struct kernel *require_kernel(int number)
{
    const struct kernel *kernel = &kernels[number];
    test_device()->kernel_options.may_narrow = kernel->uses_matrix_units;
    if (!kernel_runs_on(kernel, test_capabilities()))
        cr_skip_test("this device cannot run %s", kernel->name);
    return kernel;
}

// Returns false if the device has too few threads for it.
static bool force(const struct kernel *kernel, int tile)
{
    test_force_kernel(kernel, &kernel->tiles[tile]);
    return kernel->tiles[tile].threads <= test_capabilities()->max_workgroup_size;
}

enum { WIDTH_COUNT = 4 }; // the first so many have one width each
static const vke_dtype dtypes[] = {VKE_F32,  VKE_F64, VKE_C128, VKE_F16,
                                   VKE_BF16, VKE_I32, VKE_I64,  VKE_C64};

static bool takes_dtype(const struct kernel *kernel, vke_dtype dtype)
{
    bool is_for_reals = kernel->family == FAMILY_SELECT || kernel->family == FAMILY_BINS ||
                        kernel->family == FAMILY_DIGITS;
    return test_has_dtype(dtype) && !(is_for_reals && dtype_facts[dtype].kind == KIND_COMPLEX);
}

// A tile gets its family's trials in the first dtype that it takes. A kernel made for another
// kind of device gets one trial of its last tile here, and the rest on that lavapipe or under the
// profile of a GPU.
ParameterizedTest(int *number, kernels, every_tile)
{
    const struct kernel *kernel = require_kernel(*number);
    // Only the kernels for rows and for matrix units use subgroups.
    const char *lanes = getenv("VKE_TEST_SUBGROUP_SIZE");
    bool is_indifferent = lanes && !kernel->can_broadcast && !kernel->uses_matrix_units;
    if (is_indifferent && strcmp(lanes, "16") != 0)
        cr_skip_test("%s uses no subgroups, and runs at one other size", kernel->name);
    bool is_brief = is_indifferent || test_is_foreign(kernel);
    int last = kernel->tile_count - 1;
    for (int tile = is_brief ? last : 0; tile <= last; tile++) {
        if (!force(kernel, tile))
            continue;
        int trials_run = 0, limit = is_brief ? 1 : trials_for(kernel, tile);
        for (int place = 0; place < COUNT_OF(dtypes) && trials_run == 0; place++)
            if (test_has_dtype(dtypes[place]))
                trials_run = count_trials_run(kernel, dtypes[place], limit);
        // The others may be too large with this device's matrices.
        cr_expect(trials_run > 0 || (kernel->uses_matrix_units && tile < last),
                  "no trial reached tile %d of %s", tile, kernel->name);
    }
}

// On a device that would choose the kernel, a ragged trial in each width of element, and for the
// last tile in every dtype. The matrix units take f16 alone, which they had above.
ParameterizedTest(int *number, tile_dtypes, every_tile)
{
    const struct kernel *kernel = require_kernel(*number);
    if (kernel->uses_matrix_units || test_is_foreign(kernel))
        cr_skip_test("%s is tested on the devices that use it", kernel->name);
    for (int tile = 0; tile < kernel->tile_count; tile++) {
        bool is_last = tile == kernel->tile_count - 1;
        if (!force(kernel, tile))
            continue;
        for (int place = 0; place < (is_last ? COUNT_OF(dtypes) : WIDTH_COUNT); place++)
            if (takes_dtype(kernel, dtypes[place]))
                cr_expect(count_trials_run(kernel, dtypes[place], 1) > 0 || !is_last,
                          "the last tile of %s declined %s", kernel->name,
                          vke_dtype_name(dtypes[place]));
    }
}
