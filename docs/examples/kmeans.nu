# Groups points around three centres by Lloyd's algorithm.
plugin use vulkan_matrix

def main [--rounds: int = 20]: nothing -> string {
    let points: any = [[0 1] [1 0] [2 2] [7 8] [8 10] [9 9] [8 0] [9 2] [10 1]] | vulkan matrix from-nu
    mut centres: any = $points | vulkan matrix take [0 3 6] --axis 0
    mut labels: any = null
    for round in 1..$rounds {
        $labels = vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' $points $centres
        let means: any = $points | vulkan matrix scatter $labels --size $centres.shape.0 --reduce mean
        # The mean of no members is NaN. Such a centre stays where it is.
        let moved: any = $means | vulkan matrix map 'where(isnan(a), b, a)' $centres
        if $moved == $centres { break }
        $centres = $moved
    }
    {labels: $labels.data, centres: $centres.data} | to nuon
}
