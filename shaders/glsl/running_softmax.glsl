// A softmax taken as the scores come, as in FlashAttention: weights are relative to the largest score
// so far, what has been summed is scaled down when that rises, and the sum of the weights divides the
// totals at the end.

// exp(score - peak). A row may be -inf for most of its length, and then has no weight so far.
Total fall_from(Total peak, Total score) {
    return decay(subtract(peak == Total(-INFINITY) ? Total(0) : peak, score));
}

// A NaN is passed over here, and shows in its own weight.
Total higher(Total peak, Total score) { return score > peak ? score : peak; }

// The weights are scaled to sum to at most 1, so that the totals cannot overflow unless the result does.
Total weight_scale = times_power_of_two(Total(1), -int(numbers.w));
Total weight_of(Total peak, Total score) { return multiply(fall_from(peak, score), weight_scale); }
