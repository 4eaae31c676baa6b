/* The layouts of vm_core.h, method.h and iseq.c that Ruby 3.1 to 4.0 have in common. */
#include "ruby_stack.h"

#include "ruby_threads.h"
#include "ruby_values.h"
#include "runtime/adapters/thunks.h"

/* Offsets in bytes. */
enum {
    CONTEXT_STACK = 0,
    CONTEXT_STACK_WORDS = 8,
    CONTEXT_FRAME = 16,
    ISEQ_BODY = 16,
    BODY_CODE_WORDS = 4,
    BODY_CODE = 8,
    BODY_PATH = 64,
    BODY_LABEL = 80,
    METHOD_DEFINITION = 16,
    DEFINITION_FUNCTION = 8,
    DEFINITION_NAME = 32,
};

/* The flags of a frame's environment. */
enum {
    FRAME_KIND_MASK = 0x7fff0001,
    FRAME_KIND_C_METHOD = 0x55550001,
    FRAME_FINISHES = 0x20,
};

struct control_frame {
    uintptr_t pc, sp, iseq, self, environment;
};

/* One entry per run of instructions from the same line. */
struct line_table {
    uintptr_t entries, positions;
    uint32_t count;
    uintptr_t ranks;
};

/* `ranks` tells how many entries start at or before a position: in 7-bit numbers for the first 54
 * positions, then in blocks of one bit per position. */
enum {
    LINE_ENTRY_BYTES = 12,
    DIRECT_RANKS = 54,
    RANKS_PER_WORD = 9,
    DIRECT_RANK_BITS = 7,
    BLOCK_WORDS = 8,
    WORD_BITS = 64,
};

struct rank_block {
    uint32_t before;
    uint64_t word_ranks;
    uint64_t starts[BLOCK_WORDS];
};

struct runtime_text (*ruby_method_namer)(ruby_id id);

/* A path is a string, or an array of it and its real path. */
SPECIALISED struct runtime_text path_of(enum access access, ruby_value path)
{
    return ruby_text_of(access, ruby_array_item(access, path, 0) ?: path);
}

SPECIALISED uint32_t rank_of(enum access access, uintptr_t ranks, size_t position)
{
    if (position < DIRECT_RANKS) {
        uint64_t word = runtime_field(access, ranks, position / RANKS_PER_WORD * sizeof word);
        word >>= position % RANKS_PER_WORD * DIRECT_RANK_BITS;
        return word & ((1 << DIRECT_RANK_BITS) - 1);
    }
    size_t bit = position - DIRECT_RANKS, word = bit / WORD_BITS;
    struct rank_block block;
    uintptr_t blocks = ranks + DIRECT_RANKS / RANKS_PER_WORD * sizeof(uint64_t);
    if (!runtime_read(access, &block, blocks + word / BLOCK_WORDS * sizeof block, sizeof block))
        return 0;
    block.starts[word % BLOCK_WORDS] <<= WORD_BITS - 1 - bit % WORD_BITS;
    uint32_t rank = block.before;
    for (size_t i = 0; i <= word % BLOCK_WORDS; i++)
        rank += (uint32_t)__builtin_popcountll(block.starts[i]);
    return rank;
}

SPECIALISED uint32_t line_at(enum access access, uintptr_t body, size_t position)
{
    struct line_table table;
    if (!runtime_read(access, &table, body + ruby.layout->body_lines, sizeof table) ||
        table.count == 0)
        return 0;
    uint32_t rank = table.count == 1 ? 1 : rank_of(access, table.ranks, position);
    if (rank == 0 || rank > table.count)
        return 0;
    int32_t line = (int32_t)runtime_int_field(access, table.entries, (rank - 1) * LINE_ENTRY_BYTES);
    return line > 0 ? (uint32_t)line : 0; /* eval accepts any first line */
}

SPECIALISED bool read_ruby_method(enum access access, const struct control_frame *control,
                                  struct ruby_frame *frame)
{
    uintptr_t body = runtime_field(access, control->iseq, ISEQ_BODY);
    uintptr_t code = runtime_field(access, body, BODY_CODE);
    size_t position = (control->pc - code) / sizeof(ruby_value);
    if (!code || position > runtime_int_field(access, body, BODY_CODE_WORDS))
        return false;
    frame->label = ruby_text_of(access, runtime_field(access, body, BODY_LABEL));
    frame->path = path_of(access, runtime_field(access, body, BODY_PATH));
    /* The pc is past its instruction. */
    frame->line = line_at(access, body, position ? position - 1 : 0);
    frame->code = runtime_field(access, code, 0);
    return true;
}

SPECIALISED void read_c_method(enum access access, uintptr_t environment, struct ruby_frame *frame)
{
    uintptr_t method = runtime_field(access, environment - 2 * sizeof(ruby_value), 0);
    uintptr_t definition = runtime_field(access, method, METHOD_DEFINITION);
    ruby_id id = runtime_field(access, definition, DEFINITION_NAME);
    frame->label = ruby_method_namer(id);
    frame->code = thunk_unwrap(runtime_field(access, definition, DEFINITION_FUNCTION));
    frame->is_c_method = true;
}

SPECIALISED uintptr_t next_frame(enum access access, struct ruby_stack *stack,
                                 struct ruby_frame *frame)
{
    while (stack->next < stack->end) {
        uintptr_t address = stack->next;
        stack->next += ruby.layout->control_frame_bytes;
        struct control_frame control;
        if (!runtime_read(access, &control, address, sizeof control))
            return 0;
        uintptr_t flags = runtime_field(access, control.environment, 0);
        *frame = (struct ruby_frame){.ends_interpreter = flags & FRAME_FINISHES};
        if ((flags & FRAME_KIND_MASK) == FRAME_KIND_C_METHOD) {
            read_c_method(access, control.environment, frame);
            return address;
        }
        if (control.pc && read_ruby_method(access, &control, frame))
            return address;
    }
    return 0;
}

uintptr_t ruby_stack_next(struct ruby_stack *stack, struct ruby_frame *frame)
{
    return stack->access == ACCESS_DIRECT ? next_frame(ACCESS_DIRECT, stack, frame)
                                          : next_frame(ACCESS_CHECKED, stack, frame);
}

/* Control frames grow down from the end of the VM's stack. The outermost one is a dummy. */
static struct ruby_stack stack_of(enum access access, uintptr_t thread)
{
    uintptr_t context = runtime_field(access, thread, ruby.layout->thread_context);
    uintptr_t start = runtime_field(access, context, CONTEXT_STACK);
    uintptr_t next = runtime_field(access, context, CONTEXT_FRAME);
    if (!start || next < start)
        return (struct ruby_stack){0};
    uintptr_t end =
        start + runtime_field(access, context, CONTEXT_STACK_WORDS) * sizeof(ruby_value);
    return (struct ruby_stack){next, end - ruby.layout->control_frame_bytes, access};
}

struct ruby_stack ruby_stack_of_caller(void)
{
    return stack_of(ACCESS_DIRECT, ruby_calling_thread());
}

struct ruby_stack ruby_stack_of_thread(uintptr_t thread_pointer)
{
    return stack_of(ACCESS_CHECKED, ruby_thread_with_pointer(thread_pointer));
}
