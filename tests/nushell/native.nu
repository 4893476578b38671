# Runs the same source text with `matrix` and with `vulkan matrix`, on seeded random input, and
# compares values and error labels. Elements are quarters, so that any order of summation is exact.
plugin use vulkan_matrix
use support.nu *

def numbers [seed: int, count: int] {
    0..<$count | each {|index| ($'($seed) ($index)' | hash md5 | str substring 0..1 | decode hex | into int) mod 32 / 4 - 3.75 }
}

const CASES = [
    'matrix zeros $rows $columns' 'matrix zeros 2 1 3' 'matrix zeros 2' 'matrix identity $rows'
    'matrix zeros 0' 'matrix zeros 2 (-1)' 'matrix identity 0'
    '$a | matrix into-nu' '$a | matrix into-nu --as-records' '$t | matrix into-nu'
    '$a | matrix get-row ($rows - 1)' '$v | matrix get-row 1' '$t | matrix get-row 1'
    '$a | matrix get-row $rows' '$a | matrix get-row (-1)'
    '$a | matrix get-col 1' '$a | matrix get-col $columns' '$v | matrix get-col 0' '$t | matrix get-col 0'
    '$a | matrix set-row 1 $row' '$v | matrix set-row 1 [9]' '$a | matrix set-row $rows $row' '$a | matrix set-row 0 [1]'
    '$a | matrix set-row 0 (opaque 5)' '$a | matrix set-row 0 (opaque [true])' '$v | matrix set-row 0 [1 2]'
    '$a | matrix set-row 0 (opaque ($row | into string))' '$a | matrix set-row 99 [1]'
    '$a | matrix set-row 0 (opaque ($row | each { 0x[01] }))'
    '$a | matrix set-col 1 $column' '$a | matrix set-col $columns $column' '$a | matrix set-col 0 [1]' '$v | matrix set-col 0 [1]'
    '$a | matrix set-row 0 $row | ignore; $a'
    '$a | matrix add $b' '$a | matrix add 2' '$a | matrix add $v --broadcast' '$t | matrix add -b $a'
    '$a | matrix add $v' '$v | matrix add -b $a' '$a | matrix add -b $c' '$a | matrix add "2"'
    '$a | matrix subtract $b' '$a | matrix subtract 0.25' '$a | matrix subtract -b $v' '$a | matrix subtract $c'
    '$a | matrix scale 1.5' '$a | matrix scale (opaque "2")' '$a | matrix scale (opaque x)'
    '$a | matrix multiply $c' '$a | matrix multiply $v' '$v | matrix multiply $c' '$v | matrix multiply $v'
    '$a | matrix multiply --swap $c' '$a | matrix multiply --multall $c $b $v' '$c | matrix multiply -s -a $a $b'
    '$a | matrix multiply $c $b' '$a | matrix multiply $b' '$c | matrix multiply $v' '$v | matrix multiply $a'
    '$v | matrix multiply (matrix zeros 99)' '$a | matrix multiply 2' '$a | matrix multiply $s'
    '$a | matrix transpose' '$t | matrix transpose' '$v | matrix transpose'
    '$a | matrix reshape $columns $rows' '$t | matrix reshape --flatten' '$a | matrix reshape 7 7 -f'
    '$a | matrix reshape' '$a | matrix reshape 0' '$a | matrix reshape 2 0' '$a | matrix reshape 11 13' '$a | matrix reshape (-1)'
    '$a | matrix sum' '$a | matrix sum --axis 0' '$t | matrix sum -a 1' '$v | matrix sum -a 0' '$a | matrix sum -a 2' '$a | matrix sum -a (-1)'
    '$a | matrix max' '$a | matrix max --axis 1' '$t | matrix max -a 2' '$n | matrix max' '$n | matrix max -a 0' '$s | matrix max -a 0' '$t | matrix max -a (-1)'
    '$a | matrix mean | math round --precision 12' '$n | matrix sum' '$e | matrix sum' '$e | matrix max' '$e | matrix mean'
    '$a + $b' '$a - $b' '$a * $b' '$a / ($b * 0 + 4)' '$a + 1' '$a - 0.5' '$a * -2' '$a / 8' '($a * $a + 1) / 0'
    '$a + $c' '$a + $v' '$a * (opaque x)' '$a // 2'
    '$a == $a' '$a == $b' '$a != $b' '$a != $a' '$a == $c' '$a != $c' '$a < $c' '$a == null' '$n == $n' '$n != $n'
    '$a < $b' '$a < $a + 1' '$a <= $a' '$a > $a - 1' '$a >= $b' '$a < 9' '$a > 0' '$a >= -3.75' '$n < 9'
    '$a * 0 == 0' '$a * 0 == 1e-17' '$a * 0 != 1e-17' '$a == 1' '$a != 1' '$n * 0 == 0' '$n * 0 != 0' '$e == 1' '$e < 1'
    '$a in [$b $a]' '[$a] == [$b]'
    '$t.shape' '$t.ndim' '$t.size' '$a.1' '$a.1.0' '$v.1' '$t.1' '$a.99' '$a.99?' '$s.0' '$a.zz' '$a.zz?' '$e.0'
    'from-rows [[1 2] [3]]' 'from-rows [{a: 1, b: 2} {a: 3}]' 'from-rows [{a: 1, b: 0x[01]}]' 'from-rows [{a: 1, b: "2.5"} {b: 3, a: 4}]'
    'from-rows [[] []]'
]

