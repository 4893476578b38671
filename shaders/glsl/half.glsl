// f16 and bf16, which are f32 in registers. The built-in conversions may round towards zero and flush
// subnormal numbers, so they are used only where they are known not to.

layout(buffer_reference, std430, buffer_reference_align = 2) ACCESSED buffer Memory_16 { uint16_t elements[]; };

uint unpack_16(uvec4 words, int place) { return place % 2 == 0 ? words[place / 2] & 0xffffu : words[place / 2] >> 16; }
void pack_16(inout uvec4 words, int place, uint stored) { words[place / 2] |= stored << (place % 2 * 16); }

// Drops the low `count` bits, rounding to nearest and ties to even.
uint round_bits_off(uint bits, uint count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

float decode_bf16(uint stored) { return uintBitsToFloat(stored << 16); }

uint encode_bf16(float value) {
    uint bits = floatBitsToUint(value);
    // Only lavapipe is known to keep isnan(), which saves it an instruction.
    bool is_nan = ON_LAVAPIPE ? isnan(value) : (bits & 0x7fffffffu) > 0x7f800000u;
    return (is_nan ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
}

const uint F16_BIAS_TO_F32 = (127 - 15) << 23;

#if UNPACKS_F16_EXACTLY
float decode_f16(uint stored) { return unpackHalf2x16(stored).x; }
#else
float decode_f16(uint stored) {
    uint size = stored & 0x7fffu;
    uint normal = (size << 13) + (size >= 0x7c00u ? 2 * F16_BIAS_TO_F32 : F16_BIAS_TO_F32);
    uint subnormal = floatBitsToUint(float(size) * (1.0 / 16777216.0));
    return uintBitsToFloat((size < 0x400u ? subnormal : normal) | (stored & 0x8000u) << 16);
}
#endif

#if ON_LAVAPIPE
// There a sum is known to round to even. The number that is added has its last place where the f16 has, and among its
// low bits the sign, less the bias of the exponent. The sum ends in those and the f16's significand.
uint encode_f16(float value) {
    const uint LEAST_NORMAL = 113u << 23, OVERFLOWN = 143u << 23, AS_NAN = OVERFLOWN | 1u << 22;
    const uint LIFT_OF_POSITIVE = (127u + 13) << 23 | -(LEAST_NORMAL >> 13) & 0xffffu, LIFT_OF_NEGATIVE = LIFT_OF_POSITIVE ^ 0x8000u;
    uint bits = floatBitsToUint(value), size = bits & 0x7fffffffu;
    uint bounded = isnan(value) ? AS_NAN : min(size, OVERFLOWN), power = max(bounded, LEAST_NORMAL) & 0x7f800000u;
    float lift = uintBitsToFloat(int(bits) < 0 ? LIFT_OF_NEGATIVE : LIFT_OF_POSITIVE);
    precise float lifted = fma(uintBitsToFloat(power), lift, uintBitsToFloat(bounded));
    return floatBitsToUint(lifted) + (power >> 13) & 0xffffu;
}
#elif CONVERTS_TO_F16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
spirv_execution_mode(capabilities = [4466], 4461, 16); // SignedZeroInfNanPreserve
uint encode_f16(float value) { return packFloat2x16(f16vec2(float16_t(value), 0)); }
#else
uint encode_f16(float value) {
    uint bits = floatBitsToUint(value), size = bits & 0x7fffffffu, exponent = size >> 23;
    uint normal = min(round_bits_off(size - F16_BIAS_TO_F32, 13), 0x7c00u);
    uint subnormal = round_bits_off(size & 0x7fffffu | 0x800000u, 126 - clamp(exponent, 100u, 112u));
    uint stored = size > 0x7f800000u ? 0x7e00u : exponent > 112 ? normal : subnormal;
    return stored | bits >> 16 & 0x8000u;
}
#endif
