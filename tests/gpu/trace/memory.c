// Translates variables, pointers, loads and stores. A thread's own variables are cells, and a
// pointer into one holds a cell's number. Any other pointer holds an address.
#include "runtime/numbers.h"
#include "tests/gpu/trace/builder.h"

enum { WIDEST_ACCESS = 16, SHARED_ALIGNMENT = 128, COLUMN_MAJOR = 1 };

static SpvStorageClass storage_of(const struct builder *builder, uint32_t pointer)
{
    return builder->module.definitions[builder->meanings[pointer].type][2];
}

static bool is_in_cells(SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput;
}

static int advance(struct builder *builder, int address, int distance)
{
    return add_arithmetic(builder, CODE_ADD, 64, address, add_constant(builder, distance));
}

// Along x, or -1 for one that is not known.
static int built_in(struct builder *builder, SpvBuiltIn which)
{
    int size = add_constant(builder, builder->subgroup_size), threads = builder->module.threads;
    switch (which) {
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInLocalInvocationId:
        return CELL_THREAD;
    case SpvBuiltInWorkgroupId:
        return CELL_WORKGROUP;
    case SpvBuiltInSubgroupSize:
        return size;
    case SpvBuiltInNumSubgroups:
        return add_constant(builder, divide_up(threads, builder->subgroup_size));
    case SpvBuiltInSubgroupId:
        return add_arithmetic(builder, CODE_DIVIDE, 32, CELL_THREAD, size);
    case SpvBuiltInSubgroupLocalInvocationId:
        return add_arithmetic(builder, CODE_REMAINDER, 32, CELL_THREAD, size);
    default:
        return -1;
    }
}

// Blocks all start at the first byte, as GL_EXT_shared_memory_block has it.
static int place_in_shared_memory(struct builder *builder, uint32_t type, struct meaning *pointer)
{
    struct routine *routine = builder->routine;
    bool is_block = module_decoration(&builder->module, type, SpvDecorationBlock);
    int address = is_block ? 0 : (int)round_up(routine->shared_bytes, SHARED_ALIGNMENT);
    routine->shared_bytes =
        (int)larger(routine->shared_bytes, address + builder->module.types[type].bytes);
    pointer->variable = is_block ? builder->aliased : add_cells(builder, 1);
    return add_constant(builder, address);
}

static bool translate_variable(struct builder *builder, const uint32_t *words)
{
    int *address = define_result(builder, words);
    struct meaning *pointer = &builder->meanings[words[2]];
    uint32_t type = builder->module.types[words[1]].element;
    SpvStorageClass storage = words[3];
    if (!is_in_cells(storage)) {
        bool is_shared = storage == SpvStorageClassWorkgroup;
        *address = is_shared ? place_in_shared_memory(builder, type, pointer) : CELL_ZERO;
        return is_shared || storage == SpvStorageClassUniform ||
               storage == SpvStorageClassPushConstant;
    }
    pointer->variable = add_cells(builder, builder->module.types[type].scalars);
    *address = add_constant(builder, pointer->variable.first);
    for (int index = 0; length_of(words) > 4 && index < pointer->variable.count; index++)
        add_assignment(builder, pointer->variable.first + index, cell_of(builder, words[4], index));
    if (storage != SpvStorageClassInput)
        return true;
    int value =
        built_in(builder, *module_decoration(&builder->module, words[2], SpvDecorationBuiltIn));
    add_assignment(builder, pointer->variable.first, value);
    return value >= 0;
}

static void translate_chain(struct builder *builder, const uint32_t *words)
{
    const struct module *module = &builder->module;
    bool counts_cells = is_in_cells(storage_of(builder, words[3]));
    uint32_t type = type_of(builder, words[3])->element;
    int address = cell_of(builder, words[3], 0);
    for (const uint32_t *index = words + 4; index < after(words); index++) {
        bool is_member = module->types[type].members;
        struct part_of_type part =
            type_part(module, type, is_member ? module_constant(module, *index) : 1);
        int distance = add_constant(builder, counts_cells ? part.scalars : part.bytes);
        if (!is_member && distance != CELL_ZERO)
            distance =
                add_arithmetic(builder, CODE_MULTIPLY, 64, cell_of(builder, *index, 0), distance);
        address = add_arithmetic(builder, CODE_ADD, 64, address, distance);
        type = part.type;
    }
    *define_result(builder, words) = address;
    builder->meanings[words[2]].variable = builder->meanings[words[3]].variable;
}

// A value is moved in the widest pieces that divide its size and the alignment that is promised.
static void note_access(struct builder *builder, uint32_t pointer, bool is_store,
                        const uint32_t *options, const uint32_t *end)
{
    SpvStorageClass storage = storage_of(builder, pointer);
    if (storage != SpvStorageClassWorkgroup && storage != SpvStorageClassPhysicalStorageBuffer)
        return;
    int bytes = builder->module.types[type_of(builder, pointer)->element].bytes;
    int sizes = bytes | WIDEST_ACCESS;
    if (options < end && options[0] & SpvMemoryAccessAlignedMask)
        sizes |= (int)options[1];
    struct access access = {storage == SpvStorageClassWorkgroup, is_store, bytes, sizes & -sizes};
    add_operation(builder, (struct operation){CODE_ACCESS,
                                              .inputs = {cell_of(builder, pointer, 0), CELL_ZERO},
                                              .access = access});
}

