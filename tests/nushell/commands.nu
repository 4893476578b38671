# What the commands do beyond Nushell's own `matrix` and their examples.
plugin use vulkan_matrix
use support.nu *

def plain [] { vulkan matrix into-nu }

require-dtypes f64 i64
let m = [[1 2 3] [4 5 6]] | vulkan matrix from-nu --dtype i32
let f = $m | vulkan matrix cast f32

$m | vulkan matrix transpose | vulkan matrix reshape 2 3 | plain | expect [[1 4 2] [5 3 6]]
[[[1 0] [0 1]] [[0 1] [1 0]]] | vulkan matrix multiply $m | plain | expect [[[1 2 3] [4 5 6]] [[4 5 6] [1 2 3]]]
vulkan matrix zeros 2 2 2 | vulkan matrix set-row 1 [[1 2] [3 4]] | get 1 | expect [[1.0 2.0] [3.0 4.0]]
($m - 3) ** 3 | plain | expect [[-8 -1 0] [1 8 27]]
($f * 0 + 4) ** -0.5 | vulkan matrix mean | math round --precision 5 | expect 0.5
($f * 0 + 2) ** $f | vulkan matrix max | math round --precision 3 | expect 64.0
[{re: 1, im: 2}] | vulkan matrix scale {re: 0, im: 1} | plain | expect [{re: -2.0, im: 1.0}]
([{re: 1, im: 2}] | vulkan matrix from-nu) == {re: 1, im: 2} | expect true
$m | vulkan matrix reduce max --axis 0 --fold 5 | plain | expect [5 5 6]
$m | vulkan matrix reduce 'sum(a * a)' --axis 0 | plain | expect [17 29 45]
[max 'max(a)' 'nanmax(a)' min 'min(a)'] | each {|formula| [1 NaN 3] | vulkan matrix reduce $formula } | expect [3.0 NaN 3.0 1.0 NaN]
[0 0] | vulkan matrix reduce logsumexp | math exp | math round --precision 9 | expect 2.0
$m | vulkan matrix roll 1 | plain | expect [[6 1 2] [3 4 5]]
$m | vulkan matrix roll [1 -1] --axis [0 1] | plain | expect [[5 6 4] [2 3 1]]
[$m $m] | vulkan matrix concat [[7 8 9]] | get shape | expect [5 3]
vulkan matrix meshgrid [1 2] [7 8 9] --indexing ij | each { plain } | expect [[[1.0 1.0 1.0] [2.0 2.0 2.0]] [[7.0 8.0 9.0] [7.0 8.0 9.0]]]
check ((vulkan matrix random 8) != (vulkan matrix random 8)) 'unseeded numbers repeat'
check ((vulkan matrix random 999 --normal --seed 1 | vulkan matrix min) < -1) 'these are not normal'

let v = vulkan matrix arange 6 --dtype i32
for case in [
    [1..3 [1 2 3]] [1..<3 [1 2]] [4.. [4 5]] [..1 [0 1]] [3..-1 [3 4 5]] [3..<-1 [3 4]] [-2.. [4 5]] [-3..-2 [3 4]]
    [0..2..9 [0 2 4]] [1..3.. [1 3 5]] [2..0 [2 1 0]] [2..<0 [2 1]] [-1..-3.. [5 3 1]] [2..<2 []] [9.. []] [-2 4]
] {
    $v | vulkan matrix slice $case.0 | plain | expect $case.1 ($case.0 | to nuon)
}
$m | vulkan matrix slice 0 --axis -1 | plain | expect [1 4]

# Plain operands follow the resident ones, wherever they stand.
[1 1] | vulkan matrix einsum 'i,ij,->j' $f 2 | select dtype data | expect {dtype: f32, data: [10.0 14.0 18.0]}
vulkan matrix einsum 'ij,ij' $m [[x y z]; [1 0 0] [0 0 1]] | expect 7
refuses { $m | vulkan matrix einsum 'ij' $m } 'piped input is the first operand'
refuses { $m | vulkan matrix einsum 'ij' --dtype f32 } f32 i32
refuses { $m | vulkan matrix map {|x| $x + 1 } } 'cannot run on a GPU' "map 'a"
refuses { $m | vulkan matrix reduce --fold 0 {|x, sum| $x + $sum } } 'cannot run on a GPU' "reduce 'sum"

def underlined [action: closure] { let span = (error-of $action).labels.0.span; view span $span.start $span.end }
underlined { $f | vulkan matrix einsum 'ij->i; sum(a * bogus(a))' } | expect bogus
underlined { $f | vulkan matrix map "1 + wrong(a)" } | expect wrong
refuses { $f | vulkan matrix einsum ('ij->i; ' + 'bogus(a)') } '>>bogus<<'

for cpu in (vulkan matrix devices | where kind == cpu | get device) {
    let posing = [[1 2] [3 4]] | vulkan matrix from-nu --device $'($cpu):gpu'
    $posing.device | expect $'($cpu):gpu'
    $posing | vulkan matrix einsum 'ij->i' | vulkan matrix into-nu | expect [3.0 7.0]
    with-env {VKE_DEVICE: $'($cpu):gpu'} { (vulkan matrix ones 1).device } | expect $posing.device
    refuses { vulkan matrix ones 1 --device $'($cpu):cpu' } "the only suffix is ':gpu'"
}

do {
    $env.config.plugins.vulkan_matrix = {dtype: f32, device: $m.device}
    (vulkan matrix ones 1).dtype | expect f32
    (vulkan matrix ones 1 --dtype i32).dtype | expect i32
    $env.config.plugins.vulkan_matrix = {device: d99}
    refuses { vulkan matrix ones 1 } "no device 'd99'" $m.device
    $env.config.plugins.vulkan_matrix = {dtype: 32}
    refuses { vulkan matrix ones 1 } 'record of strings'
}

$m | describe | expect 'vulkan matrix'
$m | to json | from json | expect {shape: [2 3], dtype: i32, device: $m.device, data: [[1 2 3] [4 5 6]]}
check (($m | to json | from json | vulkan matrix from-nu) == $m) 'a saved matrix does not come back'
let large = vulkan matrix zeros 200 200 | to json | from json
$large | columns | expect [shape dtype device omitted]
check ($large.omitted =~ into-nu and $large.omitted =~ to-npy) 'the way to the data is not named'
refuses { $large | vulkan matrix from-nu } 'no `data`'
