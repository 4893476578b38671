// A pass of a radix sort in which a workgroup has one chunk, of DEPTH elements for each thread. It sorts
// the chunk in shared memory, so that neighbouring threads read and write neighbouring elements.
#include "digits.glsl"

const uint SLOTS = THREADS * DEPTH;
uint thread = gl_LocalInvocationIndex;

#if PLACES
// Threads that each take a stretch of an array then meet in no bank.
uint padded(uint index) { return index + index / 32; }

// First each element's digit, and then, for each place in the sorted chunk, the element that goes there.
shared uint slots[SLOTS + SLOTS / 32];
// By the digit's value first, and then by the thread.
shared uint counters[MOST_VALUES * THREADS + MOST_VALUES * THREADS / 32];
shared uint sums[THREADS];
shared uint shifts[MOST_VALUES]; // from a place in the sorted chunk to one in the row
#define COUNTER(digit) counters[padded((digit) * THREADS + thread)]

// Replaces each counter by the sum of those before it.
void scan_counters() {
    uint own = 0;
    UNROLL for (uint index = 0; index < MOST_VALUES; index++)
        own += counters[padded(thread * MOST_VALUES + index)];
    uint sum = own;
    UNROLL for (uint distance = 1; distance < THREADS; distance *= 2) {
        sums[thread] = sum;
        barrier();
        sum += thread >= distance ? sums[thread - distance] : 0;
        barrier();
    }
    sum -= own;
    UNROLL for (uint index = 0; index < MOST_VALUES; index++) {
        uint count = counters[padded(thread * MOST_VALUES + index)];
        counters[padded(thread * MOST_VALUES + index)] = sum;
        sum += count;
    }
}

void main() {
    Chunk chunk = find_chunk(workgroup_index());
    uint length = chunk.end - chunk.first;
    // What lies past the chunk's end has the last digit, and so stays there.
    UNROLL for (uint turn = 0; turn < DEPTH; turn++) {
        uint index = turn * THREADS + thread, digit = digit_of(element_at(chunk, chunk.first + min(index, length - 1)));
        slots[padded(index)] = index < length ? digit : MOST_VALUES - 1;
    }
    UNROLL for (uint digit = 0; digit < MOST_VALUES; digit++)
        COUNTER(digit) = 0;
    barrier();

    uint digits[DEPTH], ranks[DEPTH];
    UNROLL for (uint turn = 0; turn < DEPTH; turn++) {
        digits[turn] = slots[padded(thread * DEPTH + turn)];
        ranks[turn] = COUNTER(digits[turn])++;
    }
    barrier();
    scan_counters();
    barrier();
    UNROLL for (uint turn = 0; turn < DEPTH; turn++)
        slots[padded(COUNTER(digits[turn]) + ranks[turn])] = thread * DEPTH + turn;
    if (thread < digit_values)
        shifts[thread] = start_of(chunk, thread) - counters[padded(thread * THREADS)];
    barrier();

    // The elements are read again, from the cache.
    UNROLL for (uint turn = 0; turn < DEPTH; turn++) {
        uint place = turn * THREADS + thread;
        Value1 element = element_at(chunk, chunk.first + min(slots[padded(place)], length - 1));
        if (place < length)
            move_to(chunk, shifts[digit_of(element)] + place, element);
    }
}
#else
shared uint counters[MOST_VALUES];

void main() {
    Chunk chunk = find_chunk(workgroup_index());
    if (thread < MOST_VALUES)
        counters[thread] = 0;
    barrier();
    UNROLL for (uint turn = 0; turn < DEPTH; turn++) {
        uint place = chunk.first + turn * THREADS + thread;
        atomicAdd(counters[digit_of(element_at(chunk, min(place, chunk.end - 1)))], uint(place < chunk.end));
    }
    barrier();
    if (thread < digit_values)
        store_count(chunk, thread, counters[thread]);
}
#endif
