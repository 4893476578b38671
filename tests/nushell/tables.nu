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
for value in [2020-01-01 0x[01] 1..2] {
    refuses { [$value] | vulkan matrix from-nu } "can't convert"
}

# Columns of text, missing values, and what else counts as a number.
def numbers [--missing: list, --fill: number, --decimal-comma] {
    vulkan matrix from-nu --numeric --missing $missing --fill $fill --decimal-comma=$decimal_comma | vulkan matrix into-nu
}
let towns = "town,founded,rain,note,coastal\nOslo,1040-01-01,763,,true\nBern,1191-01-01, na ,, FALSE\nLima,1535-01-18,-,,True\n" | from csv
$towns | numbers --missing [NA '-'] --fill NaN | expect [[763.0 1.0] [NaN 0.0] [NaN 1.0]]
$towns | vulkan matrix numeric-columns --missing [NA '-'] | expect [rain coastal]
refuses { $towns | numbers } "row 1, column 'rain'" mixes '--missing'
refuses { $towns | numbers --missing [NA '-'] } "row 1, column 'rain' is empty" '--fill'
refuses { "town,rain\nOslo,763\nTOTAL,763\n,\n" | from csv | numbers } 'drop nth 1' "reject 'town'"
refuses { $towns | select town | numbers } 'no column holds numbers'
refuses { "a;b\n1;2" | from csv | numbers } '--separator'
[[x y]; [-999 '-999.0'] [1 2]] | numbers --missing [-999] --fill 0 | expect [[0.0 0.0] [1.0 2.0]]
[[x y]; [NA NA] [1 2]] | vulkan matrix from-nu --missing [NA] --skip-empty-rows | get data | expect [[1.0 2.0]]
[true false 1500ms 2kB 'TRUE'] | round-trip i64 | expect [1 0 1500000000 2000 1]
# Numbers that we do not read must not pass for text.
for text in ['1,5' '$20' '12 %' "3,50\u{a0}€" '(7)' "1'000" "'5"] { refuses { [[x y]; [$text 1]] | numbers } "column 'x'" }

['1.250,5' '-0,125' "12\u{a0}500" '1.250.000' ',5' '1,5e3' 'inf' 7 0.5] | numbers --decimal-comma
| expect [1250.5 -0.125 12500.0 1250000.0 0.5 1500.0 inf 7.0 0.5]
for text in ['1.5' '0.125' '1250.500' '1.2500' '1,250.5' '1,2,3' '1,250 000'] { refuses { [$text] | numbers --decimal-comma } 'not a number' }
refuses { "a;b\n1,5;1.250" | from csv --separator ';' | numbers --decimal-comma } "row 0, column 'b'" '--no-infer'

let born = [[name on]; [ann 2020-01-01] [bob 2021-02-03]]
[[1 2] [3 4]] | vulkan matrix into-nu --columns [x y] --labels $born | expect ($born | merge [[x y]; [1.0 2.0] [3.0 4.0]])
[5 6] | vulkan matrix into-nu --labels [a null] | expect [[label col0]; [a 5.0] [null 6.0]]
refuses { [5 6] | vulkan matrix into-nu --labels [a] } '1 labels for 2 rows'
refuses { [5] | vulkan matrix into-nu --labels [a] --columns [label] } 'names both'
refuses { [5] | vulkan matrix into-nu --labels [[a]] } 'cannot be a list'

# The advice, run as it is given.
def advised [action: closure] { (error-of $action).text | parse --regex '`(?<code>[^`]+)`' | get code }
"price;count\n1,5;1.250\n1.250,75;1.250.000\n-0,125;1.000\n12\u{a0}500,5;-10.500\n" | save data.csv
let steps = advised { open --raw data.csv | from csv --separator ';' | vulkan matrix from-nu }
let decimal = '[[1.5 1250.0] [1250.75 1250000.0] [-0.125 1000.0] [12500.5 -10500.0]]'
run-source $'($steps.0) | ($steps.1) | vulkan matrix into-nu | expect ($decimal)' 'the advice for a decimal comma'
"a,b\n\"1,250\",1.250\n\"1,250,000.5\",1'007\n" | save thousands.csv
run-source $'open thousands.csv | ($steps.2) | vulkan matrix into-nu | expect [[1250.0 1.25] [1250000.5 1007.0]]' 'the advice for thousands'
let step = (advised { [[x]; ['$5']] | numbers }).0
run-source $"[[x]; ['$5'] ['\(2.5%)'] [3]] | ($step) | vulkan matrix into-nu | expect [[5.0] [-2.5] [3.0]]" 'the advice for currencies'
"Rainfall,\n\n,\nyear,rain\n2020,763\n" | save --force data.csv
let step = advised { open data.csv | numbers } | last
run-source $'($step) | vulkan matrix into-nu | expect [[2020.0 763.0]]' 'the advice for a title'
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
