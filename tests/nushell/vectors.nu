# The specs of tests/vectors/, whose results NumPy wrote, through `vulkan matrix einsum`.
plugin use vulkan_matrix
use support.nu *

def element [value: any] {
    match $value {
        {re: $re, im: $im} => {re: (element $re), im: (element $im)}
        'nan' | 'inf' | '-inf' => ($value | into float)
        _ => $value
    }
}

def close [actual: any, expected: any, tolerance: number] {
    let size = match $expected { {re: $re, im: $im} => ($re * $re + $im * $im | math sqrt), _ => ($expected | into float | math abs) }
    let parts = match $expected { {re: $re, im: $im} => [[$actual.re $re] [$actual.im $im]], _ => [[$actual $expected]] }
    $parts | all {|pair|
        if ($pair.1 | into string) in ['NaN' 'inf' '-inf'] or ($pair.0 | into string) == 'NaN' {
            ($pair.0 | into string) == ($pair.1 | into string)
        } else {
            $pair.0 == $pair.1 or ($pair.0 - $pair.1 | math abs) <= $tolerance * ([1 $size] | math max)
        }
    }
}

def run-case [case: record] {
    let operands = $case.operands | each {|tensor|
        $tensor.data | each {|value| element $value } | vulkan matrix from-nu --dtype $tensor.dtype --shape $tensor.shape
    }
    if $case.error? != null {
        refuses { vulkan matrix einsum $case.spec ...$operands } $case.error.message
        return
    }
    let result = vulkan matrix einsum $case.spec ...$operands
    let actual = if $case.result.shape == [] { [$result] } else {
        [$result.dtype $result.shape] | expect [$case.result.dtype $case.result.shape] $case.spec
        $result | vulkan matrix flatten | vulkan matrix into-nu
    }
    let agrees = $actual | zip $case.result.data | all {|pair| close $pair.0 (element $pair.1) $case.tolerance }
    check $agrees $'($case.spec): expected ($case.result.data), got ($actual)'
}

let device = (vulkan matrix zeros 1 --dtype f32).device
let dtypes = vulkan matrix devices | where device == $device | get 0.dtypes
let cases = do { cd $ROOT; glob tests/vectors/*.json } | each { open $in } | flatten
    | where $it.spec? != null and $it.into? == null and $it.of? == null and $it.operands != []
let runnable = $cases | where ($it.operands | all {|tensor| $tensor.dtype in $dtypes })
check (($cases | length) > 200) 'the vectors were not found'
for case in $runnable { run-case $case }
print $'($runnable | length) passed, (($cases | length) - ($runnable | length)) skipped for their dtypes'
