/* What the host programs share. Each is a legal program of a kind that preloaded tools break. It
 * makes its hazardous allocation in victim_alloc, and prints "NAME ok" if nothing has harmed it. */
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    VICTIM_SIZE = 4242, /* tells the victim's sites from all others */
    SETUP_FAILED = 2,   /* the exit status when the fault is the machine's, not the tool's */
    REFUSED = 77,       /* the exit status when this system does not allow what is to be tested */
};

#define REAL_PAGE ((size_t)sysconf(_SC_PAGESIZE))

#define OWN_FRAME __attribute__((noinline, used))

/* Put after a function's last call, it keeps that from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

#ifndef OWN_VICTIM_ALLOC
OWN_FRAME static void victim_alloc(void)
{
    void *volatile block = malloc(VICTIM_SIZE);
    free(block);
    NO_TAIL_CALL();
}

/* Calls a plugin's function, which gets victim_alloc as its argument. */
static inline int plugin_call(void *plugin, const char *function)
{
    return ((int (*)(void (*)(void)))dlsym(plugin, function))(victim_alloc);
}
#endif

static inline int report_ok(void)
{
    printf("%s ok\n", program_invocation_short_name);
    return 0;
}

static inline int report_refusal(const char *what)
{
    fprintf(stderr, "this system refuses %s: %m\n", what);
    return REFUSED;
}

/* `size` usable bytes with an inaccessible page on each side. */
static inline char *guarded_stack(size_t size)
{
    char *area =
        (char *)mmap(NULL, size + 2 * REAL_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED || mprotect(area + REAL_PAGE, size, PROT_READ | PROT_WRITE) != 0)
        exit(SETUP_FAILED);
    return area + REAL_PAGE;
}

/* A plugin lies beside the executable, and has its name plus `suffix`. */
static inline const char *plugin_path(const char *suffix)
{
    static char path[PATH_MAX + NAME_MAX];
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    if (length < 0)
        exit(SETUP_FAILED);
    snprintf(path + length, NAME_MAX, "%s", suffix);
    return path;
}

static inline void *plugin_load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        exit(SETUP_FAILED);
    return plugin;
}

static inline void copy_into(int destination, const char *path)
{
    int source = open(path, O_RDONLY);
    if (sendfile(destination, source, NULL, INT_MAX) <= 0)
        exit(SETUP_FAILED);
    close(source);
}

static inline const char *temp_root(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}
