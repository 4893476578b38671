# Groups points around three centres by Lloyd's algorithm.
plugin use vulkan_matrix

def main [--rounds: int = 20]: nothing -> string {
    let points: any = [[0 1] [1 0] [2 2] [7 8] [8 10] [9 9] [8 0] [9 2] [10 1]] | vulkan matrix from-nu
    mut centres: any = $points | vulkan matrix slice 0..3..
    mut labels: any = null
    for round in 1..$rounds {
        $labels = vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' $points $centres
        let members: any = $labels
            | vulkan matrix cast $points.dtype
            | vulkan matrix einsum $"n->nk; k=($centres.shape.0); a == index\(k)"
        # A centre that has no members stays where it is.
        let moved: any = vulkan matrix einsum 'nk,nd,kd->kd; where(sum[n](a) > 0, sum[n](a * b) / sum[n](a), c)' $members $points $centres
        if $moved == $centres { break }
        $centres = $moved
    }
    {labels: ($labels | vulkan matrix into-nu), centres: ($centres | vulkan matrix into-nu)} | to nuon
}
