# `gradient`, `explain --gradient`, and the examples that use them.
plugin use vulkan_matrix
use support.nu *

require-dtypes f64
def unpack [] { get gradients | each { vulkan matrix into-nu } }

let square = [[1 2] [3 4]] | vulkan matrix from-nu
let counts = [5 6] | vulkan matrix from-nu --dtype i32
$square | vulkan matrix gradient 'ij,j->i' [5 6] --cotangent [1 10] | unpack | expect [[[5.0 6.0] [50.0 60.0]] [31.0 42.0]]
$square | vulkan matrix gradient 'ij,j->i' [5 6] --cotangent [1 10] --of [1 0] --memory-limit 1MiB | unpack | first | expect [31.0 42.0]
$counts | vulkan matrix gradient 'j,->; sum(a * b)' 0.5 | expect {value: 5.5, gradients: [11.0]}

refuses { $square | vulkan matrix gradient 'ij->i' } 'shape [2]' '--cotangent'
refuses { $square | vulkan matrix gradient 'ij->i' --cotangent [1 2 3] } 'the cotangent has shape [3]'
refuses { $square | vulkan matrix gradient 'ij,j->' $counts --of [1] } 'operand 1 is i32'
refuses { $square | vulkan matrix gradient 'ij->i; argmax(a)' --cotangent [1 1] } 'argmax gives positions'
refuses { $square | vulkan matrix gradient 'ij->' --of [1] } 'there is no operand 1'
refuses { $square | vulkan matrix gradient 'ij->' --of [0 0] } 'listed twice'
refuses { $square | vulkan matrix gradient 'ij->' --of [] } 'no operand'

let shapes = [[10 20] [20 30]]
vulkan matrix explain 'ik,kj->ij' --shapes $shapes --gradient | get multiply_adds | expect 18000.0
vulkan matrix explain 'ik,kj->ij' --shapes $shapes --of [1] | get steps.spec | expect ['ik,kj->ij' 'ij,ik->kj']
$square | vulkan matrix explain 'ij,j->i' [5 6] --gradient --profile | get steps.time | length | expect 3

def printed-by [script: string] { ^$nu.current-exe ($ROOT | path join docs/examples $script) | from nuon }
def rounded [] { values | math round --precision 4 }

# By summing over the eight cases: 0.3726, 0.2781 and 0.4581, each over 0.6471.
let network = printed-by marginals.nu
$network.marginals | rounded | expect [0.5758 0.4298 0.7079 1.0]
$network.likeliest | values | expect [1.0 0.0 1.0 1.0]
# As Newton's method finds them.
let fit = printed-by logistic_regression.nu
$fit | reject weights | merge $fit.weights | rounded | expect [0.5016 -0.4526 1.2234 1.0048]
