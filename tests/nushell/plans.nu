# `explain`, and the flags that steer a plan.
plugin use vulkan_matrix
use support.nu *

$env.config.plugins.vulkan_matrix = {dtype: f32}
let shapes = [[10 20] [20 30] [30 2]]
let plan = vulkan matrix explain 'ij,jk,kl->il' --shapes $shapes --source
$plan | columns | expect [path multiply_adds largest_intermediate peak_memory slices steps]
$plan | select path multiply_adds largest_intermediate slices | expect {path: [[1 2] [0 1]], multiply_adds: 1600.0, largest_intermediate: 40.0, slices: 1}
$plan.steps.cost | math sum | expect 1600.0
check ($plan.steps.source | all { str contains 'void main' }) 'a step has no GLSL'
vulkan matrix explain 'ij,jk,kl->il' --shapes $shapes --path [[0 1] [0 1]] | get multiply_adds | expect 6600.0
vulkan matrix explain 'ij,jk,kl->il' --shapes $shapes --effort 10ms | get multiply_adds | expect 1600.0

let side = 10000000
let huge = vulkan matrix explain 'ij,jk,kl->il' --shapes [[$side $side] [$side $side] [$side $side]]
$huge | select multiply_adds slices | expect {multiply_adds: 2e21, slices: 1}
refuses { vulkan matrix explain 'ij,jk->ik' --shapes [[$side $side] [$side $side]] --profile }

let a = vulkan matrix ones 256 256
let sliced = vulkan matrix explain 'ij,jk,ki->' $a $a $a --memory-limit 128KiB --profile
check ($sliced.slices > 1 and $sliced.peak_memory <= 131072) 'the memory limit is not kept'
check (($sliced.steps.time | math sum) > 0ns) 'the steps took no time'
vulkan matrix einsum 'ij,jk,ki->' $a $a $a --memory-limit 128KiB | expect 16777216.0
vulkan matrix einsum 'ij,jk,ki->' $a $a $a --path $sliced.path | expect 16777216.0

refuses { vulkan matrix einsum 'ij,jk,ki->' $a $a $a --path [[0 7] [0 1]] } path
refuses { vulkan matrix einsum 'ij,jk,ki->' $a $a $a --path [0 1] } pairs
refuses { vulkan matrix einsum 'ij,jk->ik' $a $a --memory-limit 0b } positive
refuses { vulkan matrix einsum 'ij,jk->ik' $a $a --memory-limit 1kb } memory
refuses { vulkan matrix explain 'ij' $a --shapes [[2 2]] } 'not both'
refuses { vulkan matrix explain 'ij' --shapes [2 2] } 'list of ints'

let words = '{row inner, inner column -> row column}'
vulkan matrix explain $words --shapes [[2 3] [3 4]] | get steps.0.spec | expect $words
let blamed = error-of { vulkan matrix einsum '{row column -> rows}' [[1 2]] } | get labels.0.span
$blamed.end - $blamed.start | expect ('rows' | str length)
refuses { vulkan matrix einsum 'row column -> column' [[1 2]] } braces
[1 3] | vulkan matrix map 'let twice = a + a; twice * twice' | vulkan matrix into-nu | expect [4.0 36.0]

let mixed = vulkan matrix explain 'ij,j->i' --shapes [[64 64] [64]] --dtypes [i32 f32] --profile
$mixed.steps | length | expect 1
refuses { vulkan matrix explain 'ij,j->i' --shapes [[2 2] [2]] --dtypes [f32] } 'a dtype for each of the 2 shapes'
refuses { vulkan matrix explain 'ij,j->i' --shapes [[2 2] [2]] --dtypes [f32 7] } 'the name of a dtype'
refuses { vulkan matrix explain 'ij' $a --dtypes [f32] } 'goes with --shapes'

let tiny = vulkan matrix ones 64 64 | vulkan matrix map 'a * 2^-100'
vulkan matrix einsum 'ij,jk,ki->' $tiny $tiny $tiny --strip-exponent --memory-limit 16KiB | expect {mantissa: 0.5, exponent: -281}
let stripped = vulkan matrix einsum 'i,->i' [1 -3 0] 1e38 --strip-exponent | update mantissa { vulkan matrix into-nu | math round --precision 3 }
$stripped | expect {mantissa: [0.294 -0.882 0.0], exponent: 128}
refuses { vulkan matrix einsum 'i->; sum(exp(a))' [1 2] --strip-exponent } "'exp'"
