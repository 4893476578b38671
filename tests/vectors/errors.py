"""Specs that must be refused. In each, « and » mark the part that the error must blame."""

from collections.abc import Iterator

import numpy as np
from vector import Case, Shape, tensor

# The spec, the operands' shapes, and part of the message.
Row = tuple[str, list[Shape], str]

V: Shape = (3,)
M: Shape = (2, 3)

# NumPy refuses these too, which is checked.
MALFORMED_FOR_NUMPY: list[Row] = [
    ("«ij,jk»->ik", [M], "subscripts for 2 operands, but 1 was given"),
    ("«ij»", [M, M], "subscripts for 1 operand, but 2 were given"),
    ("i«1»", [M], "expected a label (a letter), ',' or '->', but found '1'"),
    ("ij«-»i", [M], "but found '-'"),
    ("ij«>»i", [M], "but found '>'"),
    ("ij->«i,j»; sum(a)", [M], "the spec has 2 outputs, but 1 formula: give one for each"),
    ("ij->i,j; sum(a), sum(a)«,» a", [M], "there is no output for another formula"),
    ("ij->i,j; sum(a) «a»", [M], "expected an operator or ','"),
    ("ij->i,j; sum(a), «)»", [M], "expected an operand"),
    ("ij->i«-»>j", [M], "but found '-'"),
    ("i«\x07»j", [M], "the character U+0007"),
    ("«..»i->i", [M], "2 dots in a row"),
    ("i->«....»i", [V], "4 dots in a row"),
    ("...i«...»", [M], "second ellipsis"),
    ("i->i«i»", [V], "label 'i' is in the output more than once"),
    ("ij->i«k»", [M], "label 'k' is in the output but in no input, so it needs a size"),
]
MISSHAPEN_FOR_NUMPY: list[Row] = [
    ("ij,«j»k->ik", [M, (4, 2)], "label 'j' is 3 in operand 0 but 4 in operand 1"),
    ("i,i,«i»", [(1,), V, (2,)], "label 'i' is 3 in operand 1 but 2 in operand 2"),
    ("i,«i»", [(0,), V], "label 'i' is 0 in operand 0 but 3 in operand 1"),
    ("i«i»", [M], "label 'i' is repeated in operand 0 with different sizes, 2 and 3"),
    ("i«i»", [(1, 3)], "different sizes, 1 and 3"),
    ("...,«...»", [M, (2,)], "axis 1 of the ellipsis is 3 in operand 0 but 2 in operand 1"),
    ("i,«ijk»", [V, M], "operand 1 has 2 axes, but its subscripts name 3"),
    ("«i»->i", [M], "operand 0 has 2 axes, but its subscripts name 1"),
    ("«...ij»", [V], "operand 0 has 1 axis, but its subscripts name at least 2"),
]

