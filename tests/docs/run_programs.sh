#!/usr/bin/env bash
# Builds and runs a C file, or each `c` block of a Markdown page that has a main function. Where an
# `output` block follows such a block, the program must print exactly that.
# Usage: run_programs.sh FILE VULKAN_LIBRARY COMPILER FLAGS...
set -euo pipefail
file=$1 vulkan=$2 compiler=$3 flags=("${@:4}")
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$file, $source: $*" >&2
    exit 1
}

run_validated() {
    # Older layers read the first setting, and newer ones the second.
    cat >vk_layer_settings.txt <<'END'
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.validate_sync = true
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.report_flags = error
khronos_validation.log_filename = validation.log
END
    rm -f validation.log
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation ./program >printed || fail "the program failed"
    sed -i '/^Validation Layer Info - Logging/d' printed
    [[ -e validation.log ]] || fail "the validation layer did not run"
    [[ ! -s validation.log ]] || fail "$(<validation.log)"
}

case $file in
*.c) cp "$file" . ;;
*) awk -f "$here/extract.awk" "$file" ;;
esac

count=0
for source in *.c; do
    grep -q '^int main(' "$source" || continue
    if grep -q 'vkeinsum_vulkan\.h' "$source"; then
        "$compiler" "$source" -I "$(dirname "$file")" "${flags[@]}" "$vulkan" -o program
        run_validated
    else
        "$compiler" "$source" -I "$(dirname "$file")" "${flags[@]}" -o program
        ./program >printed || fail "the program failed"
    fi
    cat printed
    if [[ -e ${source%.c}.output ]]; then
        diff "${source%.c}.output" printed || fail "the page (<) and the program (>) differ"
    fi
    count=$((count + 1))
done
((count > 0)) || fail "there is no program to run"
