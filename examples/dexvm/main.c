/* The command line of dexvm. */
#include "vm.h"

#include <getopt.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "usage: dexvm [--heap KIB] [--lose-root] FILE.dex\n"                                           \
    "  --heap KIB    the heap's size at the start (4096)\n"                                        \
    "  --lose-root   leave the first root of the innermost frame out of every collection"

enum {
    DEFAULT_HEAP_KIB = 4096,
    MAX_HEAP_KIB = 1 << 20,
};

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"heap", required_argument, NULL, 'k'},
        {"lose-root", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    unsigned long heap_kib = DEFAULT_HEAP_KIB;
    bool lose_a_root = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *end = "";
        if (option == 'h')
            return puts(USAGE) == EOF;
        if (option == 'k')
            heap_kib = strtoul(optarg, &end, 10);
        lose_a_root |= option == 'l';
        if (option == '?' || *end || heap_kib == 0 || heap_kib > MAX_HEAP_KIB)
            refuse(USAGE);
    }
    if (optind != argc - 1)
        refuse(USAGE);

    const struct method *main_method = program_load(argv[optind]);
    stubs_generate();
    heap_start(heap_kib << 10, lose_a_root);
    main_method->entry(NULL);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILED;
}
