// A value of the type Ordered with its position. NaN beats any number, and the earlier position
// wins a tie, so the result does not depend on the order of folding.

struct Ranked {
    Ordered value;
    uint position;
};

Ranked rank(Ordered value, uvec2 position) { return Ranked(value, position.x); }
Ordered value_of(Ranked x) { return x.value; }
uvec2 position_of(Ranked x) { return uvec2(x.position, 0); }

Ranked winner(Ranked x, Ranked y, bool y_is_better) {
    bool x_is_nan = is_nan(x.value), y_is_nan = is_nan(y.value), y_is_earlier = y.position < x.position;
    bool by_number = any(bvec2(y_is_better, all(bvec2(x.value == y.value, y_is_earlier))));
    bool y_wins = mix(mix(by_number, false, x_is_nan), mix(true, y_is_earlier, x_is_nan), y_is_nan);
    return Ranked(y_wins ? y.value : x.value, y_wins ? y.position : x.position);
}

Ranked first_maximum(Ranked x, Ranked y) { return winner(x, y, y.value > x.value); }
Ranked first_minimum(Ranked x, Ranked y) { return winner(x, y, y.value < x.value); }

void set_lowest(out Ranked x) { set_lowest(x.value); x.position = ~0u; }
void set_highest(out Ranked x) { set_highest(x.value); x.position = ~0u; }

#undef Ordered
#undef Ranked
