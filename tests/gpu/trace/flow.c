// Translates a module's functions, and the branches in them. It relies on glslang's order of
// blocks, in which those of a construct all come before the one where it merges.
#include "tests/gpu/trace/builder.h"

enum { MAX_NESTING = 64 };

// A function that is being inlined.
struct call {
    struct cell_range result;
    int end_label;
    uint32_t block;
    int depth;
    uint32_t merges[MAX_NESTING]; // of its open constructs
};

static int add_label(struct builder *builder)
{
    struct routine *routine = builder->routine;
    routine->labels =
        builder_grow(builder, routine->labels, routine->label_count, sizeof *routine->labels);
    return routine->label_count++;
}

static void place_label(struct builder *builder, int label)
{
    builder->routine->labels[label] =
        (struct label){builder->routine->operation_count, builder->construct};
}

static void open_construct(struct builder *builder)
{
    struct routine *routine = builder->routine;
    routine->outer_constructs =
        builder_grow(builder, routine->outer_constructs, routine->construct_count, sizeof(int));
    routine->outer_constructs[routine->construct_count] = builder->construct;
    builder->construct = routine->construct_count++;
}

static void close_construct(struct builder *builder)
{
    builder->construct = builder->routine->outer_constructs[builder->construct];
}

static void assign_all(struct builder *builder, struct cell_range variable, uint32_t value)
{
    for (int index = 0; index < variable.count; index++)
        add_assignment(builder, variable.first + index, cell_of(builder, value, index));
}

static void define_as_copy(struct builder *builder, const uint32_t *words, struct cell_range source)
{
    int *cells = define_result(builder, words);
    for (int index = 0; index < source.count; index++)
        cells[index] =
            add_result(builder, (struct operation){CODE_COPY, .inputs = {source.first + index}});
}

// Lanes go to the block, or only those in which `unless` is zero if that is not CELL_ZERO.
static void add_branch(struct builder *builder, const struct call *call, uint32_t block, int unless)
{
    for (const uint32_t *phi = after(builder->module.definitions[block]);
         opcode_of(phi) == SpvOpPhi; phi = after(phi))
        for (const uint32_t *pair = phi + 3; pair < after(phi); pair += 2)
            if (pair[1] == call->block)
                assign_all(builder, builder->meanings[phi[2]].variable, pair[0]);
    add_operation(builder,
                  (struct operation){unless == CELL_ZERO ? CODE_JUMP : CODE_JUMP_UNLESS,
                                     .inputs = {unless}, .target = builder->meanings[block].label});
}

static void translate_switch(struct builder *builder, const struct call *call,
                             const uint32_t *words)
{
    for (const uint32_t *pair = words + 3; pair < after(words); pair += 2)
        add_branch(builder, call, pair[1],
                   add_arithmetic(builder, CODE_XOR, 32, cell_of(builder, words[1], 0),
                                  add_constant(builder, pair[0])));
    add_branch(builder, call, words[2], CELL_ZERO);
}

static bool translate_flow(struct builder *builder, struct call *call, const uint32_t *words)
{
    switch (opcode_of(words)) {
    case SpvOpLabel:
        call->block = words[1];
        place_label(builder, builder->meanings[call->block].label);
        if (call->depth > 0 && call->merges[call->depth - 1] == call->block) {
            call->depth--;
            close_construct(builder);
        }
        return true;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
        if (call->depth == MAX_NESTING)
            return false;
        call->merges[call->depth++] = words[1];
        open_construct(builder);
        if (opcode_of(words) == SpvOpLoopMerge)
            builder->routine->labels[builder->meanings[call->block].label].construct =
                builder->construct;
        return true;
    case SpvOpBranch:
        add_branch(builder, call, words[1], CELL_ZERO);
        return true;
    case SpvOpBranchConditional:
        add_branch(builder, call, words[3], cell_of(builder, words[1], 0));
        add_branch(builder, call, words[2], CELL_ZERO);
        return true;
    case SpvOpSwitch:
        translate_switch(builder, call, words);
        return type_of(builder, words[1])->bits <= 32;
    case SpvOpPhi:
        define_as_copy(builder, words, builder->meanings[words[2]].variable);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        if (opcode_of(words) == SpvOpReturnValue)
            assign_all(builder, call->result, words[1]);
        add_operation(builder, (struct operation){CODE_JUMP, .target = call->end_label});
        return true;
    case SpvOpUnreachable:
    case SpvOpControlBarrier: // a workgroup's lanes all keep in step
    case SpvOpMemoryBarrier:
        return true;
    default:
        return false;
    }
}

