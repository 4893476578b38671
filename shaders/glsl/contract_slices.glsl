// Both operands' ways into shared memory.

// A run in shared memory is a vector where GLSL has one, which tells the compiler its alignment.
#if VECTOR_BITS == 32
#define RunOf(Type) vec4
#elif VECTOR_BITS == 64 && RUN == 2
#define RunOf(Type) dvec2
#elif VECTOR_BITS == 64
#define RunOf(Type) dvec4
#else
#define RunOf(Type) Type[RUN]
#endif

// A thread's place in a grid that is `across` wide. Neighbours lie in two rows in turn, as NVIDIA's shared memory
// serves twice as many lanes at once where they read runs in pairs.
uint place_in_grid(uint across) {
    uint thread = gl_LocalInvocationIndex;
    return thread - thread % (2 * across) + thread % 2 * across + thread / 2 % across;
}

// With two BUFFERS one slice is written while the last is still read, which saves a barrier.
uint own_buffer = 0;

// The two operands are fetched alike, so they share a file.
#define Element Left
#define OPERAND 1
#define OUTER_AXES ROW_AXES
#define OUTER ROWS
#define FETCH_RUN LEFT_RUN
#define ALONG_DEPTH LEFT_ALONG_DEPTH
#define NAME(name) left_##name
#define LOAD load_1
#define LOAD_RUN load_run_1
#include "contract_slice.glsl"

#define Element Right
#define OPERAND 2
#define OUTER_AXES COLUMN_AXES
#define OUTER COLUMNS
#define FETCH_RUN RIGHT_RUN
#define ALONG_DEPTH RIGHT_ALONG_DEPTH
#define NAME(name) right_##name
#define LOAD load_2
#define LOAD_RUN load_run_2
#include "contract_slice.glsl"
