// Code that is written for the type Real is for f64 from here on.
#undef Real
#undef Pair
#undef PER_TYPE
#define Real double
#define Pair dvec2
#define PER_TYPE(for_f32, for_f64) for_f64