static vke_status translate_plain(struct builder *builder, const uint32_t *words)
{
    if (translate_memory(builder, words) ||
        (opcode_of(words) != SpvOpVariable && translate_value(builder, words)))
        return VKE_OK;
    return fail(VKE_ERROR_UNSUPPORTED, "the tracer does not know this use of SPIR-V opcode %u",
                opcode_of(words));
}

// NOLINTNEXTLINE(misc-no-recursion): GLSL has none, so it is as deep as the shader's calls
static vke_status inline_function(struct builder *builder, uint32_t function,
                                  const uint32_t *arguments, struct cell_range *result)
{
    const uint32_t *start = builder->module.definitions[function], *words = NULL;
    const struct type *types = builder->module.types;
    struct call call = {add_cells(builder, types[start[1]].scalars), add_label(builder)};
    for (words = start; opcode_of(words) != SpvOpFunctionEnd; words = after(words))
        if (opcode_of(words) == SpvOpLabel)
            builder->meanings[words[1]].label = add_label(builder);
        else if (opcode_of(words) == SpvOpPhi)
            builder->meanings[words[2]].variable = add_cells(builder, types[words[1]].scalars);

    open_construct(builder);
    for (words = after(start); opcode_of(words) != SpvOpFunctionEnd; words = after(words)) {
        if (opcode_of(words) == SpvOpFunctionParameter) {
            builder->meanings[words[2]] = builder->meanings[*arguments++];
        } else if (opcode_of(words) == SpvOpFunctionCall) {
            TRY(inline_function(builder, words[3], words + 4, result));
            define_as_copy(builder, words, *result);
        } else if (!translate_flow(builder, &call, words)) {
            TRY(translate_plain(builder, words));
        }
    }
    place_label(builder, call.end_label);
    close_construct(builder);
    *result = call.result;
    return VKE_OK;
}

// Whether module_read() has taken from a declaration all that matters.
static bool is_read_already(const struct module *module, const uint32_t *words)
{
    uint32_t opcode = opcode_of(words);
    return (opcode >= SpvOpSourceContinued && opcode <= SpvOpExtInstImport) ||
           (opcode >= SpvOpMemoryModel && opcode <= SpvOpTypeVoid) || opcode == SpvOpTypeFunction ||
           opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate ||
           opcode == SpvOpModuleProcessed || opcode == SpvOpTypeForwardPointer ||
           (words[1] < module->bound && module->definitions[words[1]] == words);
}

vke_status routine_from_spirv(struct arena *arena, const uint32_t *spirv, size_t bytes,
                              struct routine_options options, struct routine *routine)
{
    struct builder builder = {arena, .routine = routine, .subgroup_size = options.subgroup_size,
                              options.follows_data};
    TRY(module_read(arena, spirv, bytes, &builder.module));
    TRY(ARENA_NEW(arena, builder.meanings, builder.module.bound));
    *routine =
        (struct routine){.threads = builder.module.threads, .subgroup_size = options.subgroup_size};
    add_cells(&builder, FIXED_CELLS);
    routine->cells[CELL_ZERO].is_constant = true;
    builder.aliased = add_cells(&builder, 1);
    open_construct(&builder);
    for (const uint32_t *words = builder.module.first; opcode_of(words) != SpvOpFunction;
         words = after(words))
        if (!is_read_already(&builder.module, words))
            TRY(translate_plain(&builder, words));
    return inline_function(&builder, builder.module.entry, (uint32_t[]){0},
                           &(struct cell_range){0});
}
