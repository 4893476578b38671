# A spec with several outputs gives a list.
plugin use vulkan_matrix
use support.nu *

let table = [[4 1 3] [0 5 9]] | vulkan matrix from-nu
def unpack [] { each { vulkan matrix into-nu } }

$table | vulkan matrix einsum 'ij->i,i; min(a), argmin(a)' | unpack | expect [[1.0 0.0] [1 0]]
$table | vulkan matrix einsum '{row column -> row, column}' --effort 1ms | unpack | expect [[8.0 14.0] [4.0 6.0 12.0]]
let mixed = $table | vulkan matrix einsum 'ij->,j; max(a), max(a)'
[$mixed.0 $mixed.1.shape] | expect [9.0 [3]]
vulkan matrix einsum '->,; 1, 2' | expect [1.0 2.0]

let plan = $table | vulkan matrix explain 'ij->i,i; mean(a), var(a)' --profile
$plan.steps | where spec starts-with ij | length | expect 1
