# Runs the `nu` blocks of each page as one script, and the scripts of docs/examples/.
# A line that ends in `# => VALUE` must give that value.
plugin use vulkan_matrix
use support.nu *

def blocks-of [page: path] {
    open --raw $page | parse --regex '(?ms)^```nu\n(?<block>.*?)^```' | get block | str join "\n"
    | str replace --all --regex '(?m)^\s*plugin (add|use) .*$' ''
    | str replace --all --regex '(?m)^([^#\n]*[^#\s]) +# => (.*)$' '$1 | expect $2'
}

def printed-by [script: string, ...arguments: string] {
    let outcome = ^$nu.current-exe ($ROOT | path join docs/examples $script) ...$arguments | complete
    check ($outcome.exit_code == 0) $"($script) failed:\n($outcome.stderr)"
    $outcome.stdout | from nuon
}

def near [actual: list, expected: list, name: string] {
    check (($actual | length) == ($expected | length)) $'($name): ($actual) has the wrong length'
    check ($actual | zip $expected | all {|pair| ($pair.0 - $pair.1 | math abs) < 1e-9 }) $'($name): ($actual) is not ($expected)'
}

require-dtypes f64
for page in (do { cd $ROOT; glob '{README,docs/*}.md' }) {
    let source = blocks-of $page
    if ($source | str trim) != '' {
        let folder = $page | path parse | get stem
        mkdir $folder
        do { cd $folder; run-source $source $page }
    }
}

# y is 2x and z is -x, but for the last row of w.
"x,y,z,w\n1,2,-1,1\n2,4,-2,2\n3,6,-3,0\n" | save small.csv
near (printed-by correlation.nu small.csv | first | reject name | values) [1 1 -1 -0.5] correlation
printed-by correlation.nu | get name | expect [temperature ice_cream heating]

let clusters = printed-by kmeans.nu
$clusters.labels | expect [0 0 0 1 1 1 2 2 2]
near ($clusters.centres | flatten) [1 1 8 9 9 1] k-means

printed-by group_by.nu | expect [[shop units price]; [north 15.0 5.0] [south 14.0 4.5] [east 4.0 6.0]]
printed-by group_by.nu '--by' product '--reduce' max | get units | expect [12.0 30.0 4.0]

# A step of 100 between two columns shows as 100 in both.
0x[00 00 64 64 00 00 64 64] | save step.raw
printed-by image_filter.nu step.raw '--width' '4' '--output' step.pgm
open --raw step.pgm | into binary | expect (bytes build ("P5 4 2 255\n" | into binary) 0x[00 64 64 00 00 64 64 00])

printed-by shortest_paths.nu | reject from | each { values } | expect [
    [0.0 3.0 5.0 6.0 inf] [5.0 0.0 2.0 3.0 inf] [3.0 6.0 0.0 1.0 inf] [2.0 5.0 7.0 0.0 inf] [3.0 6.0 8.0 1.0 0.0]
]

# Query i scores key j by their dot product over the root of 2, and sees only j <= i.
let weights = [[1] [0 1] [1 1 2]] | each {|scores|
    let powers = $scores | each { $in / (2 | math sqrt) | math exp }
    $powers | each { $in / ($powers | math sum) }
}
let mixed = $weights | each {|row| $row | zip [10 20 30] | each { $in.0 * $in.1 } | math sum }
near (printed-by attention.nu | flatten) $mixed attention
