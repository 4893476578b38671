// The tracer's counts for small kernels, good and bad, whose figures can be worked out by hand.
#include "runtime/compiler.h"
#include "runtime/text.h"
#include "tests/gpu/trace/machine.h"
#include "tests/gpu/trace/shader.h"
#include "tests/support/device.h"

#include <string.h>

// Two warps. Tensor 0 is the output and tensor 1 the input; `stride` is known only at run time.
static const char prelude[] =
    "#extension GL_EXT_buffer_reference : require\n"
    "#extension GL_EXT_buffer_reference_uvec2 : require\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "#extension GL_KHR_shader_subgroup_shuffle : require\n"
    "layout(local_size_x = 64) in;\n"
    "layout(std140, binding = 0) uniform Parameters { uvec4 tensors[2]; uint stride; };\n"
    "layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };\n"
    "layout(buffer_reference, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };\n"
    "#define OUT Floats(tensors[0].xy).at\n"
    "#define IN Floats(tensors[1].xy).at\n"
    "#define own gl_LocalInvocationIndex\n"
    "struct Pair { float peak, sum; };\n"
    "shared float words[2048];\n"
    "shared uvec4 chunks[512];\n"
    "shared Pair pairs[128];\n"
    "shared uint places[64];\n";

static const char matrices[] = "#extension GL_KHR_memory_scope_semantics : require\n"
                               "#extension GL_KHR_cooperative_matrix : require\n"
                               "#pragma use_vulkan_memory_model\n";

static vke_status trace(const char *code, uint32_t stride, int workgroups, struct traffic *traffic)
{
    const uint64_t parameters[] = {1ULL << TENSOR_ADDRESS_BITS, 0, 2ULL << TENSOR_ADDRESS_BITS, 0,
                                   stride};
    struct text source = {0};
    struct arena arena = {0};
    struct routine routine;
    int sampled = 0;
    text_format(&source, "#version 460\n%s%s%s\n", strstr(code, "coopmat") ? matrices : "", prelude,
                code);
    *traffic = (struct traffic){0};
    vke_status status =
        routine_from_glsl(&arena, source.data, (struct routine_options){WARP}, &routine);
    if (status == VKE_OK)
        status = machine_sample(&routine,
                                &(struct traced_launch){parameters, sizeof parameters, workgroups},
                                traffic, &sampled);
    text_free(&source);
    arena_free(&arena);
    return status;
}

static void expect_loads(const char *code, uint32_t stride, int requests, int sectors, int used)
{
    struct traffic traffic;
    MUST(trace(code, stride, 1, &traffic));
    struct tensor_traffic loads = traffic.tensors[1][0];
    cr_expect(loads.requests == requests && loads.sectors == sectors && loads.used_bytes == used,
              "%s at a stride of %u: %d requests, %d sectors, %d bytes", code, stride,
              (int)loads.requests, (int)loads.sectors, (int)loads.used_bytes);
}

static void expect_turns(const char *code, uint32_t stride, bool is_store, int phases, int turns)
{
    struct traffic traffic;
    MUST(trace(code, stride, 1, &traffic));
    struct shared_traffic shared = traffic.shared[is_store];
    cr_expect(shared.phases == phases && shared.turns == turns,
              "%s at a stride of %u: %d phases, %d turns", code, stride, (int)shared.phases,
              (int)shared.turns);
}

Test(tracing, strided_loads_waste_sectors)
{
    const char *code = "void main() { OUT[own] = IN[own * stride]; }";
    expect_loads(code, 1, 2, 8, 256);
    expect_loads(code, 2, 2, 16, 256);
    expect_loads(code, 100, 2, 64, 256);
    expect_loads("void main() { OUT[own] = IN[own + stride]; }", 1, 2, 10, 256);
    expect_loads("void main() { OUT[own] = IN[own / stride]; }", 8, 2, 2, 32);
    expect_loads("void main() { OUT[own] = Vectors(tensors[1].xy).at[own * stride].x; }", 2, 2, 64,
                 256);
}

Test(tracing, widths_broadcasts_and_all_of_a_few_workgroups)
{
    struct traffic traffic;
    MUST(trace("void main() { vec4 run = Vectors(tensors[1].xy).at[own];"
               "    if (own < gl_WorkGroupID.x) OUT[own] = run.x + run.y + IN[stride]; }",
               0, 4, &traffic));
    cr_expect_eq(commonest_width(traffic.tensors[1][0].bytes_by_width), 16);
    cr_expect_eq(traffic.tensors[1][0].broadcasts, 2); // by two lanes, and by three
    cr_expect_eq(commonest_width(traffic.tensors[0][1].bytes_by_width), 4);
    cr_expect_eq(traffic.tensors[0][1].sectors, 3);
    cr_expect_eq(traffic.tensors[0][1].used_bytes, 4 * (1 + 2 + 3));
}

