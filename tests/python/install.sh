#!/usr/bin/env bash
# Builds a wheel from a git URL, with no index, and uses it outside the checkout.
# Usage: install.sh PYTHON
set -euo pipefail
python=$1
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$*" >&2
    exit 1
}

# The repository holds the files as they are now, committed or not.
git init -q -b main repository
cp -RP "$checkout"/{.gitignore,CMakeLists.txt,einsum,planner,runtime,shaders} repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test -c commit.gpgsign=false commit -qm test

# Not optimised, which builds in a fraction of the time.
"$python" -m pip wheel -q --no-index --no-build-isolation --no-deps --no-cache-dir \
    -C cmake.define.CMAKE_C_FLAGS_RELEASE=-O0 "git+file://$scratch/repository#subdirectory=einsum/python"
rm -rf repository
"$python" -m pip install -q --no-index --no-deps --root-user-action ignore --target site ./*-abi3-*.whl
[[ -e site/vkeinsum/py.typed && -e site/vkeinsum/_native.pyi ]] || fail "The wheel has no types."
[[ $(echo site/*) == "site/vkeinsum site/vkeinsum-"*.dist-info ]] || fail "The wheel has:" site/*

export PYTHONPATH=$scratch/site
"$python" - <<'END'
import importlib.metadata
import vkeinsum

assert "/site/vkeinsum/" in vkeinsum.__file__
assert importlib.metadata.version("vkeinsum") == vkeinsum.__version__
assert importlib.metadata.requires("vkeinsum") == ["numpy>=1.24"]
assert vkeinsum.einsum("i,i", [1.0, 2, 3], [4.0, 5, 6]) == 32
END

# The module now asks for a loader that no system has.
LC_ALL=C sed -i 's/libvulkan\.so\.1/libvulkan.so.X/' site/vkeinsum/_native.abi3.so
message=$("$python" -c 'import vkeinsum' 2>&1 || true)
[[ $message == *"ImportError: "*libvulkan.so.X*"apt-get install libvulkan1"* ]] ||
    fail "Without the loader, importing says: $message"
