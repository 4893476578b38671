#!/usr/bin/env bash
# Runs a command, and fails if any process under it wrote a sanitizer's report. Exit codes do not
# tell: Criterion ignores how a test's process ends once the test has passed, and Nushell a plugin's.
# Usage: watch.sh BUILD_FOLDER COMMAND...
set -euo pipefail
build=$1 && shift
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
reports=$build/reports
rm -rf "$reports"
mkdir "$reports"

export ASAN_OPTIONS="log_path='$reports/report':log_exe_name=1"
ASAN_OPTIONS+=:verify_asan_link_order=0:allocator_may_return_null=1
# Mesa 22 frees a small, page-aligned block for each workgroup. The quarantine counts only the small
# size, so at its default it comes to hold tens of gigabytes.
ASAN_OPTIONS+=:quarantine_size_mb=16
# Else each process would read its debugging information at exit, to tell whose leaks it has.
ASAN_OPTIONS+=:symbolize=0
export LSAN_OPTIONS="suppressions='$here/leaks.txt':print_suppressions=0"
export UBSAN_OPTIONS=print_stacktrace=1
# The plain run has the validation layer, whose many allocations a sanitizer makes slow.
export VKE_TEST_VALIDATION=0

status=0
LD_PRELOAD=$build/tests/sanitizers/libkeep_loaded.so "$@" || status=$?
while read -r report; do
    echo "--- $report"
    head -n 40 "$report" | asan_symbolize
    status=1
done < <(grep -rlE 'ERROR: \w+Sanitizer|runtime error' "$reports")
exit $status
