# Groups the rows of a CSV file by one column, and reduces each column of numbers within the groups.
plugin use vulkan_matrix

const SAMPLE: path = path self sales.csv

def main [file: path = $SAMPLE, --by: string = shop, --reduce: string = mean]: nothing -> string {
    let table: table = open $file
    let keys: list<string> = $table | get $by | into string
    let groups: list<string> = $keys | uniq
    let numbers: record = $groups | enumerate | each {|group: any| [$group.item $group.index] } | into record
    let indices: list<int> = $keys | each {|key: any| $numbers | get $key }
    let rest: table = $table | reject $by
    $rest
    | vulkan matrix from-nu --numeric --keep-empty-rows
    | vulkan matrix scatter $indices --reduce $reduce
    | vulkan matrix into-nu --columns ($rest | vulkan matrix numeric-columns) --labels ($groups | wrap $by)
    | to nuon --indent 2
}
