/* Reads the data of a large vector that nothing protects. The test does not look at the result. */
#include <Rinternals.h>

SEXP first_number(SEXP integers)
{
    SEXP numbers = coerceVector(integers, REALSXP);
#ifdef FIXED
    PROTECT(numbers);
#endif
    const double *data = REAL(numbers);
    SEXP first = allocVector(REALSXP, 1);
    REAL(first)[0] = data[0];
#ifdef FIXED
    UNPROTECT(1);
#endif
    return first;
}
