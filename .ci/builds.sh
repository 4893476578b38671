# The kinds of build, each in its own folder of build/. Sourced after tools.sh.
# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with tools.sh and ./run

# Obtains the tools for the kind of build $1, and configures it. Sets `folder` and `plugin`.
configure() {
    local kind=$1 options=()
    folder=$root/build/$kind
    plugin=$folder/einsum/nushell/nu_plugin_vulkan_matrix

    case $kind in
    release*) need_packages "${build_packages[@]}" ;;
    *)
        need_test_tools
        options+=(-DVKE_BUILD_TESTS=ON -DVKE_WARNINGS_AS_ERRORS=ON "-DVKE_NU=$nu")
        ;;
    esac
    case $kind in
    *current)
        use_current_stack
        options+=("-DCMAKE_PREFIX_PATH=$current")
        ;;
    sanitize)
        options+=("-DVKE_SANITIZE=address,undefined" "-DCMAKE_C_FLAGS_RELEASE=-O1 -g1")
        ;;
    esac
    # Neither another stack nor a sanitizer changes what these show, so once is enough. Only the
    # current validator knows all that can be wrong with SPIR-V.
    local once="fuzz;packaging;replay;threads"
    case $kind in
    test) options+=(-DVKE_TESTS_LEFT_OUT=spirv) ;;
    current) options+=("-DVKE_TESTS_LEFT_OUT=$once;faults;mpi;nushell;planner;host_suites") ;;
    sanitize) options+=("-DVKE_TESTS_LEFT_OUT=$once;spirv") ;;
    esac
    # The current stack has the matrix units that the gpu profile uses. Profiles mostly vary the
    # shaders, which no sanitizer sees.
    case $kind in
    test)
        local python=""
        if command -v micromamba >/dev/null; then
            need_python
        else
            say "The Python package's tests are left out: their tools need micromamba."
        fi
        options+=(-DVKE_TEST_PROFILES=minimal "-DVKE_PYTHON=$python")
        ;;
    current)
        options+=(-DVKE_TEST_PROFILES=gpu "-DVKE_TEST_SUBGROUPS=4;16;32" -DVKE_TEST_STRAIGHT=ON
            "-DVKE_OLD_GLSLANG=$(command -v glslangValidator)")
        ;;
    sanitize) options+=(-DVKE_TEST_PROFILES=) ;;
    esac

    [[ $(cat "$folder/requested" 2>/dev/null) != "$root ${options[*]}" ]] || return 0
    say "Building in $folder"
    mkdir -p "$folder"
    quietly flock "$folder" cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release \
        "${options[@]}"
    echo "$root ${options[*]}" >"$folder/requested"
}

# Brings targets up to date in the kind of build $1.
build() {
    configure "$1"
    quietly flock "$folder" cmake --build "$folder" --target "${@:2}"
}
