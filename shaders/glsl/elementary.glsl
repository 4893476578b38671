// The elementary functions.

float square_root(float x) { return sqrt(x); }
float exponential(float x) { return exp(x); }
float logarithm(float x) { return log(x); }
