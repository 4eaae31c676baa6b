/* ocamlopt gives the linker the OCaml modules first, then the stubs, and the runtime's archive
 * last. So each kind of code is one stretch of the module, even in a stripped program. */
#include "ocaml_code.h"

#include "runtime/adapters/function_span.h"

#include <stdatomic.h>

enum {
    HAS_POSITIONS = 1,
    HAS_ALLOCATIONS = 2,
    RETURNS_TO_C = 0xffff,
    RECENT_DESCRIPTORS = 1 << 12,
};

struct frame_table {
    size_t count;
    char descriptors[];
};

static const struct frame_table *const *tables; /* one for each OCaml module, and then null */
static struct function_span compiled, startup, assembly, program;
static uintptr_t runtime_start;

static uintptr_t address_of(const char *name)
{
    return (uintptr_t)adapter_any_symbol(ocaml.module, name);
}

static struct function_span span_between(const char *begin, const char *end)
{
    return (struct function_span){address_of(begin), address_of(end) - address_of(begin)};
}

/* Which member of the archive comes first depends on the version, and on what the stubs call.
 * These are the first functions of those that can. */
static uintptr_t find_runtime_start(void)
{
    static const char *const names[] = {
        "caml_init_atom_table", "caml_startup_common",    "caml_raise",
        "caml_setup_afl",       "caml_addrmap_contains",  "caml_alloc",
        "caml_array_length",    "caml_record_backtraces", "caml_init_frame_descriptors",
        "caml_callback_exn",    "caml_ba_num_elts",       "caml_double_of_float16",
    };
    uintptr_t start = UINTPTR_MAX;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        uintptr_t address = address_of(names[i]);
        if (address > compiled.start && address < start)
            start = address;
    }
    return start;
}

bool ocaml_code_survey(void)
{
    const struct {
        uintptr_t begin, end;
    } *segment = adapter_any_symbol(ocaml.module, "caml_code_segments");
    tables = adapter_any_symbol(ocaml.module, "caml_frametable");
    if (!segment || !tables)
        return false;
    uintptr_t begin = UINTPTR_MAX, end = 0;
    for (; segment->begin; segment++) {
        if (segment->begin == segment->end)
            continue;
        begin = segment->begin < begin ? segment->begin : begin;
        end = segment->end > end ? segment->end : end;
    }
    compiled = (struct function_span){begin, end - begin};
    startup = span_between("caml_startup__code_begin", "caml_startup__code_end");
    if (!startup.start)
        startup = span_between("caml_startup.code_begin", "caml_startup.code_end");
    assembly = span_between("caml_system__code_begin", "caml_system__code_end");
    program = function_span_at(address_of("caml_program"));
    runtime_start = find_runtime_start();
    return true;
}

enum ocaml_code ocaml_code_at(uintptr_t address)
{
    if (!adapter_module_holds(ocaml.module, address))
        return OCAML_CODE_ELSEWHERE;
    if (function_span_holds(startup, address) || function_span_holds(assembly, address))
        return OCAML_CODE_GLUE;
    if (function_span_holds(compiled, address))
        return OCAML_CODE_COMPILED;
    return address < runtime_start ? OCAML_CODE_STUB : OCAML_CODE_RUNTIME;
}

static uintptr_t align(uintptr_t address, size_t size)
{
    return (address + size - 1) & ~(size - 1);
}

/* What follows the live slots: the sizes of the blocks that are allocated here, and then the
 * offsets of the source positions, one for each block or else one for the call. */
struct descriptor_tail {
    const uint32_t *offsets;
    size_t offset_count;
    uintptr_t end;
};

