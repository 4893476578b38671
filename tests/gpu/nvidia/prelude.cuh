// What the CUDA form of a shader is written in. Functions are as rough as Vulkan lets them be.
#define INLINE __device__ __forceinline__

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;

template <class To, class From> INLINE To reinterpret(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Arithmetic on these goes by way of f32.
#define NARROW_FLOAT(name)                                                                         \
    struct name {                                                                                  \
        u16 bits;                                                                                  \
        name() = default;                                                                          \
        INLINE name(f32 value)                                                                     \
        {                                                                                          \
            asm("cvt.rn." #name ".f32 %0, %1;" : "=h"(bits) : "f"(value));                         \
        }                                                                                          \
        INLINE operator f32() const                                                                \
        {                                                                                          \
            f32 value;                                                                             \
            asm("cvt.f32." #name " %0, %1;" : "=f"(value) : "h"(bits));                            \
            return value;                                                                          \
        }                                                                                          \
    };
NARROW_FLOAT(f16)
NARROW_FLOAT(bf16)

template <class Part, int LENGTH> struct Array {
    Part at[LENGTH];
};

template <class Part, int LENGTH>
struct alignas(LENGTH == 3                  ? sizeof(Part)
               : sizeof(Part) * LENGTH > 16 ? 16
                                            : sizeof(Part) * LENGTH) Vector {
    Part at[LENGTH];
};

INLINE Vector<f32, 2> unpack_halves(u32 word)
{
    f16 low, high;
    asm("mov.b32 {%0, %1}, %2;" : "=h"(low.bits), "=h"(high.bits) : "r"(word));
    return {low, high};
}

INLINE u32 pack_halves(Vector<f32, 2> pair)
{
    u32 word;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(pair.at[1]), "f"(pair.at[0]));
    return word;
}

template <class Value> INLINE Value least(Value left, Value right)
{
    return right < left ? right : left;
}
template <class Value> INLINE Value greatest(Value left, Value right)
{
    return left < right ? right : left;
}
INLINE f32 least(f32 left, f32 right)
{
    return fminf(left, right);
}
INLINE f32 greatest(f32 left, f32 right)
{
    return fmaxf(left, right);
}
template <class Value> INLINE Value sum(Value left, Value right)
{
    return left + right;
}

template <class Value> INLINE Value *in_global(char *address)
{
    __builtin_assume(__isGlobal(address));
    return (Value *)address;
}

INLINE u32 own_lane()
{
    return threadIdx.x % 32;
}

template <class Value, class Combine>
INLINE Value fold_lanes(Value value, Combine combine, int lanes)
{
#pragma unroll
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

// A lane's share of a cooperative matrix of 16 x 16.
template <class Part> struct Matrix {
    u32 words[2 * sizeof(Part)];
    INLINE Part &operator[](int index)
    {
        return ((Part *)words)[index];
    }
};

template <class Part> INLINE Matrix<Part> filled_matrix(Part value)
{
    Matrix<Part> matrix;
#pragma unroll
    for (int index = 0; index < 8; index++)
        matrix[index] = value;
    return matrix;
}

// Where a lane's element lies, as mma.sync has it for a left operand or a total.
template <class Part>
INLINE Part *element_of(void *start, u32 stride, bool is_transposed, int index)
{
    u32 row = own_lane() / 4 + index / 2 % 2 * 8, column = own_lane() % 4 * 2 + index / 4 * 8;
    char *aligned = (char *)__builtin_assume_aligned((char *)start + row * stride, 16);
    return is_transposed
               ? (Part *)((char *)start + (column + index % 2) * stride) + row
               : (Part *)__builtin_assume_aligned((Part *)aligned + column, 2 * sizeof(Part)) +
                     index % 2;
}

template <class Part, bool IS_SHARED, bool IS_TRANSPOSED>
INLINE Matrix<Part> load_matrix(void *start, u32 stride)
{
    Matrix<Part> matrix;
    if constexpr (IS_SHARED && sizeof(Part) == 2) {
        u32 *words = matrix.words;
        u32 line =
            __cvta_generic_to_shared(start) + own_lane() % 16 * stride + own_lane() / 16 * 16;
#define LOAD_LINES(kind)                                                                           \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" kind ".shared.b16 {%0, %1, %2, %3}, [%4];"        \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                  \
                 : "r"(line))
        if constexpr (IS_TRANSPOSED)
            LOAD_LINES(".trans");
        else
            LOAD_LINES("");
    } else {
#pragma unroll
        for (int index = 0; index < 8; index++)
            matrix[index] = *element_of<Part>(start, stride, IS_TRANSPOSED, index);
    }
    return matrix;
}

template <class Part>
INLINE void store_matrix(void *start, u32 stride, bool is_transposed, Matrix<Part> matrix)
{
#pragma unroll
    for (int index = 0; index < 8; index++)
        *element_of<Part>(start, stride, is_transposed, index) = matrix[index];
}

// The hardware takes eight columns at a time.
#define MULTIPLY_MATRICES(type)                                                                    \
    INLINE Matrix<f32> multiply_add(Matrix<type> left, Matrix<type> right, Matrix<f32> total)      \
    {                                                                                              \
        _Pragma("unroll") for (int side = 0; side < 2; side++) asm(                                \
            "mma.sync.aligned.m16n8k16.row.col.f32." #type "." #type ".f32 "                       \
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" :                    \
            "+f"(total[4 * side]),                                                                 \
            "+f"(total[4 * side + 1]), "+f"(total[4 * side + 2]),                                  \
            "+f"(total[4 * side + 3]) : "r"(left.words[0]), "r"(left.words[1]),                    \
            "r"(left.words[2]), "r"(left.words[3]), "r"(right.words[2 * side]),                    \
            "r"(right.words[2 * side + 1]));                                                       \
        return total;                                                                              \
    }
MULTIPLY_MATRICES(f16)
MULTIPLY_MATRICES(bf16)
