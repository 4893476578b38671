#!/usr/bin/env bash
# Passes the SPIR-V of every kernel and tile through spirv-val. Only a current one knows all the
# faults of an old glslang, so given that too, it also checks what that makes of the same GLSL.
# Usage: validate_spirv.sh WRITE_SHADERS SPIRV_VAL [OLD_GLSLANG]
set -euo pipefail
write_shaders=$1 validator=$2 old_glslang=${3-}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$write_shaders" "$folder"
if [[ $old_glslang ]]; then
    # It is slow to start, so it gets a few shaders of each kernel.
    declare -A counts
    for source in "$folder"/*.comp; do
        kernel=${source%.*.comp}
        # Cooperative matrices are left out of a build with an old glslang.
        ! grep -q GL_KHR_cooperative_matrix "$source" || continue
        counts[$kernel]=$((${counts[$kernel]-0} + 1))
        if [[ ${counts[$kernel]} -le 3 ]]; then
            "$old_glslang" --quiet --target-env vulkan1.2 -o "$source.old.spv" "$source"
        fi
    done
fi
modules=("$folder"/*.spv)
for module in "${modules[@]}"; do
    "$validator" --target-env vulkan1.2 "$module" || {
        echo "${module##*/} is invalid"
        exit 1
    }
done
echo "${#modules[@]} modules are valid"
