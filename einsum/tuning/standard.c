#include "einsum/tuning/standard.h"

#include "runtime/dtype.h"
#include "runtime/numbers.h"

#define ATTENTION "hqd,hkd,hkv->hqv; sum[k](softmax[k](sum[d](a * b) / sqrt(size(d))) * c)"
#define LAYER_NORM "td,d,d->td; (a - mean[d](a)) / sqrt(mean[d]((a - mean[d](a))^2) + 1e-5) * b + c"
#define NEAREST "id,jd->i; min[j](sum[d]((a - b)^2))"

bool standard_call_get(int index, vke_dtype dtype, const struct capabilities *capabilities,
                       struct standard_call *call)
{
    enum { TENSORS_IN_HEAP = 16 };
    // The sides of a matrix for arithmetic, and of one that outgrows the caches.
    int64_t side = capabilities->kind == VKE_DEVICE_DISCRETE ? 4096
                   : capabilities->kind == VKE_DEVICE_CPU    ? 512
                                                             : 1024;
    int64_t wide = larger(side, 2048);
    while (wide * wide * dtype_facts[dtype].bytes * TENSORS_IN_HEAP > capabilities->heap_bytes &&
           wide > 512)
        wide /= 2;
    side = smaller(side, wide);
    int64_t heads = side / 256;

    const struct standard_call calls[] = {
        {"ik,kj->ij", 2, {2, 2}, {{side, side}, {side, side}}},
        {"ij->ji", 1, {2}, {{wide, wide}}},
        {"ij->i", 1, {2}, {{wide, wide}}},
        {"ij->j", 1, {2}, {{wide, wide}}},
        {"ij->", 1, {2}, {{wide, wide}}},
        {"ij,j->ij; a + b", 2, {2, 1}, {{wide, wide}, {wide}}},
        {"ij,j->i", 2, {2, 1}, {{wide, wide}, {wide}}},
        {"i,ij->j", 2, {1, 2}, {{wide}, {wide, wide}}},
        {"ij->ij; softmax[j](a)", 1, {2}, {{wide, wide}}, .is_real_only = true},
        {"ik,jk->ij", 2, {2, 2}, {{side, side}, {side, side}}},
        {ATTENTION,
         3,
         {3, 3, 3},
         {{heads, side / 2, 128}, {heads, side / 2, 128}, {heads, side / 2, 128}},
         .is_real_only = true},
        {LAYER_NORM, 3, {2, 1, 1}, {{wide, wide}, {wide}, {wide}}, .is_real_only = true},
        {"ki,kj->ij", 2, {2, 2}, {{side, side}, {side, side}}},
        {"ik,kj->ij", 2, {2, 2}, {{side / 4, side / 4}, {side / 4, side / 4}}},
        {"ik,kj->ij", 2, {2, 2}, {{wide, side}, {side, 32}}},
        {"bik,bkj->bij", 2, {3, 3}, {{side / 16, 128, 128}, {side / 16, 128, 128}}},
        {"ik,jk->ij", 2, {2, 2}, {{side / 16, 16 * side}, {side / 16, 16 * side}}},
        {NEAREST, 2, {2, 2}, {{4 * side, 3}, {4 * side, 3}}, .is_real_only = true},
    };
    if (index < COUNT_OF(calls))
        *call = calls[index];
    return index < COUNT_OF(calls);
}
