/* Usage: host SCRIPT ARGUMENT. Embeds R, without its main loop. */
#include <Rembedded.h>
#include <Rinternals.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 1;
    char *arguments[] = {"R", "--vanilla", "--no-echo", "--args", argv[2]};
    Rf_initEmbeddedR(sizeof arguments / sizeof *arguments, arguments);
    SEXP script = PROTECT(mkString(argv[1]));
    int failed;
    R_tryEval(PROTECT(lang2(install("source"), script)), R_GlobalEnv, &failed);
    Rf_endEmbeddedR(0);
    return failed;
}