MALFORMED: list[Row] = [
    ("i«.»", [(3, 1)], "needs '->'"),
    ("«(»ij)", [V], "needs '->'"),
    ("i«;» a", [V], "needs '->'"),
    ("i«;» i=3", [V], "needs '->'"),
    ("(«)»->", [V], "a group holds labels only"),
    ("(i«.»..)->i", [V], "a group holds labels only"),
    ("(i«(»jk))->i", [V], "a group holds labels only"),
    ("i->(«i»", [V], "but the spec ends"),
    ("(«h»u)->hu", [V], "label 'h' is not settled by the shapes, so it needs a size"),
    ("(«h»u)->hu; u=0", [(0,)], "label 'h' is not settled"),
    ("é->é«字»", [V], "label '字' is in the output but in no input"),
    ("ij->(i«i»)", [M], "label 'i' is in the output more than once"),
    ("i->ij; j=«-»1", [V], "a whole number of 0 or more"),
    ("i->ij; j=2«.»5", [V], "expected ';' after a size"),
    ("i->ij; j=2; «j=3»", [V], "label 'j' is given two sizes, 2 and 3"),
    ("i->i; «j=2»", [V], "label 'j' is given a size, but nothing uses it"),
    ("i->ij; a«;» j=2", [V], "put sizes before it"),
    ("i->i«;»", [V], "but the spec ends"),
    ("i->i; a «+»", [V], "expected an operand, a number, a function or '(', but the spec ends"),
    ("i->i; a «a»", [V], "expected an operator, but found 'a'"),
    ("i->i; (a + «1»", [V], "expected an operator or ')'"),
    ("i->i; a«)»", [V], "expected an operator, but found ')'"),
    ("i->i; a + «not» a", [V], "'not' is an operator, and looser than comparisons"),
    ("i->i; a «n»ot a", [V], "expected an operator"),
    ("i->i; a «a»nda", [V], "expected an operator"),
    ("i->i; «atan2»(a)", [V], "atan2 takes 2 arguments"),
    ("ij->ij; «logsoftmax»(a)", [M], "as in logsoftmax[j](...)"),
    ("i->i; 2«a»", [V], "expected an operator after the number"),
    ("i->i; a * 0«,»5", [V], "but found ','"),
    ("i->i; a «**» 2", [V], "write '^' for a power"),
    ("i->i; 0 < a «<» 1", [V], "comparisons do not chain"),
    ("i->i; a * «1e999»", [V], "write inf"),
    ("i->i; a + «b»", [V], "'b' names no operand: there is 1"),
    ("i,i->i; «a2»", [V, V], "'a2' names no operand: there are 2"),
    ("i->i; a * «i»", [V], "write index(i)"),
    ("i->i; «sqr»(a)", [V], "unknown name 'sqr'; did you mean 'sqrt'?"),
    ("i->i; «sofmtax»[i](a)", [V], "did you mean 'softmax'?"),
    ("é->; «SUM»(a)", [V], "did you mean 'sum'?"),
    ("i->i; «ln»(a)", [V], "did you mean 'log'?"),
    ("i->i; «expp»(a)", [V], "did you mean 'exp'?"),
    ("i->; «logsumexo»(a)", [V], "did you mean 'logsumexp'?"),
    *(
        (f"i->i; «{name}»(a)", [V], f"unknown name '{name}'; the functions and reductions are")
        for name in ["median", "cbrt", "gelu", "in"]
    ),
    ("i->i; sqrt «a»", [V], "expected '('"),
    ("i->i; «where»(a, a)", [V], "where takes 3 arguments"),
    ("i->i; «exp»(a, a)", [V], "exp takes 1 argument"),
    ("i->i; «max»(a, 0)", [V], "use maximum(x, y)"),
    ("i->i; add(«a», a)", [V], "'...', which stands for all operands"),
    ("i->i; index(«0»)", [V], "expected a label"),
    ("i->i; size(«k»)", [V], "label 'k' is in no input"),
    ("i->i; «uniform»(a)", [V], "the seed of uniform must be a whole number"),
    ("i->i; «normal»(0.5)", [V], "the seed of normal must be a whole number"),
    ("i«j»->i; a", [M], "label 'j' is neither folded nor in the output"),
    ("i«j»->i; sum(a) + a", [M], "label 'j' is neither folded"),
    ("i«j»->i; softmax[j](a)", [M], "label 'j' is neither folded"),
    ("«...»j->j; a", [M], "axis 0 of the ellipsis is neither folded"),
    ("ij,j->j; «sum[i]»(b)", [M, V], "sum is to fold label 'i', which its argument lacks"),
    ("i->; «sum[i]»(size(i))", [V], "which its argument lacks"),
    ("ij->; «max[j]»(sum(a))", [M], "max is to fold label 'j', which its argument lacks"),
    ("i->i; «sum[...]»(a)", [V], "sum is to fold '...', which its argument lacks"),
    ("i->; «sum[ii]»(a)", [V], "the brackets hold a label twice"),
    ("i->; sum[«]»(a)", [V], "expected a label or '...'"),
    ("ij->; sum[i«,»j](a)", [M], "expected a label, '...' or ']'"),
    ("ij->ij; a - «mean»(a)", [M], "mean has nothing to fold"),
    ("ij->i; «max»(sum(a))", [M], "max has nothing to fold"),
    ("ij->ij; «softmax»(a)", [M], "as in softmax[j](...)"),
    ("i->; «argmax»(a) + 1", [V], "argmax must stand outermost"),
    ("ij->; «argmin»(a)", [M], "argmin folds exactly one label, but here it has 2"),
    ("i->i; «argmax»(a)", [V], "but here it has 0"),
    ("{row column«}»", [M], "expected '->' and the output, which words need"),
    ("{row -> ro«w»", [V], "expected a label (a word) or '}', but the spec ends"),
    ("{row -> row«;» a}", [V], "expected a label (a word) or '}'"),
    ("{row -> row} «a»", [V], "expected ';' after the braces"),
    ("{«row, row »-> row}", [V], "subscripts for 2 operands, but 1 was given"),
    ("{«2nd» -> }", [V], "'2nd' is no label, as it begins with a digit"),
    ("{row -> row «row»}", [V], "label 'row' is in the output more than once"),
    ("{row -> «rows»}", [V], "label 'rows' is in the output but in no input"),
    (f"{{row -> «{'é' * 40}»}}", [V], f"label '{'é' * 32}...' is in the output"),
    ("{row «column» -> row}; a", [M], "label 'column' is neither folded nor in the output"),
    ("{row «3» -> row}; a", [M], "the unnamed axis '3' is neither folded"),
    ("{row -> }; «sum[r]»(a)", [V], "label 'r' is in no input"),
    ("{row -> row}; size(«column»)", [V], "label 'column' is in no input"),
    ("{(row «.»..) -> row}", [V], "but for '...' in the output"),
    ("...->(...)«...»", [V], "second ellipsis"),
    ("i->i; let «a» = 1; a", [V], "'a' is the name of operand 0"),
    ("i,i->i; let «a1» = 1; a", [V, V], "'a1' is the name of operand 1"),
    *(
        (f"i->i; let «{name}» = 1; a", [V], f"'{name}' is the name of a function or another word")
        for name in ["exp", "sum", "inf", "index", "let", "pi", "and"]
    ),
    ("i->i; let m = 1; let «m» = 2; a", [V], "the name 'm' is defined twice"),
    ("i->i; let m = «m» + 1; a", [V], "no 'let' before it defines it"),
    ("i->i; let low = «high»; let high = a; low", [V], "unknown name 'high'"),
    ("i->i; let «2» = a; a", [V], "expected a name after 'let'"),
    ("i->i; let m «a»; m", [V], "expected '=' after the name"),
    ("i->i; let m = «a»", [V], "or ';' and the formula that uses the name, but the spec ends"),
    ("i->ij; let m = a; «j»=2; m", [V], "a size comes before the names"),
    ("i->i; a + «let»", [V], "a name is defined before the formula"),
    ("ij->ij; let m = «mean»(a); a - m", [M], "mean has nothing to fold"),
    ("«_»i->i", [M], "but found '_'"),
    ("x«1» x2 -> x2 x1", [M], "for words as labels, which would fit, put the subscripts in braces"),
]
MISSHAPEN: list[Row] = [
    ("i«.»->i", [M], "a lone dot is an axis of size 1, but axis 1 of operand 0 is 3"),
    ("«(hu)»->hu; u=2", [V], "this group is 3 in operand 0, which is no multiple"),
    ("«(hu)»->hu; h=2; u=2", [V], "but its labels multiply to 4"),
    ("(ri),i,«i»->r", [(6,), V, (1,)], "a label of a group does not broadcast"),
    ("ij,«i»->(ij)", [M, (1,)], "a label of a group does not broadcast"),
    ("i->i; «i=4»", [V], "label 'i' is 3 in operand 0, but is given the size 4"),
    ("«row column» -> column", [M], "its subscripts name 9. Each letter is a label here"),
    ("{row inner, «inner» -> row}", [M, (4,)], "label 'inner' is 3 in operand 0 but 4"),
    ("{row «2» -> row}", [M], "the unnamed axis '2' is 3 in operand 0"),
    ("{row «()» -> row}", [M], "this is an axis of size 1, but axis 1 of operand 0 is 3"),
    ("{«(row 2)» -> row}", [V], "this group is 3 in operand 0, which is no multiple"),
    ("ij->i; «argmax»(a)", [(2, 0)], "argmax has no answer, as label 'j' is empty"),
]
BEYOND_LIMITS: list[Row] = [
    ("i->ij; «j=9223372036854775808»", [V], "the limit of 2^63 - 1"),
    ("{row -> «9223372036854775808»}", [V], "the limit of 2^63 - 1"),
    (f"i->i; let m = {'-' * 100}a; {'-' * 28}«m»", [V], "the limit of 128 levels"),
    (
        "i->; let x0 = a; "
        + "".join(f"let x{n + 1} = x{n} * x{n}; " for n in range(40))
        + "sum(x40)",
        [V],
        "the terms under the formula's reductions are beyond the limit",
    ),
    ("i->«(jk)»; j=4294967296; k=4294967296", [V], "the limit of 2^63 - 1"),
    ("i->jk; j=2147483648; k=2147483648", [V], "the limit of 2^58 elements"),
    ("i->i; j=4294967296; «argmax»(index(j))", [V], "the limit of 2^32 - 1"),
    ("i->i" + " ." * 64, [V], "a rank of 65 is beyond the limit of 64"),
]
NOT_FOR_INTEGERS: list[Row] = [
    ("i->i; a * «1e30»", [V], "not a whole number that i32 holds"),
    ("i->i; a + «2147483648»", [V], "not a whole number that i32 holds"),
]
NOT_FOR_I64: list[Row] = [
    ("i->i; a + «9223372036854775808»", [V], "not a whole number that i64 holds"),
    ("i->i; a + «-9223372036854775809»", [V], "not a whole number that i64 holds"),
]
NOT_FOR_COMPLEX: list[Row] = [
    ("i->i; a «<» 1", [V], "'<' does not take complex numbers: apply it to abs(x)"),
    ("i->; «max»(a)", [V], "'max' does not take complex numbers"),
    ("i->i; «erf»(a + real(a))", [V], "'erf' does not take complex numbers"),
    ("i->i; a«^»0.5", [V], "unless the exponent is a whole number"),
]


