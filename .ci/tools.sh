# Obtains what building, testing and linting need. Sourced by ./run and .ci/lint.
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this

build_packages=(build-essential cmake ninja-build pkg-config libvulkan-dev mesa-vulkan-drivers
    glslang-dev spirv-tools uthash-dev libxxhash-dev libzip-dev libjansson-dev libmpack-dev
    python3-dev)
test_packages=(libcriterion-dev vulkan-validationlayers glslang-tools python3-numpy
    clang libclang-rt-dev mpich libmpich-dev git file spirv-headers libtcmalloc-minimal4)
lint_packages=(clang-format clang-tidy shellcheck jq)
bench_packages=(python3-numpy libopenblas0-pthread python3-threadpoolctl)

# From conda-forge.
current_packages=(mesa-lavapipe=26 glslang=16 libvulkan-headers=1.4 vulkan-validation-layers=1.4)
python_packages=(python=3.11 numpy=2 opt_einsum=3.4 einops=0.8 pytest scikit-build-core pip)
python_linters=(ruff=0.16 mypy=2.3)
# nvcc without the host's compiler that its usual package brings.
cuda_packages=(cuda-version=13.2 cuda-nvcc-tools cuda-nvvm-impl cuda-crt-dev_linux-64
    cuda-cudart-dev_linux-64 cuda-nvdisasm)
bench_peers=(opt_einsum=3.4 python=3.11)
pytorch_packages=(pytorch-cpu=2.13 numpy "${bench_peers[@]}")

nushell_version=0.115.1
downloads=${XDG_CACHE_HOME:-$HOME/.cache}/vkeinsum-tools

say() {
    echo "run: $*" >&2
}

die() {
    say "$@"
    exit 1
}

# Runs a command that must succeed. It gets none of our input, and is heard only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || die "'$*' failed:"$'\n'"$output"
}

need_packages() {
    if ! command -v apt-get >/dev/null; then
        [[ ${listed-} == "$*"* ]] || say "This needs the equivalents of Debian's: $*"
        listed=$*
        return
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
    local package installed missing=()
    installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}\n' "$@" 2>/dev/null || true)
    for package; do
        grep -qxF "installed:$package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt-get: ${missing[*]}"
    # One source that is out of reach fails the update, yet rarely holds what we need.
    "${apt[@]}" update -qq </dev/null >&2 || true
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# Sets `nu` to the Nushell on PATH if that is recent enough, else to its makers' build from npm.
need_nushell() {
    local oldest=${nushell_version%.*} platform unpacked
    if nu=$(command -v nu) && printf '%s\n' "$oldest" "$("$nu" --version)" | sort -VC; then
        return
    fi
    nu=$downloads/nu-$nushell_version
    [[ ! -x $nu ]] || return 0
    case $(uname -sm) in
    "Linux x86_64") platform=linux-x64 ;;
    "Linux aarch64") platform=linux-arm64 ;;
    *) die "Put Nushell $oldest or later on PATH." ;;
    esac
    command -v npm >/dev/null || need_packages npm ca-certificates
    say "Fetching Nushell $nushell_version with npm into $downloads"
    mkdir -p "$downloads"
    unpacked=$(mktemp -d "$downloads/unpacked.XXXXXX")
    quietly npm pack --pack-destination "$unpacked" "@nushell/$platform@$nushell_version"
    tar -xzf "$unpacked"/*.tgz -C "$unpacked" --no-same-owner package/bin/nu
    chmod +x "$unpacked/package/bin/nu"
    mv "$unpacked/package/bin/nu" "$nu"
    rm -r "$unpacked"
}

need_test_tools() {
    need_packages "${build_packages[@]}" "${test_packages[@]}"
    need_nushell
}

# Makes the folder $1 a conda-forge environment of the packages that follow. Commands that run side
# by side take turns at this.
need_environment() {
    mkdir -p "$downloads"
    (flock 9 && install_environment "$@") 9<"$downloads" || exit
}

install_environment() {
    local prefix=$1 && shift
    [[ $(cat "$prefix/requested" 2>/dev/null) != "$*" ]] || return 0
    command -v micromamba >/dev/null || die "Install micromamba, which fetches from conda-forge: $*"
    say "Installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@"
    echo "$*" >"$prefix/requested"
}

# Sets `python` to an interpreter with all that the Python package's tests need.
need_python() {
    need_environment "$downloads/python" "${python_packages[@]}"
    python=$downloads/python/bin/python
}

# Sets `current` to the current stack's prefix, and has Vulkan use its driver and validation layer.
use_current_stack() {
    current=$downloads/current
    need_environment "$current" "${current_packages[@]}"
    # The layer's own manifest gives a bare file name, which would find the system's layer.
    mkdir -p "$current/layers" "$current/runtime"
    [[ -s $current/layers/validation.json ]] || sed "s|\"libVkLayer|\"$current/lib/libVkLayer|" \
        "$current/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" \
        >"$current/layers/validation.json"
    # A program that loaded the system's older C++ library could then load neither of the two.
    ln -sf "$current"/lib/{libstdc++.so.6,libgcc_s.so.1} "$current/runtime"
    export LD_LIBRARY_PATH=$current/runtime${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    VK_ICD_FILENAMES=$current/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    export VK_ICD_FILENAMES VK_DRIVER_FILES=$VK_ICD_FILENAMES VK_LAYER_PATH=$current/layers
}

# Debian 12 lacks opt_einsum. It is pure Python, so the system's Python can use conda-forge's.
use_opt_einsum() {
    if ! command -v micromamba >/dev/null; then
        say "Without micromamba, opt_einsum is a peer only if the system's Python has it."
        return
    fi
    local peers=$downloads/peers
    need_environment "$peers" "${bench_peers[@]}"
    mkdir -p "$peers/modules"
    ln -sf "$peers/lib/python3.11/site-packages/opt_einsum" "$peers/modules"
    export PYTHONPATH=$peers/modules${PYTHONPATH:+:$PYTHONPATH}
}
