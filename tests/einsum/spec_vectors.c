// The specs of tests/vectors/, against what NumPy computed.
#include "tests/support/vectors.h"

Test(vectors, subscripts)
{
    check_vectors("subscripts.json", run_spec);
}

Test(vectors, extensions)
{
    check_vectors("extensions.json", run_spec);
}

Test(vectors, words)
{
    check_vectors("words.json", run_spec);
}

Test(vectors, names)
{
    check_vectors("names.json", run_spec);
}

Test(vectors, formulas)
{
    check_vectors("formulas.json", run_spec);
}

Test(vectors, functions)
{
    check_vectors("functions.json", run_spec);
}

Test(vectors, dtypes)
{
    check_vectors("dtypes.json", run_spec);
}

Test(vectors, errors)
{
    check_vectors("errors.json", run_spec);
}

Test(vectors, indexed)
{
    check_vectors("indexed.json", run_spec);
}

Test(vectors, indexed_errors)
{
    check_vectors("indexed_errors.json", run_spec);
}

Test(vectors, manual)
{
    check_vectors("manual.json", run_spec);
}
