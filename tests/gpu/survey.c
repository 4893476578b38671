#include "tests/gpu/survey.h"

#include "einsum/shape.h"
#include "einsum/spec/bind.h"
#include "runtime/compiler.h"
#include "runtime/numbers.h"
#include "tests/support/profiles.h"

#include <string.h>

// clang-format off
const struct survey_case survey_cases[] = {
    {FAMILY_MAP, VKE_F32, "ij,j->ij; a + b", 2, {{4096, 4096}, {4096}}},
    {FAMILY_MAP, VKE_F16, "ij,j->ij; a + b", 2, {{4096, 4096}, {4096}}},
    {FAMILY_MAP, VKE_F64, "ij,i->ij; exp(a - b)", 2, {{4095, 4095}, {4095}}},
    {FAMILY_PERMUTE, VKE_F32, "ij->ji", 1, {{4096, 4096}}},
    {FAMILY_PERMUTE, VKE_F64, "abcde->ecadb", 1, {{24, 12, 28, 20, 6}}},
    {FAMILY_REDUCE, VKE_F32, "ij->i", 1, {{4096, 512}}},
    {FAMILY_REDUCE, VKE_F32, "bik,bkj->bij", 2, {{65536, 4, 4}, {65536, 4, 4}}},
    {FAMILY_REDUCE, VKE_F32, "ij->j", 1, {{512, 4096}}},
    {FAMILY_REDUCE, VKE_F32, "ij->i; logsumexp(a)", 1, {{4096, 512}}},
    {FAMILY_REDUCE, VKE_F32, "ij->ij; softmax[j](a)", 1, {{4096, 4096}}},
    {FAMILY_REDUCE, VKE_F16, "ij,j->ij; softmax[j](a + b)", 2, {{4096, 1001}, {1001}}},
    {FAMILY_REDUCE, VKE_F64, "ij->ij; softmax[j](a)", 1, {{4096, 4096}}},
    {FAMILY_REDUCE, VKE_F64, "ij,j->i", 2, {{4096, 512}, {512}}},
    {FAMILY_CONTRACT, VKE_F32, "ik,kj->ij", 2, {{4096, 4096}, {4096, 4096}}},
    {FAMILY_CONTRACT, VKE_F32, "fbea,ecfd->dcba", 2, {{71, 73, 69, 75}, {69, 73, 71, 75}}},
    {FAMILY_CONTRACT, VKE_F32, "ik,jk->ij; tanh(sum(a * b) / sqrt(size(k)))", 2, {{4096, 128}, {4096, 128}}},
    {FAMILY_CONTRACT, VKE_F64, "ik,kj->ij", 2, {{4096, 4096}, {4096, 4096}}},
    {FAMILY_CONTRACT, VKE_F16, "ik,jk->ij", 2, {{4096, 4096}, {4096, 4096}}},
    {FAMILY_CONTRACT, VKE_F16, "ik,jk->ij", 2, {{4, 4096}, {4096, 4096}}},
    {FAMILY_CONTRACT, VKE_F16, "ik,kj->ij", 2, {{4095, 4095}, {4095, 4095}}},
    {FAMILY_CONTRACT, VKE_BF16, "ik,kj->ij", 2, {{4096, 4096}, {4096, 4096}}},
    {FAMILY_CONTRACT, VKE_C128, "ik,kj->ij", 2, {{2048, 2048}, {2048, 2048}}},
    {FAMILY_CONTRACT, VKE_F32, "ij,id,jd->id; sum[j](a * (b - c))", 3, {{4096, 4096}, {4096, 256}, {4096, 256}}},
    {FAMILY_REDUCE, VKE_F32, "ij,j->ij; (a - mean[j](a)) / sqrt(mean[j]((a - mean[j](a))^2)) * b", 2, {{4096, 4096}, {4096}}},
    {FAMILY_NESTED, VKE_F32, "hqd,hkd,hkv->hqv; sum[k](softmax[k](sum[d](a * b) / 8) * c)", 3, {{16, 4096, 128}, {16, 4096, 128}, {16, 4096, 128}}},
    {FAMILY_NESTED, VKE_F16, "hqd,hkd,hkv->hqv; sum[k](softmax[k](sum[d](a * b) / 8) * c)", 3, {{16, 4096, 128}, {16, 4096, 128}, {16, 4096, 128}}},
    {FAMILY_NESTED, VKE_BF16, "hqd,hkd,hkv->hqv; sum[k](softmax[k](sum[d](a * b) / 8) * c)", 3, {{16, 4096, 64}, {16, 4096, 64}, {16, 4096, 64}}},
    {FAMILY_NESTED, VKE_F32, "id,jd,j->i; sum[j](exp(-sum[d]((a - b)^2)) * c)", 3, {{100000, 3}, {10000, 3}, {10000}}},
    {FAMILY_NESTED, VKE_F32, "id,jd->i; min[j](sum[d]((a - b)^2))", 2, {{100000, 128}, {1024, 128}}},
    {FAMILY_NESTED, VKE_F64, "id,jd->i; argmin[j](sum[d]((a - b)^2))", 2, {{100000, 3}, {10000, 3}}},
    {FAMILY_SCAN, VKE_F32, "ij->ij; cumsum[j](a)", 1, {{4096, 4096}}},
    {FAMILY_SCAN, VKE_F64, "ij->ij; cummax[i](a)", 1, {{256, 65536}}},
    {FAMILY_SELECT, VKE_F32, "ij->ik; k=10; topk[j->k](a)", 1, {{4096, 300}}},
    {FAMILY_SEGMENTS, VKE_F32, "nc,n->[x=@b]c; x=33", 2, {{32, 4096}, {32}}},
    {FAMILY_BINS, VKE_F32, "n,n->[x=@b]; x=33", 2, {{65536}, {65536}}},
    {FAMILY_DIGITS, VKE_F32, "ij->ij; argsort[j](a)", 1, {{4096, 1000}}},
};
// clang-format on

