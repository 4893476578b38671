# Large results are read in parts, and those of many rows come as a stream. They must come whole.
plugin use vulkan_matrix
use support.nu *

const ROWS = 1050000
let ramp = vulkan matrix arange $ROWS --dtype i32
let tall = vulkan matrix arange (2 * $ROWS) --dtype i32 | vulkan matrix reshape 2 $ROWS | vulkan matrix transpose

$ramp | vulkan matrix reshape 1000 1050 | vulkan matrix into-nu | describe | expect 'list<list<int>>'
$ramp | vulkan matrix into-nu | first 2 | each { $in + ($ramp | vulkan matrix max) } | expect [($ROWS - 1) $ROWS]
check (($ramp.data | vulkan matrix from-nu --dtype i32) == $ramp) 'the vector came back changed'
$tall | vulkan matrix into-nu --columns [x y] | last | expect {x: ($ROWS - 1), y: (2 * $ROWS - 1)}
0..1 | par-each --keep-order {|column| $tall | vulkan matrix get-col $column | math sum }
| expect [($ROWS * ($ROWS - 1) // 2) ($ROWS * (3 * $ROWS - 1) // 2)]
