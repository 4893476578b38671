// The elementary functions of the type Real. A later file may call an earlier one.

// The high part is short enough that its product with any exponent is exact.
#define LOG_2_HIGH PER_TYPE(0.693145752, 0.6931471805598903LF)
#define LOG_2_LOW PER_TYPE(1.42860677e-06, 5.497923018708371e-14LF)
#define HALF_PI_HIGH PER_TYPE(1.57079637, 1.5707963267948966LF)
#define HALF_PI_LOW PER_TYPE(-4.37113883e-08, 6.123233995736766e-17LF)
// Below this, sin(x) and tanh(x) round to x.
#define NEGLIGIBLE Real(1e-12)

#include "elementary_exponential.glsl"
#include "elementary_logarithm.glsl"
#include "elementary_power.glsl"
#include "elementary_sine.glsl"
#include "elementary_scaling.glsl"
#if USES_COMPLEX || USES_FURTHER_ELEMENTARY
#include "elementary_angle.glsl"
#include "elementary_relatives.glsl"
#endif
#if USES_FURTHER_ELEMENTARY
#include "elementary_error.glsl"
#endif
#if USES_COMPLEX
#include "elementary_complex.glsl"
#include "elementary_complex_sine.glsl"
#endif
