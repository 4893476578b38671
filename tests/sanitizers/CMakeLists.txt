# Preloaded into every process of a sanitized run, so it must not need a sanitizer's runtime itself.
add_library(keep_loaded MODULE keep_loaded.c)
set_target_properties(keep_loaded PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
