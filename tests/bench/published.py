"""Specs and sizes of two published benchmarks, in row-major form."""

# The short set of TCCG (Springer and Bientinesi, arXiv 1607.00145). The extents are those of the
# labels in alphabetical order: for a CPU (about 8 MiB a tensor), then as published (about 200 MiB).
CONTRACTIONS: list[tuple[str, tuple[int, ...], tuple[int, ...]]] = [
    ("adb,cd->cba", (144, 144, 24, 144), (384, 384, 24, 384)),
    ("acd,db->cba", (144, 24, 128, 144), (384, 24, 376, 384)),
    ("aebd,ce->dcba", (48, 40, 24, 48, 48), (96, 84, 24, 96, 96)),
    ("aced,eb->dcba", (48, 24, 40, 48, 40), (96, 24, 84, 96, 84)),
    ("dabe,ec->dcba", (48, 40, 24, 40, 48), (96, 84, 24, 84, 96)),
    ("dabfe,fc->edcba", (24, 20, 24, 20, 24, 20), (48, 36, 24, 36, 48, 36)),
    ("afbce,df->edcba", (24, 20, 20, 24, 24, 24), (48, 36, 36, 24, 48, 48)),
    ("dacfe,fb->edcba", (24, 24, 20, 20, 24, 20), (48, 24, 36, 36, 48, 36)),
    ("ae,dcbe->dcba", (48, 40, 40, 40, 48), (96, 84, 84, 84, 96)),
    ("be,dcea->dcba", (48, 40, 40, 40, 48), (96, 84, 84, 84, 96)),
    ("ce,deba->dcba", (48, 40, 40, 40, 48), (96, 84, 84, 84, 96)),
    ("ca,bc->ba", (1464, 1448, 1464), (7248, 7240, 7248)),
    ("dca,cbd->ba", (144, 128, 128, 144), (384, 376, 376, 384)),
    ("dac,bcd->ba", (144, 128, 144, 144), (384, 376, 384, 384)),
    ("dca,bd->cba", (144, 128, 128, 144), (384, 376, 376, 384)),
    ("cda,db->cba", (144, 144, 128, 128), (384, 384, 376, 376)),
    ("ceda,dbe->cba", (48, 40, 40, 40, 48), (96, 84, 84, 84, 96)),
    ("fbea,ecfd->dcba", (48, 40, 40, 48, 40, 40), (96, 84, 84, 96, 84, 84)),
    ("fbea,cedf->dcba", (48, 40, 40, 40, 40, 48), (96, 84, 84, 84, 84, 96)),
    ("dfae,cebf->dcba", (48, 40, 40, 40, 48, 48), (96, 84, 84, 84, 96, 96)),
    ("aged,cbfg->fedcba", (24, 12, 12, 24, 12, 12, 24), (24, 20, 20, 24, 20, 20, 24)),
    ("bged,cafg->fedcba", (24, 12, 12, 24, 12, 12, 24), (24, 20, 20, 24, 20, 20, 24)),
    ("cged,bafg->fedcba", (24, 12, 12, 24, 12, 12, 24), (24, 20, 20, 24, 20, 20, 24)),
    ("bgfd,caeg->fedcba", (24, 12, 12, 24, 12, 12, 24), (24, 20, 20, 24, 20, 20, 24)),
]

# Every third case of HPTT (Springer, Su and Bientinesi, arXiv 1704.04374), with the input's shape.
PERMUTATIONS: list[tuple[str, tuple[int, ...]]] = [
    ("ba->ab", (7264, 7264)),
    ("cba->bca", (384, 384, 368)),
    ("cba->cab", (355, 384, 384)),
    ("cba->abc", (384, 355, 384)),
    ("dcba->bcda", (96, 75, 96, 80)),
    ("dcba->adbc", (75, 96, 75, 96)),
    ("dcba->bdac", (75, 96, 75, 96)),
    ("dcba->cdab", (75, 75, 96, 96)),
    ("dcba->abcd", (96, 75, 75, 96)),
    ("edcba->dbcea", (48, 28, 28, 48, 32)),
    ("edcba->aebcd", (28, 48, 28, 28, 48)),
    ("edcba->dbeac", (28, 28, 48, 28, 48)),
    ("edcba->ceadb", (28, 28, 28, 48, 48)),
    ("edcba->abcde", (48, 28, 28, 28, 48)),
    ("fedcba->befcda", (15, 15, 32, 15, 32, 16)),
    ("fedcba->ebfacd", (15, 15, 32, 15, 15, 32)),
    ("fedcba->dfbeac", (15, 15, 15, 32, 15, 32)),
    ("fedcba->eabfcd", (15, 15, 32, 15, 15, 32)),
    ("fedcba->abcdef", (32, 15, 15, 15, 15, 32)),
]
