# Finds the edges in a grey image by Sobel's filter. It draws them, or saves them as a PGM file.
# The image is a disc, or raw bytes such as `magick photo.jpg -depth 8 gray:photo.raw` writes.
plugin use vulkan_matrix

def main [raw?: path, --width: int = 48, --output: path]: nothing -> any {
    let image: any = if $raw == null {
        vulkan matrix einsum '->yx; y=32; x=48; 200 * ((index(y) - 16)^2 + (index(x) - 24)^2 < 144)' --dtype f32
    } else {
        open --raw $raw | vulkan matrix from-binary --shape [-1 $width] | vulkan matrix cast f32
    }
    let across: any = $image | vulkan matrix convolve [[1 0 -1] [2 0 -2] [1 0 -1]] --mode same --border edge
    let down: any = $image | vulkan matrix convolve [[1 2 1] [0 0 0] [-1 -2 -1]] --mode same --border edge
    let edges: any = $across | vulkan matrix map 'sqrt(a^2 + b^2) / 4' $down | vulkan matrix cast u8
    if $output == null { return ($edges | vulkan matrix show --heatmap) }
    let header: binary = $"P5 ($edges.shape.1) ($edges.shape.0) 255\n" | into binary
    bytes build $header ($edges | vulkan matrix into-binary) | save $output
}
