// 192 bits of 2/π from `position` on, which is below 1024. Position 54 is the first bit after the
// point. `first` gets words 0 to 3, most significant first, and `last` words 2 to 5.
// The table is narrowed by halves, as indexing an array would be slow on lavapipe.
void bits_of_two_over_pi(uint position, out uvec4 first, out uvec4 last) {
    const uvec4 T0 = uvec4(0x00000000u, 0x0000028bu, 0xe60db939u, 0x1054a7f0u);
    const uvec4 T1 = uvec4(0x9d5f47d4u, 0xd377036du, 0x8a5664f1u, 0x0e4107f9u);
    const uvec4 T2 = uvec4(0x458eaf7au, 0xef1586dcu, 0x91b8e909u, 0x374b8019u);
    const uvec4 T3 = uvec4(0x24bba827u, 0x464873f8u, 0x77ac72c4u, 0xa69cfba2u);
    const uvec4 T4 = uvec4(0x08d7d4bau, 0xed1213a6u, 0x71c09ad1u, 0x7df904e6u);
    const uvec4 T5 = uvec4(0x4758e60du, 0x4ce7d272u, 0x117e2ef7u, 0xe4a0ec7fu);
    const uvec4 T6 = uvec4(0xe25fff78u, 0x16603fbcu, 0xbc462d68u, 0x29b47db4u);
    const uvec4 T7 = uvec4(0xd9fb3c9fu, 0x2c26dd3du, 0x18fd9a79u, 0x7fa8b5d4u);
    const uvec4 T8 = uvec4(0x9eeb1fafu, 0x97c5ecf4u, 0x1ce7de29u, 0x4a4ba9afu);
    const uvec4 T9 = uvec4(0xed7ec47eu, 0x35742158u, 0x0cc11bf1u, 0xedaeafc3u);

    bvec4 skips = bvec4((position & 512) != 0);
    uvec4 a = mix(T0, T4, skips), b = mix(T1, T5, skips), c = mix(T2, T6, skips);
    uvec4 d = mix(T3, T7, skips), e = mix(T4, T8, skips), f = mix(T5, T9, skips);
    skips = bvec4((position & 256) != 0);
    a = mix(a, c, skips), b = mix(b, d, skips), c = mix(c, e, skips), d = mix(d, f, skips);
    skips = bvec4((position & 128) != 0);
    a = mix(a, b, skips), b = mix(b, c, skips), c = mix(c, d, skips);
    skips = bvec4((position & 64) != 0);
    a = mix(a, uvec4(a.zw, b.xy), skips), b = mix(b, uvec4(b.zw, c.xy), skips);
    skips = bvec4((position & 32) != 0);
    a = mix(a, uvec4(a.yzw, b.x), skips), b = mix(b, b.yzww, skips);

    // In two steps, because a shift by 32 is undefined.
    uint shift = position & 31;
    first = a << shift | uvec4(a.yzw, b.x) >> 1 >> (31 - shift);
    last = uvec4(first.zw, b.xy << shift | b.yz >> 1 >> (31 - shift));
}
