// For the type Position, in which twice the extent fits.

Position is_within(Position at, Position extent) { return is_at_least(at, Position(0)) & is_less(at, extent); }
Position from_end(Position at, Position extent) { return where(is_less(at, Position(0)), add(at, extent), at); }
Position clamp_into(Position at, Position extent) { return maximum(minimum(at, subtract(extent, ONE)), Position(0)); }

#if USES_QUOTIENTS
// The edge is not repeated. An axis of one element has the period 0, and so every remainder 0.
Position reflect_into(Position at, Position extent) {
    Position last = subtract(extent, ONE), period = add(last, last), rest = floor_remainder(at, period);
    return minimum(rest, subtract(period, rest));
}
#endif

#undef Position
#undef ONE
