# 100,000 operations leave the plugin's memory flat.
plugin use vulkan_matrix
use support.nu *

def resident-memory [] {
    let pid = plugin list | where name == vulkan_matrix | get 0.pid
    open --raw $'/proc/($pid)/status' | parse --regex 'VmRSS:\s+(?<size>\d+)' | get 0.size | into int | $in * 1KiB
}

# Each round is five operations.
def rounds [start: any, count: int] {
    mut value = $start
    for round in 1..$count {
        $value = $value + 1 | vulkan matrix transpose | vulkan matrix reshape 1 4 | vulkan matrix unsqueeze 0 | vulkan matrix reshape 4 1
    }
    $value
}

if $env.ASAN_OPTIONS? != null {
    print 'Skipped: the sanitizer holds on to freed memory'
    exit 77
}
let warm = rounds (vulkan matrix zeros 4 1 --dtype i32) 2000
$warm | vulkan matrix max | expect 2000
let before = resident-memory
rounds $warm 18000 | vulkan matrix max | expect 20000
let growth = (resident-memory) - $before
# The smallest allocation, 32 bytes, lost by each operation would come to 2.7 MiB.
check ($growth < 2MiB) $'the plugin grew by ($growth)'
print $'grew by ($growth)'
