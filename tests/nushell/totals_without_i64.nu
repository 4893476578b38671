# On a device without i64, a total is right or is an error. It never wraps.
plugin use without_i64
use support.nu *

def i32 [] { vulkan matrix from-nu --dtype i32 }

refuses { vulkan matrix ones 1 --dtype i64 } 'has no i64'
[[1 2] [3 4]] | i32 | vulkan matrix sum | expect 10
[2147483647] | i32 | vulkan matrix sum | expect 2147483647
[-2147483648 -2147483648 -1] | i32 | vulkan matrix sum | expect (-4294967297)
[2000000001 -2000000000] | i32 | vulkan matrix reduce sum --fold 2147483647 | expect 2147483648
(vulkan matrix ones 3000 4000 3 --dtype i32) * 255 | vulkan matrix sum | expect 9180000000
[100001 -100003 7] | i32 | vulkan matrix prod | expect (-70002800021)
[100001 3] | i32 | vulkan matrix multiply [100001 -1] | expect 10000199998
[100001 3] | i32 | vulkan matrix multiply --multall [[100001 0] [0 1]] [2 1] | expect 20000400005
[] | i32 | vulkan matrix prod | expect 1
[3 9] | i32 | vulkan matrix reduce 'max(a)' | expect 9

refuses { 1..20 | each {} | i32 | vulkan matrix prod } 'may not fit i32' 'has no i64' 'cast f32'
refuses { (vulkan matrix ones 1000 --dtype i32) * 2000000000 | vulkan matrix sum } 'has no i64'
# This is 2^32, which is 0 both in i32 and in f32.
refuses { [(2 ** 30 + 4) (0 - 2 ** 30)] | i32 | vulkan matrix multiply [(2 ** 30) (2 ** 30)] } 'has no i64'
refuses { [100000] | i32 | vulkan matrix reduce 'sum(a * a)' } 'has no i64' einsum