static struct descriptor_tail tail_of(const struct ocaml_descriptor *descriptor)
{
    unsigned flags = descriptor->size_and_flags == RETURNS_TO_C ? 0 : descriptor->size_and_flags;
    const uint8_t *at = (const uint8_t *)&descriptor->live[descriptor->live_count];
    size_t count = 1;
    if (flags & HAS_ALLOCATIONS) {
        count = *at;
        at += 1 + count;
    }
    if (!(flags & HAS_POSITIONS))
        return (struct descriptor_tail){.end = (uintptr_t)at};
    const uint32_t *offsets = (const uint32_t *)align((uintptr_t)at, sizeof *offsets);
    return (struct descriptor_tail){offsets, count, (uintptr_t)(offsets + count)};
}

static const struct ocaml_descriptor *first_in(const struct frame_table *table)
{
    return (const void *)table->descriptors;
}

static const struct ocaml_descriptor *next_after(const struct ocaml_descriptor *descriptor)
{
    return (const void *)align(tail_of(descriptor).end, sizeof(uintptr_t));
}

void ocaml_descriptors_visit(void (*visit)(const struct ocaml_descriptor *, void *), void *context)
{
    for (const struct frame_table *const *table = tables; *table; table++) {
        const struct ocaml_descriptor *descriptor = first_in(*table);
        for (size_t i = 0; i < (*table)->count; i++, descriptor = next_after(descriptor))
            visit(descriptor, context);
    }
}

/* The runtime's own index differs from version to version, and is rebuilt by Dynlink. A table
 * starts with a descriptor of its module's last function, so the address can only be in the nearest
 * table above it or, if it lies in that last function, in the nearest one below. */
static const struct ocaml_descriptor *search(uintptr_t return_address)
{
    const struct frame_table *nearest[2] = {NULL, NULL};
    uintptr_t distances[2] = {UINTPTR_MAX, UINTPTR_MAX};
    for (const struct frame_table *const *table = tables; *table; table++) {
        uintptr_t last = (*table)->count ? first_in(*table)->return_address : 0;
        bool is_below = last < return_address;
        uintptr_t distance = is_below ? return_address - last : last - return_address;
        if (last && distance < distances[is_below]) {
            distances[is_below] = distance;
            nearest[is_below] = *table;
        }
    }
    for (size_t side = 0; side < 2; side++) {
        const struct ocaml_descriptor *descriptor = nearest[side] ? first_in(nearest[side]) : NULL;
        for (size_t i = 0; descriptor && i < nearest[side]->count; i++) {
            if (descriptor->return_address == return_address)
                return descriptor;
            descriptor = next_after(descriptor);
        }
    }
    return NULL;
}

/* OCaml 5 marks its switch of stacks as a signal frame, so the pc that follows may be called exact
 * though it is a return address. An exact pc that has a descriptor is on that call's line too. */
const struct ocaml_descriptor *ocaml_descriptor_of(const struct shake_frame *frame)
{
    static const struct ocaml_descriptor *_Atomic recent[RECENT_DESCRIPTORS];
    const struct ocaml_descriptor *_Atomic *slot =
        &recent[adapter_mix(0, frame->pc) % RECENT_DESCRIPTORS];
    const struct ocaml_descriptor *descriptor = *slot;
    if (descriptor && descriptor->return_address == frame->pc)
        return descriptor;
    descriptor = search(frame->pc);
    if (descriptor)
        *slot = descriptor;
    return descriptor;
}

size_t ocaml_descriptor_frame_bytes(const struct ocaml_descriptor *descriptor)
{
    return descriptor->size_and_flags & ~(size_t)(HAS_POSITIONS | HAS_ALLOCATIONS);
}

const uint32_t *ocaml_descriptor_positions(const struct ocaml_descriptor *descriptor)
{
    struct descriptor_tail tail = tail_of(descriptor);
    for (size_t i = 0; i < tail.offset_count; i++)
        if (tail.offsets[i])
            return (const uint32_t *)((const char *)&tail.offsets[i] + tail.offsets[i]);
    return NULL;
}

size_t ocaml_frames_inside_program(struct native_stack stack)
{
    size_t depth = 0;
    while (depth < stack.depth && !function_span_holds(program, stack.frames[depth].pc))
        depth++;
    return depth;
}