Test(tracing, lanes_part_and_meet_again)
{
    // Lane N of each warp takes N % 4 trips, and then all load together.
    expect_loads("void main() { float sum = 0;"
                 "    for (uint trip = 0; trip < own % 4; trip++) sum += IN[own];"
                 "    OUT[own] = sum + IN[own]; }",
                 0, 2 * 4, 2 * 4 * 4, 2 * 4 * (24 + 16 + 8 + 32));
    expect_loads("uint place() { if (own % 2 == 1 && stride > 0) return own - 1; return own; }"
                 "void main() { for (int trip = 0;; trip++) {"
                 "    if (trip == 1) continue; if (trip == 3) break; OUT[own] = IN[place()]; } }",
                 1, 2 * 2, 2 * 2 * 4, 2 * 2 * 64);
}

Test(tracing, indices_pass_through_arrays_shared_memory_and_shuffles)
{
    expect_loads("void main() { uint steps[2] = {0, 8}; steps[own % 2] += 0;"
                 "    OUT[own] = IN[own / 2 + steps[own % 2] * 4]; }",
                 0, 2, 8, 256);
    expect_loads("void main() { places[own] = own * stride; barrier();"
                 "    OUT[own] = IN[places[63 - own]]; }",
                 4, 2, 32, 256);
    expect_loads("void main() { OUT[own] = IN[subgroupShuffle(own * 8, own % stride)]; }", 3, 2, 6,
                 24);
}

Test(tracing, branches_on_data_matter_only_if_an_access_depends_on_them)
{
    struct traffic traffic;
    expect_loads("void main() { float value = IN[own]; while (value < 9) value = exp(value);"
                 "    OUT[own] = value; }",
                 0, 2, 8, 256);
    cr_expect_eq(trace("void main() { if (IN[own] > 0) OUT[own] = 1; }", 0, 1, &traffic),
                 VKE_ERROR_UNSUPPORTED);
    cr_expect_eq(trace("void main() { OUT[uint(IN[own])] = 1; }", 0, 1, &traffic),
                 VKE_ERROR_UNSUPPORTED);
}

Test(tracing, an_unknown_instruction_is_named)
{
    struct traffic traffic;
    cr_expect_eq(trace("void main() { atomicExchange(places[0], 1); }", 0, 1, &traffic),
                 VKE_ERROR_UNSUPPORTED);
    cr_expect_not_null(strstr(error_message(), "opcode 229"), "%s", error_message());
}

Test(tracing, bank_conflicts)
{
    const char *column = "void main() { OUT[own] = words[own % 32 * stride]; }";
    expect_turns(column, 0, false, 2, 2);
    expect_turns(column, 2, false, 2, 2 * 2);
    expect_turns(column, 32, false, 2, 2 * 32);
    expect_turns(column, 33, false, 2, 2);
    const char *wide = "void main() { chunks[own * stride] = uvec4(own); }";
    expect_turns(wide, 1, true, 8, 8);
    expect_turns(wide, 4, true, 8, 8 * 4);
    expect_turns("void main() { chunks[own * 8 + (own & 7 ^ stride)] = uvec4(own); }", 5, true, 8,
                 8);
    expect_turns("void main() { pairs[own * stride] = Pair(1, 2); }", 2, true, 4, 4 * 2);
}

// Each subgroup loads 16 lines of 32 bytes, which are four phases.
Test(tracing, bank_conflicts_of_matrices)
{
    if (!compiler_has_matrices)
        cr_skip_test("this glslang has no cooperative matrices");
    const char *code =
        "void main() { coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> matrix;"
        "    coopMatLoad(matrix, chunks, gl_SubgroupID * 256, stride, 0);"
        "    for (int index = 0; index < matrix.length(); index++) matrix[index] *= float16_t(2);"
        "    coopMatStore(matrix, chunks, 0, 3, 1); }";
    expect_turns(code, 5, false, 8, 8);
    expect_turns(code, 2, false, 8, 8 * 2);
    expect_turns(code, 8, false, 8, 8 * 8);
    expect_turns(code, 8, true, 8, 8);
}
