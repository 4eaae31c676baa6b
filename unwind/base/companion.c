/* Finds the libraries in lib/stackshake/. */
#include "companion.h"

#include "memory.h"
#include "system_call.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char folder[PATH_MAX];

/* The first companion is loaded at start-up, before the program can change its directory. */
static void find_folder(void)
{
    Dl_info self;
    if (!dladdr(folder, &self) || !realpath(self.dli_fname, folder))
        return;
    *strrchr(folder, '/') = '\0';
}

/* Takes the first free page from `page` onwards, unless another module comes first. A shared page
 * counts as a file in /proc/PID/maps. */
static void place_fence(uintptr_t page, intptr_t step)
{
    struct dl_find_object other;
    for (; _dl_find_object((void *)page, &other) != 0; page += (uintptr_t)step)
        if (system_call(SYS_mmap, page, page_bytes(), PROT_NONE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != -EEXIST)
            return;
}

/* Tools that use libdw, such as eu-stack, take two copies of a file for one module unless another
 * file is mapped between them, and then cannot unwind through either. */
static void fence_in_libc(void)
{
    struct dl_find_object libc;
    if (_dl_find_object((void *)gnu_get_libc_version(), &libc) != 0)
        return;
    intptr_t page = (intptr_t)page_bytes();
    place_fence(page_start((uintptr_t)libc.dlfo_map_start) - page_bytes(), -page);
    place_fence(page_round_up((uintptr_t)libc.dlfo_map_end), page);
}

void *companion_load(const char *file, const char *symbol, bool isolated)
{
    if (!*folder)
        find_folder();

    /* libstackshake.so lies one folder above the companions, and the agent among them. */
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/stackshake/%s", folder, file);
    if (system_call(SYS_faccessat, AT_FDCWD, path, F_OK) != 0)
        snprintf(path, sizeof path, "%s/%s", folder, file);

    if (isolated)
        fence_in_libc();
    void *library = isolated ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : dlopen(path, RTLD_NOW);
    return library ? dlsym(library, symbol) : NULL;
}
