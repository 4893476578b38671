// The order of a sort for the type Ordered, and for that with its position, which decides a tie.

bool is_below(Ordered x, Ordered y) { return mix(x < y, !is_nan(x), is_nan(y)); }

#if DESCENDS
bool goes_before(Ordered x, Ordered y) { return is_below(y, x); }
uvec2 key_of(Ordered x) { return ~ascending_key(x); }
void set_last(out Ordered x) { set_lowest(x); }
#else
bool goes_before(Ordered x, Ordered y) { return is_below(x, y); }
uvec2 key_of(Ordered x) { return ascending_key(x); }
void set_last(out Ordered x) { set_greatest(x); }
#endif

Ordered either_of(bool takes_second, Ordered x, Ordered y) { return takes_second ? y : x; }
Ordered first_in_order(Ordered x, Ordered y) { return either_of(goes_before(y, x), x, y); }

#if USES_RANKED
bool goes_before(Ranked x, Ranked y) {
    return mix(goes_before(x.value, y.value), !goes_before(y.value, x.value), x.position < y.position);
}
uvec2 key_of(Ranked x) { return key_of(x.value); }
void set_last(out Ranked x) { set_last(x.value); x.position = ~0u; }

Ranked either_of(bool takes_second, Ranked x, Ranked y) {
    return Ranked(takes_second ? y.value : x.value, takes_second ? y.position : x.position);
}
Ranked first_in_order(Ranked x, Ranked y) { return either_of(goes_before(y, x), x, y); }
#endif

#undef Ordered
#undef Ranked
