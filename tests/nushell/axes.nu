# Negative axes count from the end, but where Nushell's own `matrix` refuses them.
plugin use vulkan_matrix
use support.nu *

require-dtypes i64
let t = vulkan matrix random 2 3 4 --seed 1 --dtype f32
let commands = {
    prod: {|axis| $t | vulkan matrix prod --axis $axis }
    mean: {|axis| $t | vulkan matrix mean --axis $axis }
    min: {|axis| $t | vulkan matrix min --axis $axis }
    argmax: {|axis| $t | vulkan matrix argmax --axis $axis }
    argmin: {|axis| $t | vulkan matrix argmin --axis $axis }
    norm: {|axis| $t | vulkan matrix norm --axis $axis }
    any: {|axis| $t | vulkan matrix any --axis $axis }
    all: {|axis| $t | vulkan matrix all --axis $axis }
    var: {|axis| $t | vulkan matrix var --axis $axis }
    std: {|axis| $t | vulkan matrix std --axis $axis }
    softmax: {|axis| $t | vulkan matrix softmax --axis $axis }
    reduce: {|axis| $t | vulkan matrix reduce 'sum(a * a)' --axis $axis --fold 2 }
    'reduce sum': {|axis| $t | vulkan matrix reduce sum --axis $axis }
    'reduce max': {|axis| $t | vulkan matrix reduce max --axis $axis }
    slice: {|axis| $t | vulkan matrix slice 1 --axis $axis }
    concat: {|axis| $t | vulkan matrix concat $t --axis $axis }
    roll: {|axis| $t | vulkan matrix roll 1 --axis $axis }
    flatten: {|axis| $t | vulkan matrix flatten --axis $axis }
    take: {|axis| $t | vulkan matrix take [2 0] --axis $axis }
    scatter: {|axis| $t | vulkan matrix scatter [1 0 1] --axis $axis }
    cumsum: {|axis| $t | vulkan matrix cumsum --axis $axis }
    cumprod: {|axis| $t | vulkan matrix cumprod --axis $axis }
    diff: {|axis| $t | vulkan matrix diff --axis $axis }
    sort: {|axis| $t | vulkan matrix sort --axis $axis }
    argsort: {|axis| $t | vulkan matrix argsort --axis $axis }
    top: {|axis| $t | vulkan matrix top 2 --axis $axis | get values }
    pad: {|axis| $t | vulkan matrix pad 1 --axis $axis }
}
for command in ($commands | transpose name run) {
    do $command.run (-2) | select shape data | expect (do $command.run 1 | select shape data) $command.name
    refuses { do $command.run (-4) } ax
    check ((error-of { do $command.run (-4) }).text !~ '1844674') $'($command.name) prints its axis as unsigned'
}
let with_axis = scope commands | where name starts-with 'vulkan matrix '
    | where { 'axis' in ($in.signatures | values | first).parameter_name } | get name | str replace 'vulkan matrix ' ''
$with_axis | where $it not-in ($commands | columns) | sort | expect [max sum unsqueeze] 'the commands that follow'

$t | vulkan matrix unsqueeze -1 | get shape | expect [2 3 4 1]
$t | vulkan matrix transpose -1 0 -2 | get shape | expect [4 2 3]
[[0 0] [5 -inf]] | vulkan matrix from-nu --dtype f32 | vulkan matrix softmax --axis -1 | get data | expect [[0.5 0.5] [1.0 0.0]]
refuses { $t | vulkan matrix softmax --axis -4 } 'axis -4 is out of bounds' 'from -3 to 2'

refuses { $t | vulkan matrix sum --axis -1 } 'axis 18446744073709551615 is out of bounds' 'for -1, give --axis 2'
refuses { $t | vulkan matrix max --axis -3 } 'axis 18446744073709551613 is out of bounds' 'for -3, give --axis 0'
refuses { $t | vulkan matrix sum --axis -4 } 'from 0 to 2'
refuses { 1 | vulkan matrix from-nu --dtype f32 | vulkan matrix sum --axis -1 } 'takes no --axis'
refuses { $t | vulkan matrix get-row -1 } 'row index 18446744073709551615' 'for -1, give 1'
