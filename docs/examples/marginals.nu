# The grass is wet. How likely is it that it was cloudy, that the sprinkler ran, and that it rained?
plugin use vulkan_matrix

# Each axis is [no yes]. A table gives the chance of its last label, given the others.
const TABLES: list = [
    [0.5 0.5]
    [[0.5 0.5] [0.9 0.1]]
    [[0.8 0.2] [0.2 0.8]]
    [[[1 0] [0.1 0.9]] [[0.1 0.9] [0.01 0.99]]]
]
# What is known of each: 1 for a state that is possible.
const EVIDENCE: record = {cloudy: [1 1], sprinkler: [1 1], rain: [1 1], wet: [0 1]}
const NETWORK: string = '{cloudy, cloudy sprinkler, cloudy rain, sprinkler rain wet, cloudy, sprinkler, rain, wet ->}'

# For each variable, the gradient of a formula of all the logarithms, by that of its "yes".
def by-yes [formula: string]: nothing -> record {
    let logarithms: list<any> = $TABLES | append ($EVIDENCE | values) | each { vulkan matrix map log }
    let found: record = $logarithms | vulkan matrix gradient $'($NETWORK); ($formula)' --of [4 5 6 7]
    $EVIDENCE | columns | zip ($found.gradients | each { get 1 }) | into record
}

def main []: nothing -> string {
    {marginals: (by-yes 'logsumexp(add(...))'), likeliest: (by-yes 'max(add(...))')} | to nuon
}
