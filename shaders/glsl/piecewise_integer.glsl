// For a type Number of integers, which may be two words.

Number rectify(Number x) { return maximum(x, Number(0)); }
Number clip(Number x, Number low, Number high) { return minimum(maximum(x, low), high); }
Number round_up(Number x) { return x; }
Number round_to_even(Number x) { return x; }
Number sign_of(Number x) { return subtract(is_greater(x, Number(0)), is_less(x, Number(0))); }
Number tests_nan(Number x) { return is_unequal(x, x); }
Number tests_finite(Number x) { return is_equal(x, x); }
Number truth_of(Number x) { return is_unequal(x, Number(0)); }
Number nan_to_zero(Number x) { return x; }
#include "piecewise_logic.glsl"
