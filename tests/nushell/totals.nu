# Where a command answers with one number, integers are summed and multiplied in 64 bits.
plugin use vulkan_matrix
use support.nu *

def i32 [] { vulkan matrix from-nu --dtype i32 }

require-dtypes i64
let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (3000, 4000, 3), }" | fill --width 117 | $in + "\n"
let row = 1..12000 | each { 0x[ff] } | bytes collect
[0x[93 4e554d5059 0100 7600] ($header | into binary) ...(1..3000 | each { $row })] | bytes collect | save white.npy
let image = vulkan matrix from-npy white.npy
$image.dtype | expect i32
$image | vulkan matrix sum | expect 9180000000
$image | vulkan matrix reduce sum --fold 9180000000 | expect 18360000000

# Long enough to be taken in unequal parts, each of which must count once.
const N = 5000011
let ramp = vulkan matrix arange $N --dtype i32
$ramp | vulkan matrix sum | expect ($N * ($N - 1) // 2)
$ramp | vulkan matrix slice (-1)..-2.. | vulkan matrix sum | expect ($N * ($N - 1) // 2)
$ramp | vulkan matrix slice 0..<5000000 | vulkan matrix reshape 2 1 2500000 | vulkan matrix transpose | vulkan matrix sum | expect 12499997500000
$ramp | vulkan matrix multiply ($ramp | vulkan matrix map 'a > 2') | expect ($N * ($N - 1) // 2 - 3)
$ramp | vulkan matrix map 'where((a == 7) + (a == 5000000), a, 1)' | vulkan matrix reduce prod --fold -1000 | expect (-35000000000)

let large = [2000000000 2000000000 -2147483648] | i32
$large | vulkan matrix slice 0..1 | vulkan matrix prod | expect 4000000000000000000
1..20 | each {} | i32 | vulkan matrix prod | expect 2432902008176640000
$large | vulkan matrix reduce 'sum(abs(a))' | expect 6147483648
$large | vulkan matrix reduce 'max(a * a)' | expect (2 ** 62)
$large | vulkan matrix reduce 'sum(a)' --fold 5000000000 | expect 6852516352
$large | vulkan matrix reduce 'sum(a)' --fold (2000000000 | i32) | expect 3852516352
$large | vulkan matrix reduce sum --fold (2000000000 | i32) | expect 3852516352
$large | vulkan matrix multiply [3 3 -1] | expect 14147483648
$large | vulkan matrix multiply --multall [[2 0] [2 0] [0 3]] [1 1] | expect 1557549056
$large | vulkan matrix multiply --multall --swap [[2 2 0] [0 0 -3]] [1 1] | expect 14442450944
[] | i32 | [($in | vulkan matrix sum) ($in | vulkan matrix prod) ($in | vulkan matrix reduce 'max(a)')] | expect [0 1 -2147483648]
7 | i32 | vulkan matrix sum | expect 7
refuses { $large | vulkan matrix reduce sum --fold 0.5 } 'not a whole number'
refuses { $large | vulkan matrix reduce sum --fold [1] } 'expected a number'

# Matrices and specs keep their dtype.
$large | vulkan matrix slice 0..1 | vulkan matrix sum --axis 0 | select dtype data | expect {dtype: i32, data: -294967296}
$large | vulkan matrix multiply [[1] [1] [0]] | select dtype data | expect {dtype: i32, data: [-294967296]}
$large | vulkan matrix slice 0..1 | vulkan matrix einsum 'i->' | expect (-294967296)
