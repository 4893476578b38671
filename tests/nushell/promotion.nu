# Commands and operators mix dtypes as a spec does.
plugin use vulkan_matrix
use support.nu *

require-dtypes f64 c128
def seen [] { select dtype data | values }
def of [dtype: string] { vulkan matrix from-nu --dtype $dtype }

let counts = [1 2 4] | of i32
let weights = [0.5 1 2] | of f32
$counts + $weights | into value | seen | expect [f32 [1.5 3.0 6.0]]
$counts / $counts | into value | seen | expect [f64 [1.0 1.0 1.0]]
$counts ** $counts | into value | seen | expect [i32 [1 4 256]]
$counts * 2.0 | into value | seen | expect [i32 [2 4 8]]
$counts * {re: 0, im: 1} | get dtype | expect c128
$counts | vulkan matrix add [0.5 0 0] | into value | seen | expect [f64 [1.5 2.0 4.0]]
$weights | vulkan matrix add [{re: 0, im: 1} 0 0] | get dtype | expect c64
$counts | vulkan matrix concat $weights | get dtype | expect f32
$counts | vulkan matrix multiply $weights | expect 10.5
[2000000000 2000000002] | of i32 | vulkan matrix mean | expect 2000000001.0
[($counts > $weights) ($counts > 0.5) ($counts == 1.5)] | expect [true true false]
refuses { vulkan matrix einsum 'i,i' $counts $weights --dtype f32 } 'this has dtype i32'

let image = [[255 0 7] [128 1 200]] | of u8
$image | vulkan matrix transpose | into value | seen | expect [u8 [[255 128] [0 1] [7 200]]]
$image | vulkan matrix sum | expect 591
$image - 255 | vulkan matrix get-row 0 | expect [0 -255 -248]
$image | vulkan matrix multiply [1 -1 0] | into value | seen | expect [i64 [255 127]]
$image | vulkan matrix concat [[1 2 3]] | get dtype | expect u8
$image | vulkan matrix set-row 0 [1 2 3] | into value | vulkan matrix from-nu | into value | seen | expect [u8 [[1 2 3] [128 1 200]]]
$image | vulkan matrix cast i8 | vulkan matrix get-row 1 | expect [127 1 127]
refuses { [256] | of u8 } 'is too large' u8
refuses { [-1] | of u8 } 'is negative'
refuses { vulkan matrix ones 2 --dtype u8 | vulkan matrix var --correction inf } finite

$image | vulkan matrix to-npy image.npy
ls image.npy | get 0.size | expect 134b
vulkan matrix from-npy image.npy | get dtype | expect i32
vulkan matrix from-npy image.npy --dtype u8 --shared | into value | seen | expect [u8 $image.data]
vulkan matrix from-npy image.npy --dtype f32 | vulkan matrix get-row 0 | expect [255.0 0.0 7.0]
