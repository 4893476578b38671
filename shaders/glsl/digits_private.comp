// A pass of a radix sort in which each invocation walks a chunk of its own, with counters of its own.
#include "digits.glsl"

shared uint counters[MOST_VALUES * THREADS];
#define COUNTER(digit) counters[(digit) * THREADS + gl_LocalInvocationIndex]

void main() {
    uint number = workgroup_index() * THREADS + gl_LocalInvocationIndex;
    if (number >= size_of(CHUNKS))
        return;
    Chunk chunk = find_chunk(number);
    uint digit = 0;
    ROLLED do {
#if PLACES
        COUNTER(digit) = start_of(chunk, digit);
#else
        COUNTER(digit) = 0;
#endif
    } while (++digit < digit_values);

    uint first = chunk.first;
    ROLLED do {
        Value1 elements[DEPTH];
        UNROLL for (uint depth = 0; depth < DEPTH; depth++)
            elements[depth] = element_at(chunk, min(first + depth, chunk.end - 1));
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            bool is_present = first + depth < chunk.end;
            uint own = digit_of(elements[depth]), count = COUNTER(own);
            COUNTER(own) = count + uint(is_present);
#if PLACES
            if (is_present)
                move_to(chunk, count, elements[depth]);
#endif
        }
    } while ((first += DEPTH) < chunk.end);

#if !PLACES
    digit = 0;
    ROLLED do {
        store_count(chunk, digit, COUNTER(digit));
    } while (++digit < digit_values);
#endif
}
