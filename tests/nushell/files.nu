# NPY files through the plugin. The format itself is tested in the library.
plugin use vulkan_matrix
use support.nu *

let m = [[1 2 3] [4 5 6]] | vulkan matrix from-nu --dtype f32
mkdir 'a folder'
cd 'a folder'
$m | vulkan matrix transpose | vulkan matrix to-npy m.npy
let bytes = open --raw m.npy | into binary
check (($bytes | bytes at 10..127 | decode) =~ `'descr': '<f4'.*'shape': \(3, 2\)`) 'the header is wrong'
$bytes | bytes at 128..135 | expect 0x[0000803f 00008040]
vulkan matrix from-npy m.npy | select dtype data | expect {dtype: f32, data: [[1.0 4.0] [2.0 5.0] [3.0 6.0]]}

refuses { $m | vulkan matrix to-npy m.npy } '--force'
refuses { $m | save m.npy }
open --raw m.npy | into binary | expect $bytes
$m | save saved.npy
check ((vulkan matrix from-npy saved.npy) == $m) '`save` wrote something else'

# A shared matrix is a value like any other, and outlives its file.
vulkan matrix arange 100000 --dtype i32 | vulkan matrix to-npy big.npy
let before = open --raw big.npy | hash md5
let shared = vulkan matrix from-npy big.npy --shared
$shared | vulkan matrix set-row 0 [-7] | vulkan matrix min | expect (-7)
open --raw big.npy | hash md5 | expect $before
$shared + 1 | vulkan matrix to-npy --force big.npy
$shared | vulkan matrix max | expect 99999
vulkan matrix from-npy big.npy | vulkan matrix max | expect 100000

refuses { vulkan matrix from-npy missing.npy } missing.npy
$bytes | bytes at 0..130 | save short.npy
refuses { vulkan matrix from-npy short.npy } short.npy
refuses { $m | vulkan matrix to-npy nowhere/m.npy } nowhere
refuses { $m | vulkan matrix cast bf16 | vulkan matrix to-npy half.npy } cast
ls | get name | expect [big.npy m.npy saved.npy short.npy]
