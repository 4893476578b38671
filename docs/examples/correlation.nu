# Prints the correlation matrix of the columns of a CSV file.
plugin use vulkan_matrix

const SAMPLE: path = path self weather.csv

def main [file: path = $SAMPLE]: nothing -> string {
    let table: table = open $file
    let names: list<string> = $table | columns
    # Each column is centred and scaled to length 1. Correlations are then dot products.
    let unit: any = $table | vulkan matrix einsum 'nc->nc; let d = a - mean[n](a); d / norm[n](d)'
    vulkan matrix einsum 'ni,nj->ij' $unit $unit
    | vulkan matrix into-nu --columns $names
    | zip $names
    | each {|pair: any| {name: $pair.1, ...$pair.0} }
    | to nuon --indent 2
}
