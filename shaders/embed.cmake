# Writes OUTPUT, a C file that holds every file of FOLDER as `shader_files` (see sources.h).
file(GLOB_RECURSE files RELATIVE "${FOLDER}" "${FOLDER}/*")
set(arrays "")
set(rows "")
foreach(name IN LISTS files)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  file(READ "${FOLDER}/${name}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${identifier}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)${identifier}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"shaders/sources.h\"\n${arrays}"
                       "const struct shader_file shader_files[] = {\n${rows}    {NULL, NULL},\n};\n")
