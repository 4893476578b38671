# Scripts rely on every command and flag that was ever released. surface.txt lists them.
plugin use vulkan_matrix
use support.nu *

let present = scope commands | where name starts-with 'vulkan matrix' | each {|command|
    $command.signatures | values | first
    | where parameter_type in [named switch] and parameter_name != help
    | each {|flag| [$'--($flag.parameter_name)' (if ($flag.short_flag | is-not-empty) { $'-($flag.short_flag)' })] | compact }
    | flatten | each {|flag| $'($command.name) ($flag)' } | prepend $command.name
} | flatten
let promised = open ($ROOT | path join tests/nushell/surface.txt) | lines
let gone = $promised | where $it not-in $present
check ($gone | is-empty) $"these have disappeared:\n($gone | to text)"
let new = $present | where $it not-in $promised
check ($new | is-empty) $"add these to tests/nushell/surface.txt:\n($new | to text)"

let manual = open --raw ($ROOT | path join docs/nushell.md)
for word in ($present | each { split row ' ' | last } | uniq | where $it !~ '^-.$') {
    check ($manual =~ $'[` ]($word)[` ]') $'docs/nushell.md does not mention ($word)'
}
