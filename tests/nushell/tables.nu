# Input as people have it: read rightly, or refused with its place and the remedy.
plugin use vulkan_matrix
use support.nu *

def load [text: string, --fill: number] { $text | from csv | vulkan matrix from-nu --fill $fill | vulkan matrix into-nu }
def round-trip [dtype: string] { vulkan matrix from-nu --dtype $dtype | vulkan matrix into-nu }

require-dtypes f16 bf16 f64 i64 c128
load "a,b\n 1 ,2.5\t\n,\n\n , \n+3,\u{a0}\u{2212}4e1\n" | expect [[1.0 2.5] [3.0 -40.0]]
load "a,b\r\n,\r\n1,2\r\n" | expect [[1.0 2.0]]
load "a,b,\n1,2,\n3,4,\n" | expect [[1.0 2.0] [3.0 4.0]]
load "a,a\n1,2\n" | expect [[1.0 2.0]]
load "a,b\n1,\n,\n" --fill 7 | expect [[1.0 7.0]]
[{a: 1, b: 2} {b: 3, a: 4}] | round-trip f64 | expect [[1.0 2.0] [4.0 3.0]]
[[1 null] [null null]] | vulkan matrix from-nu --fill NaN | vulkan matrix into-nu | expect [[1.0 NaN] [NaN NaN]]
['+.5' '5.' 'inf' '-Infinity' 'nan' '-0'] | round-trip f64 | expect [0.5 5.0 inf -inf NaN -0.0]
1..300 | each {|row| {x: $row, y: $'($row)'} } | vulkan matrix sum | expect 90300.0

# An empty row is a missing value in one column, and is skipped in more. Each has a flag for the other.
let series = "t,x,y\n1,5,6\n2,,\n3,7,8" | from csv
for column in [($series | select x) ($series | select x | each { values }) [[x]; [5] [null] [7]] [[5] [null] [7]] ("x,\n5,\n,\n7," | from csv)] {
    refuses { $column | vulkan matrix from-nu } 'row 1, column' 'is empty' '--fill' '--skip-empty-rows'
    refuses { $column | vulkan matrix mean } 'row 1, column' 'is empty'
    $column | vulkan matrix from-nu --fill NaN | get data | expect [[5.0] [NaN] [7.0]]
    $column | vulkan matrix from-nu --fill 0 --keep-empty-rows | get data | expect [[5.0] [0.0] [7.0]]
    $column | vulkan matrix from-nu --fill 0 --skip-empty-rows | get data | expect [[5.0] [7.0]]
}
for table in [($series | select x y) ($series | select x y | each { values })] {
    $table | vulkan matrix from-nu --fill 0 | get data | expect [[5.0 6.0] [7.0 8.0]]
    $table | vulkan matrix from-nu --skip-empty-rows | get data | expect [[5.0 6.0] [7.0 8.0]]
    $table | vulkan matrix from-nu --fill 0 --keep-empty-rows | get data | expect [[5.0 6.0] [0.0 0.0] [7.0 8.0]]
    refuses { $table | vulkan matrix from-nu --keep-empty-rows } 'row 1, column' 'is empty'
}
$series.x | vulkan matrix from-nu --skip-empty-rows | get data | expect [5.0 7.0]
[[x]; [''] [2] ['']] | vulkan matrix from-nu --fill 0 | get data | expect [[0.0] [2.0] [0.0]]
[[x]; [''] ['']] | vulkan matrix from-nu --fill 0 | get data | expect [[0.0] [0.0]]
[[x y]; ['' '']] | vulkan matrix from-nu --fill 0 --keep-empty-rows | get data | expect [[0.0 0.0]]
[[x]; ['']] | vulkan matrix from-nu --skip-empty-rows | get shape | expect [0]
"a,b\n \n1,2" | from csv --flexible | vulkan matrix from-nu | get data | expect [[1.0 2.0]]
refuses { $series | vulkan matrix from-nu --skip-empty-rows --keep-empty-rows } 'not both'
check ((error-of { $series | vulkan matrix from-nu }).text !~ skip-empty-rows) 'the advice would not help this row'

