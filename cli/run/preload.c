/* Gets the agent into a command. */
#include "preload.h"

#include "cli/base/message.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define AGENT_FILE "libstackshake-agent.so"

extern const Elf64_Ehdr __ehdr_start;

static bool has_segment(int file, const Elf64_Ehdr *header, uint32_t type)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        off_t offset = (off_t)(header->e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) == sizeof segment &&
            segment.p_type == type)
            return true;
    }
    return false;
}

/* The loader has no interpreter either, but can be run with a program as its argument. */
static bool is_loader(int file)
{
    Dl_info loader;
    struct stat ours, given;
    return dladdr((void *)getauxval(AT_BASE), &loader) && stat(loader.dli_fname, &ours) == 0 &&
           fstat(file, &given) == 0 && ours.st_dev == given.st_dev && ours.st_ino == given.st_ino;
}

/* Null also for a script or an unreadable file: then only running it tells. */
static const char *elf_obstacle(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const char *obstacle = NULL;
    Elf64_Ehdr header;
    if (read(file, &header, sizeof header) == sizeof header &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != __ehdr_start.e_machine)
            obstacle = "is built for another kind of processor";
        else if (!has_segment(file, &header, PT_INTERP) && !is_loader(file))
            obstacle = "is statically linked";
    }
    close(file);
    return obstacle;
}

const char *preload_obstacle(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is setuid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
        return "is setgid";
    return elf_obstacle(path);
}

/* Only a bare name is searched for. GLib 2.84 would also search for a missing ./name. */
char *preload_find_program(const char *name)
{
    if (!strchr(name, '/')) {
        char *path = g_find_program_in_path(name);
        if (!path)
            message("%s: command not found", name);
        return path;
    }
    int error = access(name, X_OK) ? errno : g_file_test(name, G_FILE_TEST_IS_DIR) ? EISDIR : 0;
    if (error) {
        message("cannot run %s: %s", name, strerror(error));
        return NULL;
    }
    /* The path is made absolute but not canonical: `link/..` is not the folder that holds the
     * link. */
    g_autofree char *folder = g_get_current_dir();
    return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

char *preload_find_command(const char *name)
{
    g_autofree char *path = preload_find_program(name);
    const char *obstacle = path ? preload_obstacle(path) : NULL;
    if (obstacle) {
        message("%s %s, so the agent cannot be preloaded into it", name, obstacle);
        return NULL;
    }
    return g_steal_pointer(&path);
}

static void prepend_to_variable(const char *variable, const char *item)
{
    const char *old = g_getenv(variable);
    g_autofree char *list = old && *old ? g_strconcat(item, ":", old, NULL) : g_strdup(item);
    g_setenv(variable, list, TRUE);
}

char *preload_folder(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = self ? g_path_get_dirname(self) : NULL;
    return bin ? g_canonicalize_filename("../lib/stackshake", bin) : NULL;
}

bool preload_export(void)
{
    g_autofree char *folder = preload_folder();
    if (!folder) {
        message("cannot find the agent, because /proc is not mounted");
        return false;
    }
    g_autofree char *agent = g_build_filename(folder, AGENT_FILE, NULL);
    if (access(agent, R_OK) != 0) {
        message("cannot read the agent, %s: %s", agent, strerror(errno));
        return false;
    }
    if (strpbrk(folder, ":;")) {
        message("the loader cannot preload %s, because its path has a colon or semicolon", agent);
        return false;
    }

    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    bool has_space = strchr(folder, ' ') != NULL;
    if (has_space)
        prepend_to_variable("LD_LIBRARY_PATH", folder);
    prepend_to_variable("LD_PRELOAD", has_space ? AGENT_FILE : agent);

    /* AddressSanitizer refuses to start behind another library, even one that forwards to it. */
    prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}
