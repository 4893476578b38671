#include "tests/gpu/trace/module.h"

#include "runtime/numbers.h"

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

// Decorations come before any function.
static const uint32_t *find_annotation(const struct module *module, SpvOp opcode,
                                       const uint32_t *operands, int count)
{
    for (const uint32_t *words = module->first; opcode_of(words) != SpvOpFunction;
         words = after(words)) {
        int same = 0;
        while (opcode_of(words) == opcode && same < count && words[1 + same] == operands[same])
            same++;
        if (same == count)
            return words + 1 + count;
    }
    return NULL;
}

const uint32_t *module_decoration(const struct module *module, uint32_t id, SpvDecoration which)
{
    return find_annotation(module, SpvOpDecorate, (uint32_t[]){id, which}, 2);
}

static struct type scalar_of(int bits)
{
    int bytes = bits == 1 ? 4 : bits / 8;
    return (struct type){.scalars = 1, .bits = bits, .bytes = bytes, .alignment = bytes};
}

static struct type series_of(const struct module *module, const uint32_t *words, int length)
{
    const struct type *element = &module->types[words[2]];
    const uint32_t *given = module_decoration(module, words[1], SpvDecorationArrayStride);
    int stride = given ? (int)*given : (int)round_up(element->bytes, element->alignment);
    bool is_vector = opcode_of(words) == SpvOpTypeVector;
    return (struct type){.scalars = length * element->scalars,
                         .bits = element->bits,
                         .bytes = length * stride,
                         .alignment =
                             is_vector ? (length + length % 2) * stride : element->alignment,
                         .stride = stride,
                         .length = length,
                         .element = words[2]};
}

static vke_status read_struct(struct arena *arena, const struct module *module,
                              const uint32_t *words, struct type *type)
{
    *type = (struct type){.alignment = 1, .length = length_of(words) - 2, .members = words + 2};
    TRY(ARENA_NEW(arena, type->offsets, type->length));
    for (int index = 0; index < type->length; index++) {
        const struct type *member = &module->types[type->members[index]];
        const uint32_t *given = find_annotation(
            module, SpvOpMemberDecorate, (uint32_t[]){words[1], index, SpvDecorationOffset}, 3);
        type->offsets[index] = given ? (int)*given : (int)round_up(type->bytes, member->alignment);
        type->bytes = type->offsets[index] + member->bytes;
        type->alignment = (int)larger(type->alignment, member->alignment);
        type->scalars += member->scalars;
    }
    type->bytes = (int)round_up(type->bytes, type->alignment);
    return VKE_OK;
}

static vke_status read_instruction(struct arena *arena, struct module *module,
                                   const uint32_t *words)
{
    struct type *types = module->types;
    switch (opcode_of(words)) {
    case SpvOpEntryPoint:
        module->entry = words[2];
        return VKE_OK;
    case SpvOpExecutionMode:
        if (words[2] == SpvExecutionModeLocalSize && words[4] * words[5] == 1)
            module->threads = (int)words[3];
        return VKE_OK;
    case SpvOpConstant:
    case SpvOpFunction:
        module->definitions[words[2]] = words;
        return VKE_OK;
    case SpvOpLabel:
        break;
    case SpvOpTypeBool:
        types[words[1]] = scalar_of(1);
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        types[words[1]] = scalar_of((int)words[2]);
        break;
    case SpvOpTypeForwardPointer:
    case SpvOpTypePointer:
        types[words[1]] = scalar_of(64);
        types[words[1]].element = opcode_of(words) == SpvOpTypePointer ? words[3] : 0;
        break;
    case OP_TYPE_MATRIX:
        types[words[1]] = types[words[2]];
        types[words[1]].element = words[2];
        break;
    case SpvOpTypeVector:
        types[words[1]] = series_of(module, words, (int)words[3]);
        break;
    case SpvOpTypeArray:
        types[words[1]] = series_of(module, words, module_constant(module, words[3]));
        break;
    case SpvOpTypeRuntimeArray:
        types[words[1]] = series_of(module, words, 0);
        break;
    case SpvOpTypeStruct:
        TRY(read_struct(arena, module, words, &types[words[1]]));
        break;
    default:
        return VKE_OK;
    }
    module->definitions[words[1]] = words;
    return VKE_OK;
}

vke_status module_read(struct arena *arena, const uint32_t *spirv, size_t bytes,
                       struct module *module)
{
    *module =
        (struct module){spirv + HEADER_WORDS, spirv + bytes / sizeof *spirv, spirv[BOUND_WORD]};
    TRY(ARENA_NEW(arena, module->definitions, module->bound));
    TRY(ARENA_NEW(arena, module->types, module->bound));
    for (const uint32_t *words = module->first; words < module->end; words = after(words))
        TRY(read_instruction(arena, module, words));
    return module->threads > 0
               ? VKE_OK
               : fail(VKE_ERROR_UNSUPPORTED, "a traced workgroup must lie along x alone");
}

struct part_of_type type_part(const struct module *module, uint32_t type, int index)
{
    const struct type *whole = &module->types[type];
    if (!whole->members) {
        int scalars = whole->stride > 0 ? module->types[whole->element].scalars : 0;
        return (struct part_of_type){whole->element, index * scalars, index * whole->stride};
    }
    struct part_of_type part = {whole->members[index], 0, whole->offsets[index]};
    for (int earlier = 0; earlier < index; earlier++)
        part.scalars += module->types[whole->members[earlier]].scalars;
    return part;
}

struct part_of_type type_scalar(const struct module *module, uint32_t type, int scalar)
{
    struct part_of_type found = {type};
    while (module->types[found.type].length > 0) {
        struct part_of_type part = type_part(module, found.type, 0);
        for (int index = 1;
             found.scalars + part.scalars + module->types[part.type].scalars <= scalar; index++)
            part = type_part(module, found.type, index);
        found = (struct part_of_type){part.type, found.scalars + part.scalars,
                                      found.bytes + part.bytes};
    }
    return found;
}
