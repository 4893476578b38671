// Arithmetic on the type Integer, which wraps.

Integer add(Integer x, Integer y) { return x + y; }
Integer subtract(Integer x, Integer y) { return x - y; }
Integer multiply(Integer x, Integer y) { return x * y; }
Integer multiply_add(Integer x, Integer y, Integer total) { return x * y + total; }
Integer negate(Integer x) { return -x; }
Integer disguise(Integer x) { return x; }

Integer is_equal(Integer x, Integer y) { return Integer(x == y); }
Integer is_unequal(Integer x, Integer y) { return Integer(x != y); }
Integer is_less(Integer x, Integer y) { return Integer(x < y); }
Integer is_at_most(Integer x, Integer y) { return Integer(x <= y); }
Integer is_greater(Integer x, Integer y) { return Integer(x > y); }
Integer is_at_least(Integer x, Integer y) { return Integer(x >= y); }
Integer where(Integer test, Integer x, Integer y) { return test != 0 ? x : y; }

Integer magnitude(Integer x) { return abs(x); }
Integer round_down(Integer x) { return x; }
Integer conjugate(Integer x) { return x; }
Integer real_part(Integer x) { return x; }
Integer imaginary_part(Integer x) { return Integer(0); }

bool is_nan(Integer x) { return false; }
Integer minimum(Integer x, Integer y) { return min(x, y); }
Integer maximum(Integer x, Integer y) { return max(x, y); }
Integer nan_minimum(Integer total, Integer x) { return min(total, x); }
Integer nan_maximum(Integer total, Integer x) { return max(total, x); }

void set_zero(out Integer x) { x = Integer(0); }
void set_one(out Integer x) { x = Integer(1); }
void set_lowest(out Integer x) { x = -HIGHEST - Integer(1); }
void set_highest(out Integer x) { x = HIGHEST; }

#undef Integer
#undef HIGHEST
