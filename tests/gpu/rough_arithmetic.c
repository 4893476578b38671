// Preloaded into a program, makes a CPU driver divide as roughly as Vulkan lets a GPU: each x / y
// becomes x * (1 / y), and reciprocals, square roots and their inverses are off by two units of an
// f32, in f64 too. It rewrites the SPIR-V on its way to the driver.
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define ROUGHNESS (1 + 0x1p-22)

// From the SPIR-V specification, and that of GLSL.std.450.
enum {
    HEADER_WORDS = 5,
    BOUND_WORD = 3,
    OP_EXTENDED = 12,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_MULTIPLY = 133,
    OP_DIVIDE = 136,
    EXTENDED_SQRT = 31,
    EXTENDED_INVERSE_SQRT = 32,
    MOST_GROWTH = 6, // no instruction becomes more than this many times as long
};

struct rewriter {
    uint32_t *words, bound;
    size_t count;
    uint32_t *roughness; // for each floating-point type, the constant ROUGHNESS of it
};

// `operands` has room for the longest instruction that is written here.
static void emit(struct rewriter *rewriter, uint32_t opcode, uint32_t count,
                 const uint32_t operands[6])
{
    rewriter->words[rewriter->count++] = (count + 1) << 16 | opcode;
    memcpy(rewriter->words + rewriter->count, operands, count * sizeof *operands);
    rewriter->count += count;
}

static void add_scalar_constant(struct rewriter *rewriter, uint32_t type, uint32_t bits)
{
    uint32_t operands[6] = {type, rewriter->roughness[type] = rewriter->bound++};
    if (bits == 64)
        memcpy(operands + 2, &(double){ROUGHNESS}, sizeof(double));
    else
        memcpy(operands + 2, &(float){ROUGHNESS}, sizeof(float));
    emit(rewriter, OP_CONSTANT, 2 + bits / 32, operands);
}

static void rewrite(struct rewriter *rewriter, const uint32_t *instruction, uint32_t length)
{
    uint32_t opcode = instruction[0] & 0xffff, *copy = rewriter->words + rewriter->count;
    memcpy(copy, instruction, length * sizeof *copy);
    rewriter->count += length;
    if (opcode == OP_TYPE_FLOAT && instruction[2] >= 32) {
        add_scalar_constant(rewriter, instruction[1], instruction[2]);
    } else if (opcode == OP_TYPE_VECTOR && rewriter->roughness[instruction[2]]) {
        uint32_t type = instruction[1], part = rewriter->roughness[instruction[2]];
        rewriter->roughness[type] = rewriter->bound++;
        emit(rewriter, OP_CONSTANT_COMPOSITE, 2 + instruction[3],
             (uint32_t[6]){type, rewriter->roughness[type], part, part, part, part});
    } else if (opcode == OP_DIVIDE) {
        copy[2] = rewriter->bound++;
        copy[3] = rewriter->roughness[instruction[1]];
        emit(rewriter, OP_MULTIPLY, 4,
             (uint32_t[6]){instruction[1], instruction[2], instruction[3], copy[2]});
    } else if (opcode == OP_EXTENDED &&
               (instruction[4] == EXTENDED_SQRT || instruction[4] == EXTENDED_INVERSE_SQRT)) {
        copy[2] = rewriter->bound++;
        emit(rewriter, OP_MULTIPLY, 4,
             (uint32_t[6]){instruction[1], instruction[2], copy[2],
                           rewriter->roughness[instruction[1]]});
    }
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *pCreateInfo,
                     const VkAllocationCallbacks *pAllocator, VkShaderModule *pShaderModule)
{
    const uint32_t *words = pCreateInfo->pCode;
    size_t count = pCreateInfo->codeSize / sizeof *words;
    struct rewriter rewriter = {calloc(count * MOST_GROWTH, sizeof *words), words[BOUND_WORD],
                                HEADER_WORDS, calloc(words[BOUND_WORD], sizeof *words)};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (rewriter.words && rewriter.roughness) {
        memcpy(rewriter.words, words, HEADER_WORDS * sizeof *words);
        for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16)
            rewrite(&rewriter, words + at, words[at] >> 16);
        rewriter.words[BOUND_WORD] = rewriter.bound;
        VkShaderModuleCreateInfo rewritten = *pCreateInfo;
        rewritten.pCode = rewriter.words;
        rewritten.codeSize = rewriter.count * sizeof *words;
        PFN_vkCreateShaderModule create =
            (PFN_vkCreateShaderModule)vkGetDeviceProcAddr(device, "vkCreateShaderModule");
        result = create(device, &rewritten, pAllocator, pShaderModule);
    }
    free(rewriter.words);
    free(rewriter.roughness);
    return result;
}
