# Every command has help, search terms and examples, and every example gives its result.
plugin use vulkan_matrix
use support.nu *

require-dtypes f64
let commands = scope commands | where name starts-with 'vulkan matrix'
for command in $commands {
    check ($command.description != '' and $command.search_terms != '') $'($command.name) lacks help'
    check ($command.examples | is-not-empty) $'($command.name) has no example'
    for example in $command.examples {
        check ($example.result != null) $'no result for: ($example.example)'
    }
}
let lines = $commands.examples | flatten | each {|example|
    $'do { ($example.example) } | expect ($example.result | to nuon) ($example.example | to nuon)'
}
run-source ($lines | where $it !~ 'matrix tune' | str join "\n") 'an example'
run-source ($lines | where $it =~ 'matrix tune' | str join "\n") 'an example of tuning'
