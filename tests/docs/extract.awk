# Writes each fenced `c` block of a page to LINE.c, and a fenced `output` block to the LINE.output
# of the `c` block before it.
/^```c$/ {
    program = NR
    file = program ".c"
    printf "#line %d \"%s\"\n", NR + 1, FILENAME >file
    next
}
/^```output$/ { file = program ".output"; next }
/^```/ { file = ""; next }
file { print >file }
