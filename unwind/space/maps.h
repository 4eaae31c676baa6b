/* The mappings of an address space. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    uint64_t offset, inode; /* of its file */
    const char *name;       /* empty for plain anonymous memory */
    bool is_executable;
    bool lacks_permissions; /* so `is_executable` says nothing; gcore leaves them out */
};

struct maps {
    char *text;
    struct mapping *mappings; /* in ascending order */
    size_t count;
};

/* Takes over `text`, which comes from malloc and ends with a NUL. Lines that are malformed, or out
 * of order because the map changed while it was read, are left out. */
bool maps_parse(struct maps *maps, char *text);

/* Reads those of the process that has `folder` in /proc. */
bool maps_read(struct maps *maps, const char *folder);

void maps_free(struct maps *maps);

const struct mapping *maps_find(const struct maps *maps, uintptr_t address);

/* The current space's map, cached. What it holds is valid until the next refresh. */
extern struct maps process_maps;

/* Parses the map again, which can take 10 ms. Keeps the old one if /proc is out of reach. */
bool process_maps_refresh(void);

/* This process's present mapping of a file at `start`, or null. If `end` is its end and the file
 * still has a name, that takes no parse, whose cost grows with the number of modules. Valid until
 * the next call or refresh. */
const struct mapping *process_maps_find_file(uintptr_t start, uintptr_t end);
