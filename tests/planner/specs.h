// Parts of the specs that several suites plan.
#pragma once

#define HEADS "hqd,hkd,hkv->hqv; "
#define SCORES "sum[d](a * b) / sqrt(size(d))"
#define ATTEND(scores) HEADS "sum[k](softmax[k](" scores ") * c)"
#define SHIFTED(scores) HEADS "let s = " scores "; let e = exp(s - max[k](s)); "
#define DISTANCE "sum[d]((a - b)^2)"
