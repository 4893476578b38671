# Prints, as JSON, the best seconds for one product in the plugin and in Nushell, and whether they agree.
def main [side: int, rounds: int]: nothing -> string {
    let rows = 1..$side | each { 1..$side | each { random float (-1.0)..1.0 } }
    let native = $rows | into matrix
    let resident = $rows | vulkan matrix from-nu
    # Reading a row waits until the whole product is ready.
    let our_row = {|| $resident | vulkan matrix multiply $resident | vulkan matrix get-row ($side - 1) }
    let native_row = {|| $native | matrix multiply $native | matrix get-row ($side - 1) }

    let difference = do $our_row | zip (do $native_row) | each {|pair| $pair.0 - $pair.1 | math abs } | math max
    let times = 1..$rounds | each { {ours: (timeit { do $our_row }), native: (timeit { do $native_row })} }
    {
        ours: (($times.ours | math min) / 1sec)
        native: (($times.native | math min) / 1sec)
        agree: ($difference < 1e-10)
    } | to json
}