const int survey_case_count = COUNT_OF(survey_cases);

struct capabilities survey_device(uint32_t vendor, int subgroup_size)
{
    struct capabilities capabilities = made_up_gpu();
    capabilities.vendor = vendor;
    capabilities.subgroup_size = subgroup_size;
    capabilities.compute_units = 80;
    if (vendor == VENDOR_NVIDIA)
        capabilities_apply_nvidia_quirks(&capabilities);
    return capabilities;
}

vke_status survey_named_device(const char *name, struct capabilities *capabilities)
{
    bool is_nvidia = strcmp(name, "h100") == 0;
    if (!is_nvidia && strcmp(name, "navi31") != 0)
        return fail(VKE_ERROR_ARGUMENT, "no device called %s is made up", name);
    if (!compiler_has_matrices)
        return fail(VKE_ERROR_UNSUPPORTED, "this glslang has no cooperative matrices");
    *capabilities = is_nvidia ? survey_device(VENDOR_NVIDIA, 32) : survey_device(VENDOR_AMD, 64);
    capabilities->compute_units = is_nvidia ? 132 : 96;
    capabilities->max_shared_bytes = (is_nvidia ? 48 : 64) * KIB;
    capabilities->heap_bytes = (is_nvidia ? 80 : 24) * GIB;
    capabilities->max_workgroups = INT32_MAX;
    capabilities->matrix = (struct matrix_shape){16, 16, 16};
    capabilities->matrix_takes_bf16 = is_nvidia && compiler_has_bf16;
    return VKE_OK;
}

static struct layout row_major(vke_dtype dtype, const int64_t *shape, int64_t *strides)
{
    int rank = 0;
    while (shape[rank] != 0)
        rank++;
    shape_row_major_strides(rank, shape, strides);
    return (struct layout){dtype, rank, shape, strides};
}

vke_status survey_plan(const struct survey_case *call, const struct capabilities *capabilities,
                       const struct plan_options *options, struct schedule *schedule)
{
    int64_t strides[COUNT_OF(call->shapes)][COUNT_OF(call->shapes[0])];
    struct layout layouts[COUNT_OF(call->shapes)];
    for (int index = 0; index < call->count; index++) {
        bool is_index = strstr(call->spec, (char[]){'@', (char)('a' + index), '\0'});
        layouts[index] =
            row_major(is_index ? VKE_I64 : call->dtype, call->shapes[index], strides[index]);
    }

    struct arena arena = {0};
    struct spec spec;
    struct bound_spec bound;
    struct plan plan = {0};
    vke_status status = spec_parse(&arena, call->spec, call->count, &spec);
    if (status == VKE_OK)
        status = spec_bind(&arena, &spec, &(struct request){layouts, NULL, call->dtype}, &bound);
    if (status == VKE_OK)
        status = plan_create(&bound.problem, capabilities, options, &plan);
    *schedule = plan.schedules[0];
    plan.schedules[0] = (struct schedule){0};
    plan_free(&plan);
    arena_free(&arena);
    return status;
}

const char *survey_find_shader(const struct schedule *schedule, const struct tile *tile)
{
    for (int index = 0; index < schedule->launch_count; index++)
        if (schedule->launches[index].tile == tile && !schedule->launches[index].is_packing)
            return schedule->shaders[schedule->launches[index].shader].source;
    return NULL;
}
