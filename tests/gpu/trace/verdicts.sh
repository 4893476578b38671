#!/usr/bin/env bash
# The whole way from a call to its verdict, on a kernel that suits the call and on one that does not.
# Usage: verdicts.sh TRACE_LAUNCHES
set -uo pipefail
trace=(/usr/bin/python3 "$(dirname "${BASH_SOURCE[0]}")/gpu_trace.py" --tracer "$1" --device h100)

# The exit status, a pattern for the output, and then the arguments.
expect() {
    local output status=0
    output=$("${trace[@]}" "${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output =~ $2 ]] || {
        echo "${*:3} gave status $status, and not $1 with '$2':"$'\n'"$output"
        exit 1
    }
}

expect 0 'store 0 4B 100% \| load 1 4B 100%' --kernel map_scalar --spec 'ij->ij' --shapes 2048x2048
# A transposition by a plain map takes one element from each sector.
expect 1 '4B 12% FAILED' --kernel map_scalar --spec 'ij->ji' --shapes 2048x2048
# One tile has one of 132 units, whatever its size.
expect 0 '1 workgroups, 1 traced, fill 0.0[01]' --kernel contract_shared --spec 'ik,kj->ij' \
    --shapes 32x32 32x32
expect 1 'operand 0.*FAILED' --spec 'ij->i' --shapes 8
expect 1 'No case matches' nothing
