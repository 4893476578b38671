// Logic in the type Number, where anything but zero is true.

Number both(Number x, Number y) { return multiply(is_unequal(x, Number(0)), is_unequal(y, Number(0))); }
Number neither(Number x, Number y) { return multiply(is_equal(x, Number(0)), is_equal(y, Number(0))); }
Number is_false(Number x) { return is_equal(x, Number(0)); }
Number either(Number x, Number y) { return is_false(neither(x, y)); }

#undef Number
