# Every command, given every kind of wrong value in every place, answers and stays alive.
plugin use vulkan_matrix
use support.nu *

def pid [] { plugin list | where name == vulkan_matrix | get 0.pid }

$env.config.plugins.vulkan_matrix = {dtype: f32}
let m = [[1 2] [3 4]] | vulkan matrix from-nu
let first = pid
let vast = [] | vulkan matrix from-nu --shape [(2 ** 62) 0]
refuses { $vast | vulkan matrix into-nu } limit
$vast | to json | from json | columns | expect [shape dtype device omitted]
$vast | vulkan matrix transpose | vulkan matrix into-nu --as-records | expect []
$vast.5 | expect []
refuses { vulkan matrix zeros (2 ** 40) (2 ** 40) }
refuses { vulkan matrix zeros ...(1..65 | each { 1 }) } '64'
refuses { 1..200 | reduce --fold 1 {|_, inner| [$inner] } | vulkan matrix from-nu } '64'
refuses { 1.. | each {|row| if $row > 500 { error make {msg: upstream} }; $row } | vulkan matrix from-nu }
refuses { ^yes | vulkan matrix from-nu } 'byte stream'
refuses { vulkan matrix sum } 'no input'
pid | expect $first

# The values reach the plugin through variables, which Nushell does not check when it parses.
let trials = scope commands | where name starts-with 'vulkan matrix ' and name != 'vulkan matrix tune' | each {|command|
    let parameters = $command.signatures | values | first
    let piped = if $parameters.0.syntax_shape == nothing { '' } else { '$m | ' }
    let required = $parameters | where parameter_type == positional and is_optional == false
    let fitting = $required | each {|parameter| if $parameter.parameter_name in [spec formula path] { "'a'" } else { '1' } }
    let places = 0..<(($required | length) + ($parameters | where parameter_type == rest | length))
    [
        ...(if $piped != '' { [$'$bad | ($command.name) ($fitting | str join " ")'] } else { [] })
        ...($places | each {|place| $'($piped)($command.name) ($fitting | upsert $place `$bad` | str join " ")' })
        ...($parameters | where parameter_type == named | each {|flag|
            $'($piped)($command.name) ($fitting | str join " ") --($flag.parameter_name) $bad'
        })
    ]
} | flatten
run-source ([
    '$env.config.plugins.vulkan_matrix = {dtype: f32}'
    'let m = [[1 2] [3 4]] | vulkan matrix from-nu'
    'let vast = [] | vulkan matrix from-nu --shape [(2 ** 62) 0]'
    'let values: list<any> = [null true (-1) 9223372036854775807 (-9223372036854775807 - 1) NaN "" "é\u{0}" [] [[]] [null] [[1] [2 3]] [$m]'
    '    {} {shape: x, data: 1} {|| 1 } 0x[ff] 1..0 0.5..2 2020-01-01 $.a.0 $vast]'
    'for bad in $values {'
    ...($trials | each {|trial| $'    try { ($trial) | ignore }' })
    '    try { $m + $bad }; try { $m ** $bad }; try { $m == $bad }'
    '    $m.size | expect 4 ($bad | describe)'
    '}'
] | str join "\n") 'a bad call'
