// How the generated loaders fill in one tensor's member, throughout a run of structs.

// A generated name that ends in a tensor's number, which may be a macro.
#define JOIN(first, second) first##second
#define NUMBERED(name, number) JOIN(name, number)

#define LOAD_MEMBER(number, first, ahead) {                                              \
    Value##number values[RUN];                                                           \
    load_run_##number(first, ahead, offset_in(strides, number), remaining, values);      \
    UNROLL for (int index = 0; index < RUN; index++)                                     \
        run[index].tensor##number = values[index];                                       \
}

// The run lies `place` steps further `along` another axis. In the UNIT_TENSORS such a step is one
// element, and with FIXED_STRIDES a constant, which a compiler can fold into the instruction.
#define IS_UNIT(number) ((UNIT_TENSORS >> number & 1) != 0)
#define IS_CONSTANT(number) ((UNIT_TENSORS >> number & 1 | FIXED_STRIDES) != 0)
#define STEPS(number) place * (IS_UNIT(number) ? 1 : offset_in(along, number))
#define LOAD_MEMBER_IF_CHOSEN(number)                                                    \
    if ((chosen >> number & 1) != 0)                                                     \
        LOAD_MEMBER(number, offset_in(at, number) + (IS_CONSTANT(number) ? 0 : STEPS(number)), \
                    IS_CONSTANT(number) ? STEPS(number) : 0)
