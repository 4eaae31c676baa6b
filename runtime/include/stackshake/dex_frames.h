/* Interpreted frames, as Android's runtime shows them to unwinders: the CFI of the interpreter says
 * which bytecode it is running, and __dex_debug_descriptor lists the DEX files. docs/vm.md is the
 * manual. Everything here is thread-safe. */
#ifndef STACKSHAKE_DEX_FRAMES_H
#define STACKSHAKE_DEX_FRAMES_H

#include <stackshake/dex.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Publishes a DEX file, which is not copied, before its code first runs. Returns 0, ENOEXEC if it
 * is no DEX file, ENOMEM, or ELIBACC if lib/stackshake/libstackshake-dex.so is missing. */
int shake_dex_register(const void *bytes, size_t size);

/* Withdraws a file before its memory is released. Returns 0, or ENOENT if it is not registered. */
int shake_dex_unregister(const void *bytes);

/* Visits the source frames at the `dex_pc` of a struct shake_frame, innermost first. Returns false
 * if it is in no method of a published file, whoever published it.
 *
 * Without a mapping there is one frame, and so there is where the mapping is ambiguous. Where the
 * file has no line, the frame has the file "Unknown Source" and the pc as its line, as on Android.
 * `carry` is as for shake_mapping_restore; it and `mapping` may be null. The strings last for one
 * visit.
 *
 * It is async-signal-safe, and safe while another thread withdraws and unmaps the file. For that it
 * keeps private copies of the last 64 files that it has read. */
bool shake_dex_name_pc(uintptr_t dex_pc, const struct shake_mapping *mapping, uint32_t *carry,
                       void (*visit)(void *context, const struct shake_source_frame *frame),
                       void *context);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* The DEX1 marker, as a line of assembly: a DW_CFA_val_expression for register 0, whose expression
 * drops the constant 'DEX1' and then runs `length` bytes of `operations`. */
#define SHAKE_DEX_MARKER(length, operations)                                                       \
    ".cfi_escape 0x16, 0, 6 + " #length ", 0x0c, 0x44, 0x45, 0x58, 0x31, 0x13, " operations "\n"

/* For an interpreter in assembly: from here on, the bytecode being run is at the address in the
 * register with this DWARF number, which callees must preserve. */
#define SHAKE_DEX_PC_IN_REGISTER(number) SHAKE_DEX_MARKER(3, "0x92, " #number ", 0")

/* clang-format off */
#if defined(__x86_64__) || defined(__aarch64__)
/* For an interpreter in C, at file scope: defines a function `entry` that carries the marker, and
 * calls `body` with its own arguments, which must all fit in registers. The first one points at the
 * variable in which `body` keeps the address of the current instruction. Declare both functions
 * with the same type and external C linkage. */
#define SHAKE_DEX_INTERPRETER(entry, body)                                                         \
    __asm__(".pushsection .text\n"                                                                 \
            ".balign 4\n"                                                                          \
            ".globl " #entry "\n"                                                                  \
            ".hidden " #entry "\n"                                                                 \
            ".type " #entry ", @function\n" #entry ":\n"                                           \
            ".cfi_startproc\n"                                                                     \
            SHAKE_DEX_MARKED_CALL_(#body)                                                          \
            ".cfi_restore 0\n"                                                                     \
            "ret\n"                                                                                \
            ".cfi_endproc\n"                                                                       \
            ".size " #entry ", . - " #entry "\n"                                                   \
            ".popsection")
#endif

/* The first argument is kept on the stack, and the marker is DW_OP_breg of the stack pointer,
 * DW_OP_deref, DW_OP_deref. It needs no other register, so a dump can read a blocked thread without
 * waking it. */
#if defined(__x86_64__)
#define SHAKE_DEX_MARKED_CALL_(body)                                                               \
    "endbr64\n"                                                                                    \
    "push %rdi\n"                                                                                  \
    ".cfi_adjust_cfa_offset 8\n"                                                                   \
    SHAKE_DEX_MARKER(4, "0x77, 0, 0x06, 0x06")                                                     \
    "call " body "@PLT\n"                                                                         \
    "pop %rdi\n"                                                                                   \
    ".cfi_adjust_cfa_offset -8\n"
#elif defined(__aarch64__)
#define SHAKE_DEX_MARKED_CALL_(body)                                                               \
    "hint #34\n" /* bti c */                                                                       \
    "stp x29, x30, [sp, #-32]!\n"                                                                  \
    ".cfi_adjust_cfa_offset 32\n"                                                                  \
    ".cfi_offset 29, -32\n"                                                                        \
    ".cfi_offset 30, -24\n"                                                                        \
    "mov x29, sp\n"                                                                                \
    "str x0, [sp, #16]\n"                                                                          \
    SHAKE_DEX_MARKER(4, "0x8f, 16, 0x06, 0x06")                                                    \
    "bl " body "\n"                                                                               \
    "ldp x29, x30, [sp], #32\n"                                                                    \
    ".cfi_adjust_cfa_offset -32\n"                                                                 \
    ".cfi_restore 29\n"                                                                            \
    ".cfi_restore 30\n"
#endif
/* clang-format on */

#endif