# `FROM` makes a matrix of rows, and `PLAIN` a flat list of a matrix.
const PRELUDE = r#'
def opaque [value: any]: nothing -> any { [$value] | first }
def from-rows [rows: any] { $rows | FROM }
def make [data: list, ...shape: int] { [$data] | FROM | matrix reshape $shape.0 ...($shape | skip) }
def outcome [action: closure] {
    try {
        let value = null | do $action
        if ($value | describe) =~ '^(vulkan )?matrix$' {
            {shape: $value.shape, data: ([($value | PLAIN)] | flatten | flatten | flatten)}
        } else { $value }
    } catch {|error| {labels: $error.details.labels.text} }
}
'#

def outcomes [seed: int, --ours] {
    let rows = 2 + $seed mod 5
    let columns = $rows + 1 + $seed mod 3 * 8
    let size = $rows * $columns
    let source = [
        $PRELUDE
        $'let rows = ($rows); let columns = ($columns)'
        $'let row = (numbers $seed $columns | to nuon); let column = (numbers $seed $rows | to nuon)'
        $'let a = make (numbers ($seed + 100) $size | to nuon) $rows $columns'
        $'let b = make (numbers ($seed + 200) $size | to nuon) $rows $columns'
        $'let c = make (numbers ($seed + 300) $size | to nuon) $columns $rows'
        $'let t = make (numbers ($seed + 400) (2 * $size) | to nuon) 2 $rows $columns'
        $'let v = make (numbers ($seed + 500) $columns | to nuon) $columns'
        'let s = $v | matrix sum --axis 0; let n = from-rows [[NaN 1 NaN] [NaN 2 -1]]; let e = from-rows [[]] | matrix transpose'
        '[' ...($CASES | each {|case| '(outcome { ' + $case + ' })' }) '] | to nuon | save --force outcomes.nuon'
    ] | str join "\n"
    let filled = if $ours {
        $source | str replace --all --regex '\bmatrix (?=[a-z])' 'vulkan matrix '
        | str replace --all FROM 'vulkan matrix from-nu' | str replace --all PLAIN 'vulkan matrix into-nu'
    } else {
        $source | str replace --all FROM 'into matrix' | str replace --all PLAIN 'into value'
    }
    run-source $filled $'seed ($seed)'
    open outcomes.nuon | each --keep-empty { to nuon }
}

if (which 'matrix zeros' | is-empty) {
    print 'Skipped: this Nushell has no `matrix`'
    exit 77
}
require-dtypes f64
for seed in [3 5] {
    let native = outcomes $seed
    check (($native | length) == ($CASES | length)) 'a case gave no outcome'
    let differences = $CASES | zip ($native | zip (outcomes $seed --ours)) | where $it.1.0 != $it.1.1
        | each {|case| $"($case.0)\n  matrix:        ($case.1.0)\n  vulkan matrix: ($case.1.1)\n" }
    check ($differences | is-empty) $"with seed ($seed):\n($differences | str join)"
}
