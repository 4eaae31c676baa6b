/* Writes debug info for generated code, tells debuggers and unwinders about that code, and strips
 * files down to mini-debug-info. docs/jit.md and docs/minidebug.md are the manual.
 *
 * A function that returns int gives 0 or an errno value. ELIBACC means that a library from
 * lib/stackshake/, which is loaded on first use, is missing.
 * One thread at a time may use a description; all else is thread-safe. Nothing here is
 * async-signal-safe. */
#ifndef STACKSHAKE_DEBUGINFO_H
#define STACKSHAKE_DEBUGINFO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A description of some methods. The calls that fill it copy their strings and return nothing: the
 * first mistake is kept, and is reported when the description is written or registered. They accept
 * the null that shake_debuginfo_new returns when memory runs out. */
struct shake_debuginfo;

struct shake_debuginfo *shake_debuginfo_new(void);
void shake_debuginfo_free(struct shake_debuginfo *info);

/* Says in words why a call on `info` failed, or gives "". Valid until the next call on `info`. */
const char *shake_debuginfo_error(const struct shake_debuginfo *info);

/* Adds a method of 1 byte to 4 GiB. The calls below describe the method that was added last, and
 * count `offset` from its start. Methods may come in any order, but must not overlap. */
void shake_debuginfo_method(struct shake_debuginfo *info, const char *name, uint64_t address,
                            size_t size);

/* The code from `offset` up to the next higher entry comes from this line; line 0 means from none.
 * Entries may come in any order. The last one given for an offset counts, and those at or past the
 * method's end are dropped. */
void shake_debuginfo_line(struct shake_debuginfo *info, size_t offset, const char *file,
                          uint32_t line);

/* Frame rules. Each holds from `offset` on: the end of the instruction that makes it true. Give
 * them in the order of their offsets. The CFA is the caller's stack pointer before its call, and a
 * method starts in the state that a call leaves. A method with no rule at all gets no CFI, so give
 * a leaf one shake_cfi_cfa. Registers have DWARF's numbers. */
#if defined(__x86_64__)
/* On entry the CFA is SHAKE_RSP + 8, and the return address is stored at CFA - 8. */
enum shake_register {
    SHAKE_RAX,
    SHAKE_RDX,
    SHAKE_RCX,
    SHAKE_RBX,
    SHAKE_RSI,
    SHAKE_RDI,
    SHAKE_RBP,
    SHAKE_RSP,
    SHAKE_R8,
    SHAKE_R9,
    SHAKE_R10,
    SHAKE_R11,
    SHAKE_R12,
    SHAKE_R13,
    SHAKE_R14,
    SHAKE_R15,
    SHAKE_RETURN_ADDRESS,
};
#elif defined(__aarch64__)
/* On entry the CFA is SHAKE_SP + 0, and the return address is in SHAKE_X30: a method that calls
 * must say where it has saved that. Register xN is SHAKE_X0 + N. */
enum shake_register {
    SHAKE_X0,
    SHAKE_X19 = 19, /* the first that callees preserve */
    SHAKE_X29 = 29,
    SHAKE_X30,
    SHAKE_SP,
    SHAKE_D8 = 72, /* and so on up to d15; only for shake_cfi_saved and shake_cfi_restored */
    SHAKE_RETURN_ADDRESS = SHAKE_X30,
};
#endif

/* The CFA is `reg` + `distance`. */
void shake_cfi_cfa(struct shake_debuginfo *info, size_t offset, unsigned reg, uint32_t distance);

/* The caller's `reg` is stored at CFA + `distance`, which is usually negative. */
void shake_cfi_saved(struct shake_debuginfo *info, size_t offset, unsigned reg, int32_t distance);

/* `reg` has the rule again that it had on entry. */
void shake_cfi_restored(struct shake_debuginfo *info, size_t offset, unsigned reg);

/* Put the rules aside before an early return's epilogue, and take them back after it. */
void shake_cfi_remember_state(struct shake_debuginfo *info, size_t offset);
void shake_cfi_restore_state(struct shake_debuginfo *info, size_t offset);

/* Android's DEX1 marker: the bytecode being run is at `reg` + `distance`. `reg` must be one that
 * callees preserve. */
void shake_cfi_dex_pc(struct shake_debuginfo *info, size_t offset, unsigned reg, int32_t distance);

/* Any other DW_CFA instructions, unchecked. The code alignment is 1 and the data alignment -8,
 * on AArch64 too. */
void shake_cfi_raw(struct shake_debuginfo *info, size_t offset, const void *bytes, size_t size);

enum shake_debuginfo_format {
    SHAKE_DEBUGINFO_ELF,        /* .symtab, .debug_frame, .debug_line and .debug_info */
    SHAKE_DEBUGINFO_MINI,       /* an ELF whose .gnu_debugdata holds symbols and CFI */
    SHAKE_DEBUGINFO_MINI_LINES, /* the same, with line tables */
};

/* Makes an ELF file, in memory that the caller passes to free(). */
int shake_debuginfo_write(struct shake_debuginfo *info, enum shake_debuginfo_format format,
                          void **image, size_t *size);

enum shake_jit_flags {
    SHAKE_JIT_PERF_MAP = 1 << 0, /* also append the methods to /tmp/perf-PID.map */
};

/* Publishes the methods through the GDB JIT interface; call it before they first run. `info` may be
 * freed afterwards. Stores a nonzero id, unless `id` is null. */
int shake_jit_register(struct shake_debuginfo *info, unsigned flags, uint64_t *id);

/* Withdraws one registration at once, packed or not; call it before the code's memory is used
 * again. Gives ENOENT for an id that is not registered. */
int shake_jit_unregister(uint64_t id);

/* Merges what was registered or disturbed since the last call into compressed entries. Nothing is
 * lost, ids stay valid, and other threads can unwind through the code all the while. */
int shake_jit_pack(void);

enum shake_minidebug_flags {
    SHAKE_MINIDEBUG_LINES = 1 << 0, /* keep line tables too */
};

/* Later releases may add members at the end. */
struct shake_minidebug_report {
    uint64_t input_size;
    uint64_t output_size;
    uint64_t section_size;  /* of .gnu_debugdata, which is part of the output */
    uint64_t unpacked_size; /* of the ELF file inside that section */
    uint64_t symbol_count;
    uint64_t frame_size; /* of the embedded .debug_frame, unpacked */
    uint64_t line_size;  /* of the embedded .debug_line, unpacked */
    char error[512];     /* why the call failed, or "" */
};

/* As `stackshake minidebug`: strips the executable or library `input`, embeds .gnu_debugdata and
 * saves the result as `output`, which may be the same file. A failure changes neither file.
 * `report` may be null; `report_size` is sizeof *report. */
int shake_minidebug(const char *input, const char *output, unsigned flags,
                    struct shake_minidebug_report *report, size_t report_size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
