#!/usr/bin/env bash
# Builds the libFuzzer targets with clang, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   tests/fuzz/run.sh                  a short run of each from its seeds, with a fixed random seed
#   tests/fuzz/run.sh TARGET SECONDS   a long run of one, whose corpus stays in build/fuzz/
#
# seeds/TARGET.txt has an input on each line, with printf's escapes. What a run finds is written to
# build/fuzz/; once it is mended, add it there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
build=$root/build/fuzz

# Executions in the short run: a few seconds each.
declare -A short_runs=([spec]=4000 [npy]=100000 [safetensors]=30000 [message]=20000)

write_seeds() {
    local target=$1 folder=$2 count=0 line
    rm -rf "$folder"
    mkdir -p "$folder"
    while IFS= read -r line; do
        if [[ $line != '#'* ]]; then
            count=$((count + 1))
            printf '%b' "$line" >"$folder/$count"
        fi
    done <"$here/seeds/$target.txt"
}

fuzz() {
    local target=$1
    shift
    write_seeds "$target" "$build/seeds/$target"
    echo "fuzzing $target"
    "$build/tests/fuzz/fuzz_$target" -dict="$here/seeds/$target.dict" -max_len=1024 -timeout=60 \
        -rss_limit_mb=1024 -print_final_stats=1 -artifact_prefix="$build/$target-" "$@" \
        "$build/seeds/$target"
}

CC=${FUZZ_CC:-clang} CXX=${FUZZ_CXX:-clang++} cmake -S "$root" -B "$build" -G Ninja \
    -DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_C_FLAGS_FUZZ="-O1 -gline-tables-only" -DVKE_BUILD_TESTS=ON \
    -DVKE_BUILD_FUZZERS=ON --log-level=WARNING
cmake --build "$build" --target fuzzers --parallel "$(nproc)"

if (($# == 0)); then
    for target in "${!short_runs[@]}"; do
        fuzz "$target" -seed=1 -runs="${short_runs[$target]}" -verbosity=0
    done
else
    mkdir -p "$build/corpus/$1"
    fuzz "$1" -max_total_time="${2:?give a target and a number of seconds}" "$build/corpus/$1"
fi
