#!/usr/bin/env bash
# What `./run shader-stats --current` runs: every kernel, the one for matrix units included, through
# a current glslang and a Radeon driver that has cooperative matrices.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=.ci/tools.sh
source "$root/.ci/tools.sh"
# shellcheck source=.ci/builds.sh
source "$root/.ci/builds.sh"

# Unpacks Debian 12's backport of the driver into the folder $1. The system's packages and sources
# stay as they are.
need_backported_driver() {
    local prefix=$1 mirror work
    need_packages libelf1 libxcb-xfixes0
    [[ ! -d $prefix ]] || return 0
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' |
        sed -n 1p)
    [[ -n $mirror ]] || die "apt has no source for bookworm, beside which its backports would be."
    say "Fetching Mesa's Radeon driver from bookworm-backports into $prefix"
    work=$(mktemp -d "$downloads/unpacked.XXXXXX")
    mkdir -p "$work/lists/partial"
    echo "deb $mirror bookworm-backports main" >"$work/sources.list"
    local apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    quietly "${apt[@]}" update --error-on=any
    quietly env -C "$work" "${apt[@]}" download \
        {mesa-vulkan-drivers,libdrm2,libdrm-amdgpu1}/bookworm-backports
    for package in "$work"/*.deb; do
        dpkg-deb --extract "$package" "$work/files"
    done
    mv "$work/files" "$prefix"
    rm -r "$work"
}

build current print_shader_stats
prefix=
if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
    prefix=$downloads/radeon
    need_backported_driver "$prefix"
    LD_LIBRARY_PATH+=:$prefix/usr/lib/$(gcc -print-multiarch)
fi
manifest=$prefix/usr/share/vulkan/icd.d/radeon_icd.$(uname -m).json
[[ -f $manifest ]] || manifest=$prefix/usr/share/vulkan/icd.d/radeon_icd.json
[[ -f $manifest ]] || die "Install Mesa's Vulkan driver for Radeon GPUs."
VK_ICD_FILENAMES=$manifest VK_DRIVER_FILES=$manifest RADV_FORCE_FAMILY=navi31 \
    exec "$folder/tests/gpu/print_shader_stats" --every-kernel
