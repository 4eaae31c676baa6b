/* Finds the libraries in lib/stackshake/. */
#include "companion.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];

/* Runs before the program can change its directory, and before the other constructors. */
__attribute__((constructor(101))) static void find_folder(void)
{
    Dl_info self;
    if (!dladdr(folder, &self) || !realpath(self.dli_fname, folder))
        return;
    *strrchr(folder, '/') = '\0';
}

void *companion_load(const char *file, const char *symbol, bool isolated)
{
    /* libstackshake.so lies one folder above the companions, and the agent among them. */
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/stackshake/%s", folder, file);
    if (access(path, F_OK) != 0)
        snprintf(path, sizeof path, "%s/%s", folder, file);

    void *library = isolated ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : dlopen(path, RTLD_NOW);
    return library ? dlsym(library, symbol) : NULL;
}