def unmarked(marked: str) -> str:
    return marked.replace("«", "").replace("»", "")


def refused(row: Row, status: str, dtype: str = "f32") -> Case:
    marked, shapes, message = row
    error: Case = {"status": status, "message": message}
    if "«" in marked:
        error["span"] = [len(unmarked(marked.split(mark)[0]).encode()) for mark in "«»"]
    operands = [tensor(np.zeros(shape), dtype) for shape in shapes]
    return {"spec": unmarked(marked), "operands": operands, "error": error}


def check_that_numpy_refuses(row: Row) -> None:
    try:
        np.einsum(unmarked(row[0]), *(np.zeros(shape) for shape in row[1]))
    except ValueError:
        return
    raise AssertionError(f"NumPy takes {row[0]}")


def errors() -> Iterator[Case]:
    for row in MALFORMED_FOR_NUMPY + MISSHAPEN_FOR_NUMPY:
        check_that_numpy_refuses(row)
    yield from (refused(row, "spec") for row in MALFORMED_FOR_NUMPY + MALFORMED)
    yield from (refused(row, "shape") for row in MISSHAPEN_FOR_NUMPY + MISSHAPEN)
    yield from (refused(row, "limit") for row in BEYOND_LIMITS)
    yield from (refused(row, "dtype", "i32") for row in NOT_FOR_INTEGERS)
    yield from (refused(row, "dtype", "i64") for row in NOT_FOR_I64)
    yield from (refused(row, "dtype", "c64") for row in NOT_FOR_COMPLEX)
