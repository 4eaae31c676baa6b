/* print_rules LIBRARY: for each line "OFFSET ..." of its input, prints the line and then the rule
 * that the unwinder learns there, in the notation of `readelf --debug-dump=frames-interp`, with sp
 * and fp for its names of those registers. */
#include "unwind/walk/rule_cache.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_rule(struct rule rule)
{
    if (rule_is_simple(rule))
        printf("%s+%lu c-%lu c-%lu\n", rule.kind == RULE_FROM_SP ? "sp" : "fp", rule_offset(rule),
               rule.fp_word ? -rule_fp_slot(rule, 0) : 0, -rule_return_slot(rule, 0));
    else if (rule.kind == RULE_LEAF)
        printf("sp+%lu c-0 u\n", rule_offset(rule));
    else if (rule.kind == RULE_OUTERMOST)
        puts("outermost");
    else if (rule.kind == RULE_GENERAL || rule.kind == RULE_SIGNAL)
        puts("general");
    else
        printf("kind-%d\n", rule.kind);
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    struct link_map *link;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &link) != 0)
        return 2;
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        printf("%.*s = ", (int)strcspn(line, "\n"), line);
        print_rule(rule_cache_find(link->l_addr + strtoul(line, NULL, 16) + 1));
    }
    return 0;
}
