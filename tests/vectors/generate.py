"""Rewrites the JSON files beside it, with NumPy's results. vector.py describes their format."""

from pathlib import Path

import numpy as np
from errors import errors
from formulas import dtypes, formulas
from functions import functions
from indexed import indexed, indexed_errors
from manual import manual
from operations import operations
from promotions import promotions
from subscripts import extensions, numpy_forms
from vector import generator, write_cases
from words import names, words

FILES = {
    "subscripts": numpy_forms,
    "extensions": extensions,
    "words": words,
    "names": names,
    "formulas": formulas,
    "functions": functions,
    "dtypes": dtypes,
    "promotions": promotions,
    "errors": errors,
    "indexed": indexed,
    "indexed_errors": indexed_errors,
    "operations": operations,
    "manual": manual,
}


def main() -> None:
    np.seterr(all="ignore")  # infinities and NaN are among the results
    for name, cases in FILES.items():
        generator.seed(1)
        write_cases(Path(__file__).with_name(f"{name}.json"), cases())


if __name__ == "__main__":
    main()
