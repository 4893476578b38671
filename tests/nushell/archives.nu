# Archives and raw bytes through the plugin. The formats themselves are tested in the library.
plugin use vulkan_matrix
use support.nu *

$env.config.plugins.vulkan_matrix = {dtype: f32}
def contents [] { items {|name, matrix| [$name $matrix.dtype $matrix.data] } }
let saved = {größe: ([[1 2 3]] | vulkan matrix from-nu --dtype u8), b: [0.5], none: [], 'a/b': 7}
let expected = [[größe u8 [[1 2 3]]] [b f32 [0.5]] [none f32 []] [a/b f32 7.0]]

$saved | vulkan matrix to-npz a.npz --compress
$saved | vulkan matrix to-safetensors a.safetensors --metadata {format: pt}
vulkan matrix from-npz a.npz | contents | expect $expected
vulkan matrix from-safetensors a.safetensors | contents | expect $expected
vulkan matrix from-safetensors a.safetensors --metadata | expect {format: pt}
vulkan matrix from-npz a.npz b größe b --dtype i32 | contents | expect [[b i32 [0]] [größe i32 [[1 2 3]]]]
vulkan matrix from-safetensors a.safetensors --list | first | expect {name: größe, shape: [1 3], dtype: u8, stored: U8, size: 3B, problem: null}

refuses { {} | vulkan matrix to-npz a.npz } '--force'
refuses { {} | vulkan matrix to-safetensors a.safetensors } '--force'
refuses { {x: [1], y: [a]} | vulkan matrix to-npz --force a.npz } "member 'y'"
refuses { [1] | vulkan matrix to-npz b.npz } 'a record'
refuses { $saved | vulkan matrix to-safetensors b.safetensors --metadata {step: 3} } 'into string'
refuses { vulkan matrix from-npz a.npz c } "no member 'c'" '--list'
refuses { vulkan matrix from-npy a.npz } from-npz
refuses { vulkan matrix from-npz a.safetensors } from-safetensors
vulkan matrix from-npz a.npz | contents | expect $expected
{} | vulkan matrix to-npz --force a.npz
vulkan matrix from-npz a.npz | expect {}

# A member of a type that no matrix holds is left out, and said to be.
let header = '{"f8":{"dtype":"F8_E5M2","shape":[1],"data_offsets":[0,1]},"ok":{"dtype":"I8","shape":[],"data_offsets":[1,2]}}'
bytes build ($header | str length | into binary) ($header | into binary) 0x[00 ff] | save mixed.safetensors
let outcome = ^$nu.current-exe -c 'plugin use vulkan_matrix; vulkan matrix from-safetensors mixed.safetensors | items {|name, matrix| [$name $matrix.data] } | to nuon' | complete
$outcome.stdout | from nuon | expect [[ok -1]]
check ($outcome.stderr =~ "left out 'f8'") 'there is no warning'
refuses { vulkan matrix from-safetensors mixed.safetensors f8 } "member 'f8'" F8_E5M2

# What NumPy saves for the bfloat16 of ml_dtypes.
[1 -2] | vulkan matrix cast f16 | vulkan matrix to-npy half.npy
open --raw half.npy | into binary | bytes replace ('<f2' | into binary) ('|V2' | into binary) | bytes at ..127 | bytes add --end 0x[803f 00c0] | save void.npy
vulkan matrix from-npy void.npy --dtype bf16 | select dtype data | expect {dtype: bf16, data: [1.0 -2.0]}
vulkan matrix from-npy void.npy --dtype i32 | get data | expect [1 -2]
refuses { vulkan matrix from-npy void.npy } ml_dtypes '--dtype bf16'

0x[01 02 03 ff] | vulkan matrix from-binary --dtype i8 --shape [2 2] | vulkan matrix transpose | vulkan matrix into-binary | expect 0x[01 03 02 ff]
0x[01 02 00 00] | vulkan matrix from-binary --dtype i32 --shape [] | get data | expect 513
'ab' | vulkan matrix from-binary | get data | expect [97 98]
0x[] | vulkan matrix from-binary | vulkan matrix into-binary | expect 0x[]
random binary 1MB | save noise.bin
^cat noise.bin | vulkan matrix from-binary --dtype f32 --shape [-1 2] | vulkan matrix into-binary | hash md5 | expect (open --raw noise.bin | hash md5)
refuses { 0x[01 02 03] | vulkan matrix from-binary --shape [2 2] } 'takes 4 bytes, but only 3'
refuses { ^yes | vulkan matrix from-binary --shape [2 2] } 'more came'
refuses { 0x[01 02 03] | vulkan matrix from-binary --dtype f16 } 'whole number of elements'
refuses { 0x[01] | vulkan matrix from-binary --shape [-1 -1] } 'one may be -1'
refuses { [1] | vulkan matrix from-binary } 'expected bytes'
