/* Captures the calling thread's stack.
 *
 * Every function here is thread-safe and async-signal-safe, also on its first call and when it
 * interrupts malloc, dlopen or another capture. None changes errno, calls the program's allocator,
 * waits for the loader's lock or is a cancellation point, and each needs under 1.5 KiB of stack.
 * <stackshake/names.h> turns what they capture into functions, files and lines. */
#ifndef STACKSHAKE_UNWIND_H
#define STACKSHAKE_UNWIND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Why a walk stopped. Later releases may add reasons. */
enum shake_end {
    SHAKE_END_COMPLETE,        /* it reached the start of the program, thread or coroutine */
    SHAKE_END_TRUNCATED,       /* there were more frames than room for them */
    SHAKE_END_NO_UNWIND_INFO,  /* the last frame has neither CFI nor a plausible frame pointer */
    SHAKE_END_BAD_UNWIND_INFO, /* its ELF file, xz stream, CFI or JIT entry is damaged */
    SHAKE_END_BAD_STACK,       /* the next frame is unreadable, or the walk goes in circles */
    SHAKE_END_BAD_RETURN,      /* the next return address is not in code */
    SHAKE_END_NEEDS_REGISTER,  /* the last frame's rule uses a register whose value is unknown */
    SHAKE_END_NOT_READY,       /* the library's constructor has not run, or has failed */
    SHAKE_END_NO_RESOURCES,    /* memory ran out, or another thread kept the unwinder's lock */
    SHAKE_END_STACK_SWITCH,    /* the last frame has changed stacks, and its CFI does not say how */
};

enum shake_frame_flags {
    /* `pc` is the instruction itself, as after a signal. Otherwise it is a return address, and the
     * call ends at pc - 1. */
    SHAKE_FRAME_EXACT_PC = 1 << 0,
    /* Found through a frame pointer for want of CFI. Frames before it may be missing. */
    SHAKE_FRAME_GUESSED = 1 << 1,
    /* The code belongs to no loaded ELF file. */
    SHAKE_FRAME_GENERATED = 1 << 2,
};

struct shake_frame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t dex_pc; /* the value of this frame's DEX1 marker, or 0 */
    uint32_t origin;  /* opaque: ties `pc` to the code that was there, even after it is unloaded */
    uint32_t flags;   /* enum shake_frame_flags */
};

/* As backtrace(3): stores up to `max` return addresses, the one into the caller first, and returns
 * their number. It gives the same frames wherever backtrace(3) completes, and often goes on where
 * that stops. */
int shake_backtrace(void **pcs, int max);

/* Hashes the caller's whole native stack. A frame counts as its module's identity and its offset,
 * and a run of generated frames as one constant, so the result is the same in every run of the
 * same binaries, wherever they are stored or loaded. */
uint64_t shake_stack_id(void);

/* Stores up to `max` frames, innermost first, and returns their number.
 *
 * `context` is a ucontext_t of the calling thread, such as a signal handler's third argument; the
 * first frame is then the interrupted one. If it is null, the first frame is the caller's.
 * `frame_size` is sizeof *frames, which lets the structure grow. `end` may be null. */
int shake_capture(const void *context, struct shake_frame *frames, size_t frame_size, int max,
                  enum shake_end *end);

/* Where a frame's code lies, in terms that are the same in every run. The pointers are never freed,
 * so they outlast dlclose. */
struct shake_location {
    const char *module;      /* the file's path; "[vdso]" for the vDSO */
    uintptr_t offset;        /* `pc` as an address in that file */
    const uint8_t *build_id; /* its first 32 bytes at most */
    size_t build_id_size;    /* 0 if the file has none */
};

/* Locates a frame that shake_capture has stored, for a crash handler to print. Returns 1, or 0 for
 * code outside every module; `module` is then null and `offset` is the pc. `location_size` is
 * sizeof *location. It makes no system call. */
int shake_locate(const struct shake_frame *frame, struct shake_location *location,
                 size_t location_size);

/* The reason as it stands in results files, such as "complete". The string is static. */
const char *shake_end_name(enum shake_end end);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
