#undef Value
#undef TENSOR
#undef BYTES
#undef ACCESS
#undef IS_POSITIONS
#undef IS_C64
#undef HAS_WHOLE_WORDS
#undef Memory
