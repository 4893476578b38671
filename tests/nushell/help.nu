# Help without leaving the shell: the table of functions, completion and search.
plugin use vulkan_matrix
use support.nu *

require-dtypes f64 i64
let terms = vulkan matrix functions
$terms | where description == '' | get name | expect []
# Planning checks all of a spec, and compiles nothing.
run-source ($terms.example | each { $'($in | str replace einsum explain) | ignore' } | to text) 'an example of a function'
let manual = open --raw ($ROOT | path join docs/spec.md)
$terms.name | where {|name| $'`($name)' not-in $manual } | expect []

# The specs that `einsum --help` teaches stand at the start of indented lines.
let taught = scope commands | where name == 'vulkan matrix einsum' | get 0.extra_description | lines
check (($taught | length) < 32 and ($taught | all { ($in | str length) <= 80 })) 'the help does not fit a screen'
let lessons = $taught | parse --regex '^  (?<spec>\S.*?)  +\S' | get spec
check (($lessons | length) > 10) 'the help has lost its examples'
for spec in $lessons {
    let inputs = $spec | split row '->' | first | str replace --all --regex '\(.*?\)|\[.*?\]|\.\.\.' x
    let words = $inputs starts-with '{'
    let shapes = $inputs | split row , | each { str trim | split row (if $words { ' ' } else { '' }) | where $it != '' | each { 8 } }
    vulkan matrix explain $spec --shapes $shapes --dtypes ($shapes | each { 'i32' }) | ignore
}

for pair in [[dot multiply] [matmul multiply] [savez to-npz] [frombuffer from-binary] [imshow show] [bincount scatter] [topk top]] {
    check ($'vulkan matrix ($pair.1)' in (help commands --find $pair.0 | get name | ansi strip)) $'($pair.0) finds nothing'
}

def offered [line: string] { $'vulkan matrix ($line)' | commandline complete }
offered 'cast c' | expect [c128 c64]
offered 'zeros 2 --dtype i' | expect [i32 i64 i8]
offered 'zeros 2 --device ' | sort | expect (vulkan matrix devices | get device | sort)
offered 'reduce nanm' | expect [nanmax nanmean nanmin]
offered 'pool 2 --reduce m' | expect [max mean min]
offered 'map log1' | expect [log10 log1p]
touch offered.npy
offered 'from-npy off' | expect [offered.npy]
