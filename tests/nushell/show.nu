# Matrices as text. The numbers are what NumPy's array2string gives for them.
plugin use vulkan_matrix
use support.nu *

def shown [dtype: string = f64] { vulkan matrix from-nu --dtype $dtype | vulkan matrix show | lines | skip 1 }
def drawn [] { vulkan matrix show --heatmap | lines | skip 1 }

require-dtypes f16 f64 c128
$env.config.use_ansi_coloring = false
check (([[1 2]] | vulkan matrix show) =~ '^shape \[1, 2\], dtype f64, device \w+') 'the heading is wrong'
[[0.001 12345.678]] | shown | expect ['[[1.0000000e-03 1.2345678e+04]]']
[[1 2.5] [NaN -inf]] | shown | expect ['[[ 1.   2.5]' ' [ nan -inf]]']
[0.1 0.333333333333] | shown | expect ['[0.1        0.33333333]']
[0.1 0.333333333333] | shown f16 | expect ['[0.1    0.3333]']
[1e-300 -1] | shown | expect ['[ 1.e-300 -1.e+000]']
[{re: 1.5, im: -2} {re: 10, im: 0.25}] | shown c128 | expect ['[ 1.5-2.j   10. +0.25j]']
[[[1] [-20]] [[3] [4]]] | shown i32 | expect ['[[[  1]' '  [-20]]' '' ' [[  3]' '  [  4]]]']
3 | shown i32 | expect ['3']
[[] []] | shown | expect ['[]']

let counted = vulkan matrix arange 4000 --dtype i32 | vulkan matrix reshape 40 100 | vulkan matrix transpose
$counted | shown i32 | select 0 3 6 | expect ['[[   0  100  200 ... 3700 3800 3900]' ' ...' ' [  99  199  299 ... 3799 3899 3999]]']
let vast = vulkan matrix einsum '->i; i=65536; -1.234567891e100 * index(i)'
for shape in [[65536] [256 256] [16 16 16 16] (1..16 | each { 2 }) [...(1..60 | each { 1 }) 16 16 16 16]] {
    check (($vast | vulkan matrix reshape ...$shape | vulkan matrix show | lines | length) < 40) $'($shape) does not fit'
}
check (($vast | vulkan matrix slice 0..<1000 | vulkan matrix show | lines | length) < 40) 'a long vector does not fit'

[[1 2] [3 NaN]] | drawn | expect [····▒▒▒▒ ····▒▒▒▒ ████NNNN ████NNNN '1 ····░░░░▒▒▒▒▓▓▓▓████ 3  N = NaN']
# The last row and column are blocks of their own.
let corner = vulkan matrix einsum '->ij; i=64; j=163; where(index(j) < 162, 0, index(i) >= 62)' --dtype i32
$corner | drawn | select 30 31 33 | each { str replace --all --regex '·+' '·' } | expect [· ·█ 'Each cell is the mean of 2 x 3 elements.']

$env.config.use_ansi_coloring = true
let coloured = vulkan matrix einsum '->ij; i=64; j=1; where(index(i) == 1, nan, index(i))' | drawn
$coloured | length | expect 33
$coloured.0 | expect "\e[38;2;60;10;90m\e[48;2;255;40;40m▀\e[0m"
