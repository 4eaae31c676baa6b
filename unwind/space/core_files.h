/* The programs and libraries behind a core. It keeps only the first page of each, with the headers
 * and as a rule the build id. Their code and tables come from the files, if those still match. */
#pragma once

#include "core_layout.h"
#include "unwind/elf/file_identity.h"

enum core_file_state {
    CORE_FILE_SAME,
    CORE_FILE_UNCHECKED, /* it is used, but the core lacks its first page */
    CORE_FILE_MISSING,
    CORE_FILE_DIFFERENT,
};

struct core_file {
    char *path;
    uintptr_t start; /* of its first mapping */
    bool is_program;
    enum core_file_state state;
    struct file_identity wanted, found;
    struct cursor bytes; /* empty unless it is used */
};

struct core_files {
    struct core_file *files;
    size_t count;
    size_t *of_mapping; /* for each of the layout's files, 1 + an index into these; or 0 */
};

/* `program`, unless it is null, stands in for the file that the process ran. */
bool core_files_open(struct core_files *files, const struct core_layout *layout,
                     const char *program);
void core_files_close(struct core_files *files);

/* Maps a whole regular file, for core_file_unmap. Fails with errno set. */
struct stat;
struct cursor core_file_map(const char *path, struct stat *status);
void core_file_unmap(struct cursor bytes);
