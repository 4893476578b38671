#!/usr/bin/env bash
# The replay proves nothing unless it prints the same each time. Usage: repeats.sh COMMAND...
set -euo pipefail
first=$("$@" | cksum)
second=$(MALLOC_PERTURB_=85 "$@" | cksum)
[[ $first == "$second" ]]
