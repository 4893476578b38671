// Results that are known in advance, on tensors too large for the vectors.
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <math.h>
#include <stdlib.h>

TestSuite(known_values, .fini = release_kept);

// Element (row, column) must be `first + row * per_row + column * per_column`.
static void expect_plane(const vke_tensor *tensor, double first, double per_row, double per_column)
{
    int64_t size = vke_tensor_size(tensor),
            width = vke_tensor_shape(tensor)[vke_tensor_rank(tensor) - 1];
    element *expected = calloc((size_t)size, sizeof *expected);
    for (int64_t index = 0; expected && index < size; index++) {
        int64_t row = index / width, column = index % width;
        expected[index] = first + (double)row * per_row + (double)column * per_column;
    }
    expect_elements("a plane", tensor, expected, 0);
    free(expected);
}

Test(known_values, vectors_applied_in_place)
{
    vke_tensor *matrix = kept_full(VKE_F32, SHAPE(15, 15), 0),
               *vector = kept_full(VKE_F32, SHAPE(15), 2);
    for (int round = 0; round < 30; round++)
        MUST(vke_apply_vector_in_place(matrix, VKE_ADD, vector, VKE_ROW));
    expect_plane(matrix, 60, 0, 0);

    matrix = kept_full(VKE_F32, SHAPE(15, 15), 2);
    MUST(vke_apply_vector_in_place(matrix, VKE_REVERSE_DIVIDE, kept_full(VKE_F32, SHAPE(15), 1),
                                   VKE_ROW));
    expect_plane(matrix, 0.5, 0, 0);

    matrix = kept_full(VKE_F32, SHAPE(1500, 150), 0);
    vector = kept_counting(VKE_F32, SHAPE(1500), 1);
    MUST(vke_apply_vector_in_place(matrix, VKE_SUBTRACT, vector, VKE_COLUMN));
    expect_plane(matrix, -1, -1, 0);

    matrix = kept_full(VKE_F32, SHAPE(1024, 1024), 1);
    vector = kept_counting(VKE_F32, SHAPE(1024), 1);
    MUST(vke_apply_vector_in_place(matrix, VKE_ADD, vector, VKE_ROW));
    expect_plane(matrix, 2, 0, 1);

    matrix = kept_full(VKE_F32, SHAPE(16, 1024), 1);
    for (int round = 0; round < 1001; round++)
        MUST(vke_apply_vector_in_place(matrix, VKE_ADD, vector, VKE_ROW));
    expect_plane(matrix, 1002, 0, 1001);
}

Test(known_values, long_vectors)
{
    vke_tensor *million = kept_counting(VKE_F32, SHAPE(1000000), 0);
    expect_plane(KEPT(vke_add, million, kept_counting(VKE_F32, SHAPE(1000000), 5)), 5, 0, 2);

    vke_tensor *ones = kept_full(VKE_F16, SHAPE(3000), 1),
               *tenths = kept_full(VKE_F32, SHAPE(1000000), 0.1);
    expect_elements("ones", KEPT(vke_sum, ones, VKE_ALL_AXES, NULL, false), (element[]){3000}, 0);
    expect_elements("tenths", KEPT(vke_sum, tenths, VKE_ALL_AXES, NULL, false), (element[]){100000},
                    1e-6);

    vke_tensor *parts[] = {kept_full(VKE_F32, SHAPE(4094), -INFINITY),
                           kept_full(VKE_F32, SHAPE(2), 0)};
    static const element shares[4096] = {[4094] = 0.5, 0.5};
    expect_elements("softmax", KEPT(vke_softmax, KEPT(vke_concat, 2, parts, 0), 1, (int[]){0}),
                    shares, 0);
}

Test(known_values, matmul_follows_pytorch)
{
    const struct {
        struct shape left, right, result;
        const char *spec;
    } cases[] = {
        {SHAPE(20), SHAPE(20), SCALAR, "k,k->"},
        {SHAPE(20), SHAPE(11, 20, 15), SHAPE(11, 15), "k,akj->aj"},
        {SHAPE(12, 20), SHAPE(9, 11, 20, 15), SHAPE(9, 11, 12, 15), "ik,abkj->abij"},
        {SHAPE(8, 10, 12, 20), SHAPE(20), SHAPE(8, 10, 12), "abik,k->abi"},
        {SHAPE(11, 1, 5, 3), SHAPE(1, 7, 3, 2), SHAPE(11, 7, 5, 2), "a.ik,.bkj->abij"},
    };
    uint64_t state = 1;
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        vke_tensor *left = keep(small_whole_tensor(VKE_F32, cases[index].left, &state)),
                   *right = keep(small_whole_tensor(VKE_F32, cases[index].right, &state)),
                   *product = KEPT(vke_matmul, left, right);
        expect_shape(product, cases[index].result);
        element *expected = reference_einsum(cases[index].spec, OPERANDS(left, right));
        expect_elements(cases[index].spec, product, expected, 0);
        free(expected);
    }
}
