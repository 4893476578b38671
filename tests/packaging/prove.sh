#!/usr/bin/env bash
# Proves one way of adopting vkeinsum, in a folder outside the checkout.
# Usage: prove.sh WAY BUILD_FOLDER LIBDIR [NU]
set -euo pipefail
way=$1 build=$2 libdir=$3 nu=${4-}
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
checkout=${here%/tests/packaging}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$here/consumer" .
prefix=$scratch/prefix
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror)
export LC_ALL=C

fail() {
    echo "$*" >&2
    exit 1
}

# Installs in one place and then moves to `prefix`, so that no absolute path can go unnoticed.
install_and_move() {
    cmake --install "$build" --prefix "$scratch/first" >/dev/null
    mv first "$prefix"
    if grep -rIlF -e "$checkout/" -e "$build/" "$prefix"; then
        fail "These installed files refer to the checkout."
    fi
    [[ -z $(find "$prefix" -xtype l) ]] || fail "A link points out of the installation."
}

needs_shared_library() {
    [[ $(readelf -d "$1") == *'[libvkeinsum.so.0]'* ]]
}

run_shared_and_static() {
    needs_shared_library "$1/shared" || fail "The shared library is not linked by its version."
    ! needs_shared_library "$1/static" || fail "The static program needs the shared library."
    "$1/shared"
    "$1/static"
}

build_consumer() {
    cmake -S consumer -B built "$@"
    cmake --build built
    run_shared_and_static built
}

# Uses the plugin and the library of a package that was unpacked with its prefix at $1.
use_unpacked() {
    export XDG_CONFIG_HOME=$scratch/config
    local shell=("$nu" --plugin-config "$scratch/plugins.msgpackz") result
    "${shell[@]}" -c "plugin add '$1/bin/nu_plugin_vulkan_matrix'"
    result=$("${shell[@]}" -c "[[1 2] [3 4]] | vulkan matrix einsum 'ik,kj->ij' [[1 2] [3 4]]
        | vulkan matrix into-nu | flatten | into int | str join ' '")
    [[ $result == "7 10 15 22" ]] || fail "The packaged plugin gave '$result'."
    build_consumer "-DCMAKE_PREFIX_PATH=$1"
}

# symbols.txt only ever grows: compiled programs depend on each of its lines.
prove_symbols() {
    install_and_move
    nm -Dj --defined-only "$prefix/$libdir/libvkeinsum.so" | sort >shared
    nm -gj --defined-only "$prefix/$libdir/libvkeinsum.a" | sed '/^$/d; /:$/d' | sort >static
    for library in shared static; do
        if grep -v '^vke_' $library; then
            fail "The $library library exports these, which lack the prefix vke_."
        fi
        diff "$here/symbols.txt" $library ||
            fail "The $library library lost symbols (<), or has some to add to symbols.txt (>)."
    done
    # A function that is declared but not exported would fail only when a user links to it.
    cat "$prefix"/include/vkeinsum{.h,_vulkan.h,/*.h} | tr -d '\n' |
        grep -oP 'VKE_API [\w *]*\b\Kvke_\w+(?=\()' | sort | diff - shared ||
        fail "Symbols are declared but not exported (<), or the other way round (>)."
}

prove_headers() {
    install_and_move
    local header standard
    for header in vkeinsum.h vkeinsum_vulkan.h; do
        # Twice, to try the include guards.
        printf '#include <%s>\n' $header $header >twice
        for standard in c99 c11 c2x c++11 c++20; do
            for compiler in gcc clang; do
                $compiler -x "${standard%??}" -std=$standard "${strict[@]}" -I "$prefix/include" \
                    -fsyntax-only twice
            done
        done
    done
    if gcc -M -I "$prefix/include" consumer/main.c | grep -F /vulkan/; then
        fail "vkeinsum.h includes Vulkan."
    fi
}

prove_pkg_config() {
    install_and_move
    export PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig LD_LIBRARY_PATH=$prefix/$libdir
    local flags
    read -ra flags < <(pkg-config --cflags --libs vkeinsum)
    cc "${strict[@]}" consumer/main.c "${flags[@]}" -o shared
    c++ "${strict[@]}" -x c++ consumer/main.c "${flags[@]}" -o from_cpp
    ./from_cpp
    read -ra flags < <(pkg-config --static --cflags --libs vkeinsum)
    cc consumer/main.c "${flags[@]/#-lvkeinsum/-l:libvkeinsum.a}" -o static
    run_shared_and_static .
}

prove_find_package() {
    install_and_move
    build_consumer "-DCMAKE_PREFIX_PATH=$prefix"
}

# The repository holds the files as they are now, committed or not, and lacks tests/ and docs/.
prove_fetch_content() {
    git init -q -b main repository
    cp -RP "$checkout"/{CMakeLists.txt,einsum,planner,runtime,shaders} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm test
    build_consumer "-DREPOSITORY=file://$scratch/repository"
    cmake --install built --prefix "$prefix"
    [[ ! -e $prefix ]] || fail "vkeinsum added its files to the installation of its user."
}

prove_mpi() {
    install_and_move
    nm -Dj --defined-only "$prefix/$libdir/libvkeinsum_mpi.so" | sort |
        diff "$here/symbols_mpi.txt" - ||
        fail "The MPI library lost symbols (<), or has some to add to symbols_mpi.txt (>)."
    cmake -S consumer -B built "-DCMAKE_PREFIX_PATH=$prefix" -DWITH_MPI=ON
    cmake --build built --target with_mpi
    built/with_mpi
}

prove_tarball() {
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
    mkdir "$prefix"
    tar -xzf packages/vkeinsum-*.tar.gz -C "$prefix" --strip-components 1
    use_unpacked "$prefix"
}

prove_deb() {
    command -v dpkg-shlibdeps >/dev/null || exit 77
    cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
    local depends package
    depends=$(dpkg-deb --field packages/vkeinsum_*.deb Depends)
    echo "Depends: $depends"
    for package in libc6 libstdc++6 libvulkan1 libjansson4; do
        [[ $depends == *"$package "* ]] || fail "The package does not depend on $package."
    done
    [[ $depends == *libzip* ]] || fail "The package does not depend on libzip."
    [[ ! $depends =~ mpi|criterion|vkeinsum ]] || fail "The package depends on too much."
    dpkg-deb --extract packages/vkeinsum_*.deb unpacked
    use_unpacked "$scratch/unpacked/usr"
}

"prove_$way"