// The operation that reaches one scalar of what a pointer points to, but for its code.
static struct operation reach_scalar(struct builder *builder, uint32_t pointer, int index)
{
    struct part_of_type scalar = {.bytes = index};
    if (!is_in_cells(storage_of(builder, pointer)))
        scalar = type_scalar(&builder->module, type_of(builder, pointer)->element, index);
    return (struct operation){
        .bits = builder->module.types[scalar.type].bits,
        .inputs = {advance(builder, cell_of(builder, pointer, 0), scalar.bytes)},
        .variable = builder->meanings[pointer].variable};
}

static int load_scalar(struct builder *builder, uint32_t pointer, int index)
{
    SpvStorageClass storage = storage_of(builder, pointer);
    if (storage == SpvStorageClassPhysicalStorageBuffer && !builder->follows_data)
        return CELL_DATA;
    struct operation load = reach_scalar(builder, pointer, index);
    struct cell address = builder->routine->cells[load.inputs[0]];
    if (is_in_cells(storage) && address.is_constant)
        return add_result(builder, (struct operation){CODE_COPY, .inputs = {(int)address.value}});
    load.code = is_in_cells(storage)                              ? CODE_GATHER
                : storage == SpvStorageClassWorkgroup             ? CODE_READ_SHARED
                : storage == SpvStorageClassPhysicalStorageBuffer ? CODE_READ_TENSOR
                : storage == SpvStorageClassUniform               ? CODE_READ_PARAMETERS
                                                                  : CODE_READ_PUSHED;
    return add_result(builder, load);
}

static void store_scalar(struct builder *builder, uint32_t pointer, int index, int value)
{
    SpvStorageClass storage = storage_of(builder, pointer);
    if (storage == SpvStorageClassPhysicalStorageBuffer)
        return;
    struct operation store = reach_scalar(builder, pointer, index);
    struct cell address = builder->routine->cells[store.inputs[0]];
    store.code = is_in_cells(storage) ? CODE_SCATTER : CODE_WRITE_SHARED;
    store.inputs[1] = value;
    if (is_in_cells(storage) && address.is_constant)
        add_assignment(builder, (int)address.value, value);
    else
        add_operation(builder, store);
}

// `options` are the layout, and then the stride, which counts in what the pointer points to.
static void note_matrix_access(struct builder *builder, uint32_t pointer, uint32_t type,
                               bool is_store, const uint32_t *options)
{
    const struct module *module = &builder->module;
    const uint32_t *matrix = module->definitions[type];
    bool is_by_columns = module_constant(module, options[0]) == COLUMN_MAJOR;
    int bytes = module_constant(module, matrix[5 - is_by_columns]) * module->types[type].bytes;
    int unit = add_constant(builder, module->types[type_of(builder, pointer)->element].bytes);
    int stride = add_arithmetic(builder, CODE_MULTIPLY, 64, cell_of(builder, options[1], 0), unit);
    struct access access = {storage_of(builder, pointer) == SpvStorageClassWorkgroup, is_store,
                            bytes, (int)smaller(bytes, WIDEST_ACCESS),
                            module_constant(module, matrix[4 + is_by_columns])};
    add_operation(builder,
                  (struct operation){CODE_ACCESS, .inputs = {cell_of(builder, pointer, 0), stride},
                                     .access = access});
}

bool translate_memory(struct builder *builder, const uint32_t *words)
{
    switch (opcode_of(words)) {
    case SpvOpVariable:
        return translate_variable(builder, words);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        translate_chain(builder, words);
        return true;
    case SpvOpLoad: {
        note_access(builder, words[3], false, words + 4, after(words));
        int *cells = define_result(builder, words);
        for (int index = 0; index < type_of(builder, words[2])->scalars; index++)
            cells[index] = load_scalar(builder, words[3], index);
        return true;
    }
    case SpvOpStore:
        note_access(builder, words[1], true, words + 3, after(words));
        for (int index = 0; index < type_of(builder, words[2])->scalars; index++)
            store_scalar(builder, words[1], index, cell_of(builder, words[2], index));
        return true;
    case SpvOpAtomicIAdd: // of a count, on which no address depends
        note_access(builder, words[3], true, after(words), after(words));
        define_result(builder, words);
        return true;
    case OP_MATRIX_LOAD:
        note_matrix_access(builder, words[3], words[1], false, words + 4);
        define_result(builder, words);
        return true;
    case OP_MATRIX_STORE:
        note_matrix_access(builder, words[1], builder->meanings[words[2]].type, true, words + 3);
        return true;
    default:
        return false;
    }
}
