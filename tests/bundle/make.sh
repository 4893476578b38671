#!/usr/bin/env bash
# Writes the archive that docs/devices.md describes: make.sh [ARCHIVE [BUILD_FOLDER]]
# The build folder must have been configured with the tests and a current glslang; by default it is
# the one that `./run test --current` uses.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=.ci/tools.sh
source "$root/.ci/tools.sh"
# shellcheck source=.ci/builds.sh
source "$root/.ci/builds.sh"

archive=$(realpath -m -- "${1:-$root/build/vkeinsum-bundle.tar.gz}")
folder=${2-}
max_bytes=$((50 * 1024 * 1024))

# Copies the libraries that $1 needs into the folder $2, unless lib/ has them. The C library stays
# the machine's own, as its drivers are built for that.
copy_libraries() {
    local name path
    while read -r name _ path _; do
        case $name in
        libc.so.* | libm.so.* | libdl.so.* | librt.so.* | libpthread.so.* | libresolv.so.*) ;;
        *) [[ -e $bundle/lib/$name ]] || cp -L "$path" "$2/$name" ;;
        esac
    done < <(ldd "$1" | grep ' => ')
}

[[ -n $folder ]] || configure current
quietly flock "$folder" cmake --build "$folder" --target vkeinsum vkeinsum_python bundle_tests \
    bundle_tune bench_from_c print_shader_stats

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
bundle=$staging/vkeinsum-bundle
mkdir -p "$bundle"/{bin,lib/tests,python/vkeinsum,tests/bench,tests/bundle} "$(dirname "$archive")"
cp "$folder"/tests/bundle/bundle_{tests,tune} "$folder/tests/bench/bench_from_c" \
    "$folder/tests/gpu/print_shader_stats" "$bundle/bin"
cp "$root"/einsum/python/vkeinsum/*.py "$folder"/einsum/python/vkeinsum/*.so "$bundle/python/vkeinsum"
cp -L "$folder/libvkeinsum.so.0" "$bundle/lib"
copy_libraries "$folder/libvkeinsum.so.0" "$bundle/lib"
copy_libraries "$folder/tests/bundle/bundle_tests" "$bundle/lib/tests"
mapfile -t binaries < <(find "$bundle/bin" "$bundle/lib" "$bundle"/python/*/*.so -type f)
strip --strip-unneeded "${binaries[@]}"

cp "$root"/tests/bench/*.py "$bundle/tests/bench"
cp "$root"/tests/bundle/*.py "$bundle/tests/bundle"
cp -r "$root/tests/vectors" "$bundle/tests"
cp "$root/tests/bundle/measure" "$bundle"
glibc=$(objdump -T "${binaries[@]}" | grep -oE 'GLIBC_[0-9.]+' | sort -uV | tail -n 1)
commit=$(git -C "$root" describe --always --dirty 2>/dev/null || echo unknown)
echo "vkeinsum bundle of commit $commit, for $(uname -m) with ${glibc/_/ } or later" >"$bundle/VERSION"

tar -C "$staging" --owner=0 --group=0 -czf "$archive" vkeinsum-bundle
bytes=$(stat -c %s "$archive")
((bytes < max_bytes)) || die "$archive has $bytes bytes, beyond the limit of $max_bytes."
say "Wrote $archive ($((bytes / 1024 / 1024)) MiB): $(cat "$bundle/VERSION")"
say "Unpack it on the other machine and run vkeinsum-bundle/measure."
