/* Turns what <stackshake/unwind.h> captures into functions, files and lines.
 *
 * These functions allocate and read files, so they are not async-signal-safe: capture in the
 * handler, and name afterwards. One thread at a time may use a namer; different namers are
 * independent. A file is believed only if its build id or inode matches the code that ran. */
#ifndef STACKSHAKE_NAMES_H
#define STACKSHAKE_NAMES_H

#include <stackshake/unwind.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Keeps the files that it has read, and owns every string that it returns. */
struct shake_namer;

enum shake_name_flags {
    /* The function was inlined into that of the next name. */
    SHAKE_NAME_INLINED = 1 << 0,
};

/* An unknown field is null or 0. The strings last until shake_namer_free. They are the bytes that
 * the files hold, which need not be UTF-8. */
struct shake_name {
    const char *function; /* demangled */
    const char *file;
    const char *module; /* the ELF file's path; null for generated code */
    uintptr_t offset;   /* the pc as an address in `module`; for generated code, the pc itself */
    uint32_t line;
    uint32_t flags; /* enum shake_name_flags */
};

/* The first call loads libdw into the process. Returns null if memory has run out, or if that
 * fails; dlerror() then says why. */
struct shake_namer *shake_namer_new(void);

/* Accepts null. */
void shake_namer_free(struct shake_namer *namer);

/* Names a frame that shake_capture has stored in this process, even if its library has been
 * unloaded since.
 *
 * Stores a name for each inlined call, innermost first, and then one for the function that holds
 * them. Returns their number, which is at least 1 unless `max` is not. Inlined calls that do not
 * fit, and those past the 63rd, are left out. `name_size` is sizeof *names, which lets the
 * structure grow. */
int shake_name_frame(struct shake_namer *namer, const struct shake_frame *frame,
                     struct shake_name *names, size_t name_size, int max);

/* The same for a return address, as from shake_backtrace. It names the code that is there now. */
int shake_name_pc(struct shake_namer *namer, const void *pc, struct shake_name *names,
                  size_t name_size, int max);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
