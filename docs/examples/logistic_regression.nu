# Fits the last column of a CSV file, which is 0 or 1, to the others by gradient descent.
plugin use vulkan_matrix

const SAMPLE: path = path self passing.csv
# The mean of -log(likelihood).
const LOSS: string = 'nf,n,f,->; let score = sum[f](a * c) + d; mean(log1p(exp(score)) - b * score)'

def main [file: path = $SAMPLE, --rounds: int = 150]: nothing -> string {
    let table: table = open $file
    let names: list<string> = $table | columns | drop
    let outcomes: any = $table | get ($table | columns | last) | vulkan matrix from-nu
    # On columns of mean 0 and deviation 1, one size of step suits every weight.
    let features: any = $table | select ...$names | vulkan matrix einsum 'nf->nf; (a - mean[n](a)) / std[n](a)'
    let step: float = 4 / ($names | length)
    mut weights: any = vulkan matrix zeros ($names | length)
    mut bias: float = 0.0
    mut loss: float = 0.0
    for round in 1..$rounds {
        let fit: record = vulkan matrix gradient $LOSS $features $outcomes $weights $bias --of [2 3]
        $weights = $weights - $fit.gradients.0 * $step
        $bias -= $fit.gradients.1 * $step
        $loss = $fit.value
    }
    {loss: $loss, bias: $bias, weights: ($names | zip ($weights | vulkan matrix into-nu) | into record)} | to nuon
}
