// erf: a polynomial up to 1, and beyond that 1 less its tail.

#define TWO_OVER_ROOT_PI PER_TYPE(1.12837923, 1.1283791670955126LF)
#define TWO_OVER_ROOT_PI_LOW PER_TYPE(-5.86353828e-08, 1.533545961316588e-17LF)

// (erf(a) / a - 2 / √π) / a², where x = a² is at most 1
Real error_series(Real x) {
#if REAL_BITS == 32
    Real sum = 8.37975531e-05;
    sum = fma(sum, x, -0.000816198648);
    sum = fma(sum, x, 0.00520457886);
    sum = fma(sum, x, -0.0268616993);
    sum = fma(sum, x, 0.112837538);
    sum = fma(sum, x, -0.376126379);
#else
    Real sum = 6.174097221305255e-11LF;
    sum = fma(sum, x, -1.1500357159785296e-09LF);
    sum = fma(sum, x, 1.4692484859133263e-08LF);
    sum = fma(sum, x, -1.6355118610877705e-07LF);
    sum = fma(sum, x, 1.6461446656928561e-06LF);
    sum = fma(sum, x, -1.4925622504489842e-05LF);
    sum = fma(sum, x, 0.00012055332214716276LF);
    sum = fma(sum, x, -0.0008548327010033328LF);
    sum = fma(sum, x, 0.005223977625303518LF);
    sum = fma(sum, x, -0.026866170645123838LF);
    sum = fma(sum, x, 0.11283791670955111LF);
    sum = fma(sum, x, -0.37612638903183754LF);
#endif
    return sum;
}

// exp(a²) erfc(a), where x = (a - 2) / (a + 2) and a is from 1 to 6
Real error_tail_series(Real x) {
#if REAL_BITS == 32
    Real sum = -0.000846898882;
    sum = fma(sum, x, -0.000846735958);
    sum = fma(sum, x, 0.00697354414);
    sum = fma(sum, x, 0.00373360259);
    sum = fma(sum, x, -0.0789771527);
    sum = fma(sum, x, 0.241658166);
    sum = fma(sum, x, -0.427185863);
    sum = fma(sum, x, 0.255395681);
#else
    Real sum = -1.1350067882791488e-06LF;
    sum = fma(sum, x, 1.2721793646886708e-06LF);
    sum = fma(sum, x, 4.011863674223295e-06LF);
    sum = fma(sum, x, 1.3059598279062149e-06LF);
    sum = fma(sum, x, -1.399834343007198e-05LF);
    sum = fma(sum, x, -2.756221569756959e-05LF);
    sum = fma(sum, x, 2.7527184681903775e-05LF);
    sum = fma(sum, x, 0.00017435947360671856LF);
    sum = fma(sum, x, 4.355558621439755e-05LF);
    sum = fma(sum, x, -0.000981976941039101LF);
    sum = fma(sum, x, -0.000847143252968616LF);
    sum = fma(sum, x, 0.006997461736968868LF);
    sum = fma(sum, x, 0.003732892404397438LF);
    sum = fma(sum, x, -0.07897858101570607LF);
    sum = fma(sum, x, 0.24165819424246585LF);
    sum = fma(sum, x, -0.4271858474139585LF);
    sum = fma(sum, x, 0.25539567631050575LF);
#endif
    return sum;
}

Real error_function(Real x) {
    const Real SATURATED = Real(6);
    Real size = mix(abs(x), SATURATED, abs(x) > SATURATED);
    precise Real square = size * size;
    precise Real near = size * (TWO_OVER_ROOT_PI + fma(square, error_series(square), TWO_OVER_ROOT_PI_LOW));
    precise Real far = 1 - decay(square) * error_tail_series(divide_moderate(size - 2, size + 2));
    return negate_if(has_sign_bit(x), mix(far, near, size < 1));
}
