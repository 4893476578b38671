# Groups points around three centres by Lloyd's algorithm.
plugin use vulkan_matrix

def main [--rounds: int = 20]: nothing -> string {
    let points: any = [[0 1] [1 0] [2 2] [7 8] [8 10] [9 9] [8 0] [9 2] [10 1]] | vulkan matrix from-nu
    mut centres: any = $points | vulkan matrix slice 0..3..
    mut labels: any = null
    for round in 1..$rounds {
        $labels = vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' $points $centres
        # A centre that has no members stays where it is.
        let moved: any = vulkan matrix einsum 'nd,kd,n->kd;
            let is_member = c == index(k);
            let members = sum(is_member);
            where(members > 0, sum(is_member * a) / members, b)' $points $centres $labels
        if $moved == $centres { break }
        $centres = $moved
    }
    {labels: ($labels | vulkan matrix into-nu), centres: ($centres | vulkan matrix into-nu)} | to nuon
}
