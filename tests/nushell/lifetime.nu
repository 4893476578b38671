# Memory follows Nushell's values, and the plugin follows its memory.
plugin use vulkan_matrix
use support.nu *

def pid [] { plugin list | where name == vulkan_matrix | get 0.pid }
def used [] { vulkan matrix devices | get used | math sum }

$env.config.plugins.vulkan_matrix = {dtype: f32}
$env.config.plugin_gc = {default: {enabled: true, stop_after: 100ms}, plugins: {}}
do {
    let kept = vulkan matrix ones 1
    let idle = used
    do {
        let view = do { vulkan matrix zeros 1024 1024 | vulkan matrix transpose }
        sleep 400ms
        check ((used) >= 4MiB) 'the memory went before its last value'
        $view | vulkan matrix sum | expect 0.0
    }
    eventually { (used) <= $idle } 'the memory stayed after its last value'
    $kept.0 | expect 1.0
}
eventually { (pid) == null } 'the plugin was not collected'

let old = vulkan matrix ones 2
plugin stop vulkan_matrix
let new = vulkan matrix zeros 2
refuses { $old | vulkan matrix sum } 'before the plugin was stopped'
refuses { $new + $old } 'before the plugin was stopped'
refuses { $old.shape } 'before the plugin was stopped'

# Large messages, streams and drops, all at once.
let shared = vulkan matrix ones 48 48
1..48 | par-each --threads 8 --keep-order {|number|
    $shared * $number | vulkan matrix into-nu | each {|row| $row } | vulkan matrix multiply $shared | vulkan matrix max
} | expect (1..48 | each { $in * 48.0 })
# A stream that other calls feed.
1..150 | each {|number| [$number 1] | vulkan matrix sum } | vulkan matrix sum | expect 11475.0
