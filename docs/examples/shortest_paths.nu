# Finds the shortest distance between every pair of towns, by squaring in the min-plus semiring.
plugin use vulkan_matrix

def main []: nothing -> string {
    let towns: list<string> = [a b c d e]
    # The length of the one-way road from each row's town to each column's.
    mut distances: any = [
        [0   3   inf 7   inf]
        [8   0   2   inf inf]
        [5   inf 0   1   inf]
        [2   inf inf 0   inf]
        [inf inf inf 1   0]
    ] | vulkan matrix from-nu
    # Each squaring doubles the number of roads that a path may take.
    for squaring in 1..($towns | length | math log 2 | math ceil) {
        $distances = vulkan matrix einsum 'ik,kj->ij; min(a + b)' $distances $distances
    }
    $distances
    | vulkan matrix into-nu --columns $towns
    | zip $towns
    | each {|pair: any| {from: $pair.1, ...$pair.0} }
    | to nuon --indent 2
}
