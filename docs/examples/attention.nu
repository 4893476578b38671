# Causal attention as one spec: each position attends to itself and to those before it.
plugin use vulkan_matrix

def main []: nothing -> string {
    let queries: any = [[1 0] [0 1] [1 1]] | vulkan matrix from-nu
    let keys: any = $queries
    let values: any = [[10] [20] [30]] | vulkan matrix from-nu
    # Leading axes, such as batches and heads, pass through the ellipsis.
    let spec: string = '{... query dim, ... key dim, ... key value -> ... query value};
        let score = sum[dim](a * b) / sqrt(size(dim));
        let weight = softmax[key](where(index(key) <= index(query), score, -inf));
        sum(weight * c)'
    vulkan matrix einsum $spec $queries $keys $values | vulkan matrix into-nu | to nuon
}
