/* Finds the number of a failed system call from the code that made it.
 *
 * Mostly the number is a constant. From glibc 2.41, all cancellation points share one function,
 * __internal_syscall_cancel, and pass the number on the stack, where it stays. That function makes
 * the call itself, or through __syscall_cancel_arch if the thread could be cancelled. */
#include "lost_register.h"

#include "unwind/base/memory.h"

#include <string.h>
#include <sys/syscall.h>

enum {
    /* How far before the instruction glibc sets a constant number. It is less than the length of
     * syscall(2), whose number is not in its code. */
    CONSTANT_REACH = 24,
    /* Holds the instructions that pass eight arguments, and all of __syscall_cancel_arch. */
    CODE_BYTES = 48,
    CALL_BYTES = 5,
    MOV_CONSTANT_BYTES = 5,
};

/* Parts of instructions. */
enum {
    REX_B = 0x41,
    REX_W = 0x48,
    PUSH = 0x50,
    MOV_FROM_REGISTER = 0x89,
    MOV_TO_REGISTER = 0x8b,
    LEA = 0x8d,
    MOV_CONSTANT_TO_EAX = 0xb8,
    CALL = 0xe8,
    MODE_OFFSET_8 = 1,
    MODE_OFFSET_32 = 2,
    MODE_REGISTER = 3,
    NO_INDEX_FROM_RSP = 0x24,
};

/* Registers, as instructions number them. */
enum {
    RAX = 0,
    RSP = 4,
    RBP = 5,
    RSI = 6,
};

/* The bytes before an address. Those in an unreadable page are 0, as are the last few, which let
 * the decoders look ahead. */
struct code {
    uint8_t bytes[CODE_BYTES + 8];
};

static struct code code_before(uintptr_t end)
{
    struct code code = {0};
    size_t in_page = end % MIN_PAGE_BYTES;
    if (!memory_copy_probed(code.bytes, end - CODE_BYTES, CODE_BYTES) && in_page < CODE_BYTES)
        memory_copy_probed(code.bytes + CODE_BYTES - in_page, end - in_page, in_page);
    return code;
}

static bool ends_with(const struct code *code, const uint8_t *bytes, size_t size)
{
    return memcmp(code->bytes + CODE_BYTES - size, bytes, size) == 0;
}

/* The length of a push, or of a move or lea that leaves `kept` and the stack's registers alone.
 * It is 0 for any other instruction. */
static size_t harmless_length(const uint8_t *at, unsigned kept, uintptr_t *pushed)
{
    size_t prefix = at[0] == REX_B;
    if ((at[prefix] & ~7) == PUSH) {
        *pushed += sizeof(uintptr_t);
        return prefix + 1;
    }
    unsigned mode = at[2] >> 6, first = (at[2] >> 3 & 7U) | (at[0] & 4U) << 1,
             second = (at[2] & 7U) | (at[0] & 1U) << 3;
    bool is_move = at[1] == MOV_FROM_REGISTER && mode == MODE_REGISTER;
    bool is_lea = at[1] == LEA && mode == MODE_OFFSET_32 && (second & 7) != RSP;
    unsigned changed = is_move ? second : first;
    if ((at[0] & ~7) != REX_W || changed == kept || changed == RSP || changed == RBP)
        return 0;
    return is_move ? 3 : is_lea ? 7 : 0;
}

/* The stack word that the code loads into `target`, if only harmless instructions follow. */
static long number_on_stack(const struct code *code, unsigned target, uintptr_t sp, uintptr_t fp)
{
    const uint8_t load[] = {REX_W, MOV_TO_REGISTER}, *end = code->bytes + CODE_BYTES;
    for (size_t back = 1; back <= CODE_BYTES; back++) {
        const uint8_t *at = end - back;
        unsigned operands = MODE_OFFSET_8 << 6 | target << 3;
        bool from_sp = at[2] == (operands | RSP) && at[3] == NO_INDEX_FROM_RSP;
        if (memcmp(at, load, sizeof load) != 0 || (!from_sp && at[2] != (operands | RBP)))
            continue;
        at += from_sp ? 4 : 3;
        intptr_t offset = (int8_t)*at++; // NOLINT(bugprone-signed-char-misuse,cert-str34-c)
        uintptr_t pushed = 0, number;
        for (size_t length; at < end && (length = harmless_length(at, target, &pushed));)
            at += length;
        uintptr_t slot = (from_sp ? sp + pushed : fp) + (uintptr_t)offset;
        if (at == end && memory_copy_probed(&number, slot, sizeof number) && number <= UINT16_MAX)
            return (long)number;
    }
    return CALL_UNKNOWN;
}

/* __syscall_cancel_arch is written in assembly. It has no frame, and gets the number in rsi. */
static bool is_cancellable_call(const struct code *code)
{
    static const uint8_t moves[] = {
        0x48, 0x89, 0xf0,             /* mov %rsi, %rax */
        0x48, 0x89, 0xd7,             /* mov %rdx, %rdi */
        0x48, 0x89, 0xce,             /* mov %rcx, %rsi */
        0x4c, 0x89, 0xc2,             /* mov %r8, %rdx */
        0x4d, 0x89, 0xca,             /* mov %r9, %r10 */
        0x4c, 0x8b, 0x44, 0x24, 0x08, /* mov 8(%rsp), %r8 */
        0x4c, 0x8b, 0x4c, 0x24, 0x10, /* mov 16(%rsp), %r9 */
        0x4c, 0x89, 0x5c, 0x24, 0x08, /* mov %r11, 8(%rsp) */
    };
    return ends_with(code, moves, sizeof moves);
}

static long number_from_caller(uintptr_t sp, uintptr_t fp)
{
    uintptr_t return_address;
    uint8_t opcode;
    if (!memory_copy_probed(&return_address, sp, sizeof return_address) ||
        !memory_copy_probed(&opcode, return_address - CALL_BYTES, 1) || opcode != CALL)
        return CALL_UNKNOWN;
    struct code caller = code_before(return_address - CALL_BYTES);
    return number_on_stack(&caller, RSI, sp + sizeof return_address, fp);
}

static long constant_number(const struct code *code)
{
    static const uint8_t xor_eax_eax[] = {0x31, 0xc0};
    if (ends_with(code, xor_eax_eax, sizeof xor_eax_eax))
        return SYS_read;
    for (size_t back = MOV_CONSTANT_BYTES; back <= CONSTANT_REACH; back++) {
        const uint8_t *move = code->bytes + CODE_BYTES - back;
        uint32_t number;
        memcpy(&number, move + 1, sizeof number);
        if (*move == MOV_CONSTANT_TO_EAX && number <= UINT16_MAX)
            return number;
    }
    return CALL_UNKNOWN;
}

long call_number_find(uintptr_t instruction, uintptr_t sp, uintptr_t fp)
{
    struct code code = code_before(instruction);
    if (is_cancellable_call(&code))
        return number_from_caller(sp, fp);
    long number = number_on_stack(&code, RAX, sp, fp);
    return number != CALL_UNKNOWN ? number : constant_number(&code);
}
