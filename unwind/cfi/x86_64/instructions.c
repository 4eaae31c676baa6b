/* The few instruction patterns that tell a walk something where CFI does not. */
#include "unwind/cfi/instructions.h"

#include <string.h>

/* Without prefixes: opcode, ModRM, SIB and four bytes of displacement. */
enum {
    LONGEST_CALL = 7
};

/* The length of `call r/m64` at `code`, or 0. It may look at three bytes. */
static unsigned indirect_call_length(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, operation = code[1] >> 3 & 7, base = code[1] & 7;
    if (code[0] != 0xff || operation != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    if (has_sib)
        base = code[2] & 7;
    unsigned displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    return 2 + has_sib + displacement;
}

bool code_follows_call(const struct code_window *code)
{
    const uint8_t *pc = code->bytes + CODE_WINDOW_SIDE;
    for (unsigned length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(pc - length) == length)
            return true;
    return pc[-5] == 0xe8; /* call rel32 */
}

bool code_follows_padding(const struct code_window *code)
{
    uint8_t last = code->bytes[CODE_WINDOW_SIDE - 1];
    return last == 0x00 || last == 0x90 || last == 0xcc; /* a long nop, a short one, int3 */
}

#define STARTS_WITH(code, pattern)                                                                 \
    (memcmp((code)->bytes + CODE_WINDOW_SIDE, pattern, sizeof(pattern) - 1) == 0)

bool code_is_sigreturn(const struct code_window *code)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    return STARTS_WITH(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05");
}

int code_bytes_pushed(const struct code_window *code)
{
    /* push %rbp, ret, endbr64 */
    if (STARTS_WITH(code, "\x55") || STARTS_WITH(code, "\xc3") ||
        STARTS_WITH(code, "\xf3\x0f\x1e\xfa"))
        return 0;
    /* mov %rsp, %rbp in its two encodings */
    if (STARTS_WITH(code, "\x48\x89\xe5") || STARTS_WITH(code, "\x48\x8b\xec"))
        return sizeof(uintptr_t);
    return -1;
}

bool code_sets_frame_pointer(uintptr_t start, uintptr_t pc)
{
    (void)start, (void)pc;
    return false;
}

bool code_constant_register(uint64_t number, uint16_t *value)
{
    (void)number;
    *value = 0;
    return false;
}
