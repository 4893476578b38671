# Gathers, scatters, scans, sorting and windows, against the values of NumPy, SciPy and PyTorch.
plugin use vulkan_matrix
use support.nu *

require-dtypes f64 i64 c128
$env.config.plugins.vulkan_matrix = {dtype: i32}
def gives [expected: any] { get data | expect $expected }
def reals [] { vulkan matrix from-nu --dtype f64 }
let m = [[3 1 2] [0 9 4]] | vulkan matrix from-nu

$m | vulkan matrix take [[0 -1]] | gives [[3 4]]
$m | vulkan matrix take 4 | expect 9
$m | vulkan matrix take [[2] [0]] --axis 1 | gives [[[2] [3]] [[4] [0]]]
$m | vulkan matrix take [-1 7] --mode clip | gives [3 4]
$m | vulkan matrix take [-1 7] --mode wrap | gives [4 1]
$m | vulkan matrix take ($m | vulkan matrix argsort) --along | gives [[1 2 3] [0 4 9]]
refuses { $m | vulkan matrix take [6] } '6'
refuses { $m | vulkan matrix take [0.5] } 'whole number'
refuses { $m | vulkan matrix take ([0] | reals) } 'must be integers' cast
refuses { $m | vulkan matrix take [0] --along } 'do not fit'
refuses { $m | vulkan matrix take [0] --mode round } 'raise, wrap, clip'

$m | vulkan matrix scatter [2 0 2] --axis 1 | gives [[1 0 5] [9 0 4]]
$m | vulkan matrix scatter [[0 1 0] [0 0 1]] --reduce max | gives [[3 9 2] [-2147483648 1 4]]
1 | vulkan matrix scatter [1 5 -1 1] --size 2 --drop | gives [0 2]
[] | vulkan matrix scatter [] | gives []
refuses { 1 | vulkan matrix scatter [1 5] --size 2 } '5'
refuses { $m | vulkan matrix scatter [0 1 0] } 'do not fit'

def counted [] { [$in.counts.data $in.edges.data] }
$m | vulkan matrix histogram --bins 3 | counted | expect [[3 2 1] [0.0 3.0 6.0 9.0]]
[2 2 NaN] | reals | vulkan matrix histogram --bins 2 | counted | expect [[0 2] [1.5 2.0 2.5]]
[] | reals | vulkan matrix histogram --bins 1 | counted | expect [[0] [0.0 1.0]]
# The edges are multiples of 0.1, of which the fourth and seventh lie just above 0.3 and 0.6.
[-1 0.3 0.6 0.7 1 2] | reals | vulkan matrix histogram --range [0 1] | get counts | gives [0 0 1 0 0 1 1 0 0 1]
$m | vulkan matrix histogram --bins [1 2 4] --weights [[10 20 30] [40 50 60]] | get counts | gives [20 100]
[0 1 1 3] | reals | vulkan matrix histogram --bins [0 1 3] --density | get counts | gives [0.25 0.375]
[1 2] | vulkan matrix from-nu --dtype f16 | vulkan matrix histogram --bins [0 1.0001 100000] | get counts | gives [1 1]
refuses { $m | vulkan matrix histogram --bins [2 1] } ascend
refuses { $m | vulkan matrix histogram --bins 0 } 'from 1 to'
refuses { [0 inf] | reals | vulkan matrix histogram } 'not finite'
refuses { [1e20] | reals | vulkan matrix histogram } 'cannot tell apart'

$m | vulkan matrix cumsum | gives [3 4 6 6 15 19]
$m | vulkan matrix cumprod --axis -1 | gives [[3 3 6] [0 0 0]]
$m | vulkan matrix diff --axis 0 | gives [[-3 8 2]]
$m | vulkan matrix diff --order 5 | gives [[] []]
$m | vulkan matrix diff --order 0 | gives $m.data

let ties = [2 NaN 1 2 inf] | reals
$ties | vulkan matrix sort | gives [1.0 2.0 2.0 inf NaN]
$ties | vulkan matrix argsort --descending | gives [1 4 0 3 2]
$m | vulkan matrix sort --axis 0 --descending | gives [[3 9 4] [0 1 2]]
$ties | vulkan matrix top 4 --smallest | get indices | gives [2 0 3 4]
[2 1 2] | reals | vulkan matrix top 2 --smallest | get indices | gives [1 0]
[5 -2147483648 0] | vulkan matrix top 2 --smallest | get values | gives [-2147483648 0]
$m | vulkan matrix top 2 | [$in.values.data $in.indices.data] | expect [[[3 2] [9 4]] [[0 2] [1 2]]]
refuses { $m | vulkan matrix top 4 } '4 of the 3'
refuses { [{re: 1, im: 1}] | vulkan matrix sort } 'real numbers'

$m | vulkan matrix pad [[1 0] [-1 1]] --value -7 | gives [[-7 -7 -7] [1 2 -7] [9 4 -7]]
$m | vulkan matrix pad [4 0] --axis -1 --mode wrap | gives [[2 3 1 2 3 1 2] [4 0 9 4 0 9 4]]
[1 2] | vulkan matrix pad 1 --mode replicate | gives [1 1 2 2]
refuses { $m | vulkan matrix pad (-2) } 'cannot take the widths'
refuses { $m | vulkan matrix pad 1 --value 0.5 } 'whole number'
refuses { $m | vulkan matrix pad [1 1 1 1] } 'nest them'

$m | vulkan matrix convolve [1 10] --mode same | gives [[3 31 12] [0 9 94]]
$m | vulkan matrix convolve [1 10] --mode same --correlate | gives [[30 13 21] [0 90 49]]
$m | vulkan matrix convolve [[1 2] [3 4]] --mode valid | gives [[24 32]]
[{re: 0, im: 1}] | vulkan matrix convolve [{re: 0, im: 1}] --correlate | gives [{re: 1.0, im: 0.0}]
$m | vulkan matrix convolve [[[1 10] [100 1000]]] --channels --stride 2 --padding 1 | gives [[30 4921]]
$m | vulkan matrix convolve [[[1 10]] [[1 -1]]] --groups 2 --dilation 2 | gives [[23] [-4]]
$m | vulkan matrix convolve [[[1 10]] [[1 -1]]] --groups 2 --mode same | gives [[13 21 2] [-9 5 4]]
refuses { $m | vulkan matrix convolve [1 1 1 1] --mode valid } 'does not fit'
refuses { $m | vulkan matrix convolve [[[1]]] --channels } '2 channels'
refuses { $m | vulkan matrix convolve [1] --stride 0 } 'a stride'

$m * -1 | vulkan matrix pool [2 2] --padding 1 | gives [[-3 -1] [0 -4]]
$m | vulkan matrix pool 2 --reduce mean --padding 1 | gives [[1.5 1.5] [0.0 6.5]]
$m | vulkan matrix pool 3 --reduce min --stride 1 --mode same | gives [[1 1 1] [0 0 4]]
refuses { $m | vulkan matrix pool [1 1 1] } 'does not suit'

# An operand that a spec takes positions from is made of integers, and has no say in the others' dtype.
[0.5 1.5] | reals | vulkan matrix einsum '[@b],t->t' [1 0] | gives [1.5 0.5]
vulkan matrix einsum '[@a1],t->t' [0.5 1.5] ([1 0] | vulkan matrix from-nu) --dtype f64 | gives [1.5 0.5]
vulkan matrix explain '[@b]d,t->td' --shapes [[5 3] [4]] --dtype f32 | get steps | length | expect 1
refuses { [0.5 1.5] | reals | vulkan matrix einsum '[@b],t->t' [0.5] } 'not a whole number'
