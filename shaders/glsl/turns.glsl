// The main() of a template that has take_part() for each piece of the KEPT axes. With TAKES_TURNS a workgroup takes
// numbers.x of those, one after another. Without, an invocation takes OWN_PART, which may not exist.

void main() {
#if TAKES_TURNS
    uint part = workgroup_index() * numbers.x;
    int left = countdown(min(numbers.x, size_of(KEPT) - part));
    ROLLED do {
        take_part(part++);
    } while (--left > 0);
#else
    take_part(OWN_PART);
#endif
}