refuses { load "a,b\n1,2\n3,\n" } "row 1, column 'b' is empty" '--fill'
refuses { load "name,b\nann,2\n" } "row 0, column 'name'" ann "reject 'name'"
refuses { load "a,b\n1,2\n\"1,5\",2\n" } "row 1, column 'a'" 'decimal comma'
refuses { load "a;b\n1;2\n" } '--separator'
refuses { load "1,2\n3,4\n" } '--noheaders'
refuses { "a,b\n1,2\n3\n" | from csv --flexible | vulkan matrix from-nu } "row 1 is missing column 'b'" default
refuses { "a,b\n1,2\n3,4,5\n" | from csv --flexible | vulkan matrix from-nu } 'row 1 has a column' select
refuses { [[[1 2] [3 4]] [[5 6] [7]]] | vulkan matrix from-nu } 'item [1, 1] has 1 elements, expected 2'
refuses { [[1 2] 3] | vulkan matrix from-nu } 'row 1 is not a list'
refuses { [1 [2]] | vulkan matrix from-nu } "can't convert list" 'row 1'
for text in ['0x10' '1_0' '1 000' '1e999' '12%' '--1' "\u{2212}-1" "1\u{0}2" '.'] {
    refuses { [$text] | vulkan matrix from-nu } 'not a number'
}
for value in [1kb 1sec 2020-01-01 true 0x[01] 1..2] {
    refuses { [$value] | vulkan matrix from-nu } "can't convert"
}

# The advice for commas and points, run as it is given.
def advised [action: closure] { (error-of $action).text | parse --regex '`(?<code>[^`]+)`' | get code }
"price;count\n1,5;1.250\n1.250,75;1.250.000\n-0,125;1.000\n12\u{a0}500,5;-10.500\n0.125;1.5\n" | save data.csv
let steps = advised { open --raw data.csv | from csv --separator ';' | vulkan matrix from-nu }
let decimal = '[[1.5 1250.0] [1250.75 1250000.0] [-0.125 1000.0] [12500.5 -10500.0] [0.125 1.5]]'
run-source $'($steps.0) | ($steps.1) | vulkan matrix into-nu | expect ($decimal)' 'the advice for a decimal comma'
# Cells that `from csv` has made numbers are beyond repair, and must not pass.
refuses { run-source $"open --raw data.csv | from csv --separator ';' | ($steps.1) | vulkan matrix into-nu" 'it' } 'it failed'
"a,b\n\"1,250\",1.250\n\"1,250,000.5\",7\n" | save thousands.csv
run-source $'open thousands.csv | ($steps.2) | vulkan matrix into-nu | expect [[1250.0 1.25] [1250000.5 7.0]]' 'the advice for thousands'
for list in [[['1,5' '1.250'] [1.5 1250.0]] [[['1,5' '1.250']] [[1.5 1250.0]]]] {
    let step = (advised { $list.0 | vulkan matrix from-nu }).1
    run-source $'($list.0 | to nuon) | ($step) | vulkan matrix into-nu | expect ($list.1 | to nuon)' 'the advice for a list'
}
for text in ['1.250.000' '1 250' "1\u{202f}250,5"] { refuses { [[x]; [$text]] | vulkan matrix from-nu } '--no-infer' }
refuses { [[x]; ['12.03.2020']] | vulkan matrix from-nu } "reject 'x'"

let integers = [0 -1 -33 -32769 -2147483649 -4294967297 9007199254740993 9223372036854775807 -9223372036854775808]
$integers | round-trip i64 | expect $integers
$integers | into string | round-trip i64 | expect $integers
refuses { [1.5] | round-trip i32 } 'row 0 is not a whole number'
refuses { [1 2147483648] | round-trip i32 } 'row 1 is too large'
refuses { [1e39] | round-trip f32 } 'too large'
refuses { [65520] | round-trip f16 } 'too large'
# Just above a tie, which rounding twice would send down.
[(1 + 2.0 ** -11 + 2.0 ** -40) 65504] | round-trip f16 | expect [1.0009765625 65504.0]
[(1 + 2.0 ** -8 + 2.0 ** -40)] | round-trip bf16 | expect [1.0078125]

[{re: 1, im: 2} 3] | vulkan matrix from-nu | select dtype data | expect {dtype: c128, data: [{re: 1.0, im: 2.0} {re: 3.0, im: 0.0}]}
{im: 2, re: 1} | round-trip c64 | expect {re: 1.0, im: 2.0}
refuses { [{re: 1, im: 2}] | round-trip f64 } 'is complex'

5 | round-trip f32 | expect 5.0
[] | vulkan matrix from-nu --shape [2 0 3] | vulkan matrix into-nu | expect [[] []]
[[[[1 2]]]] | round-trip i32 | expect [[[[1 2]]]]
[1 2] | vulkan matrix into-nu --as-records | expect {col0: 1.0, col1: 2.0}
refuses { [1 2 3] | vulkan matrix from-nu --shape [2 2] } 3
refuses { [[1 2]] | vulkan matrix into-nu --columns [x] } '1 names for 2 columns'
refuses { [[1 2]] | vulkan matrix into-nu --columns [x x] } 'named twice'
