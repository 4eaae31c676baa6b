/* Turns a dex pc into source frames, through a mapping if there is one. */
#include "dex_namer.h"

#include "dex_copies.h"
#include "runtime/dex/retrace/mapping.h"

#define UNKNOWN_SOURCE "Unknown Source"

/* Longer names are cut. These are on the stack, which may be short inside malloc. */
enum {
    NAME_BYTES = 256,
    FILE_BYTES = 96,
};

struct restoration {
    const struct dex_namer *namer;
    const struct shake_source_frame *obfuscated;
    bool line_is_pc;
};

static void ignore_frame(void *context, const struct shake_source_frame *frame)
{
    (void)context;
    (void)frame;
}

static void visit_restored(void *context, const struct shake_source_frame *restored)
{
    const struct restoration *restoration = context;
    const char *old_file = restoration->obfuscated->file;
    struct shake_source_frame frame = *restored;
    char file[FILE_BYTES];
    if (restoration->line_is_pc && frame.line == restoration->obfuscated->line) {
        frame.file = UNKNOWN_SOURCE;
    } else if (!frame.file) {
        const char *extension;
        struct slice stem =
            mapping_guess_file(frame.class_name, slice_of(old_file ? old_file : ""), &extension);
        size_t extension_size = strlen(extension) + 1;
        if (slice_length(stem) + extension_size <= sizeof file) {
            memcpy(mempcpy(file, stem.start, slice_length(stem)), extension, extension_size);
            frame.file = file;
        }
    }
    restoration->namer->visit(restoration->namer->context, &frame);
}

static bool restore(struct dex_namer *namer, const struct shake_source_frame *frame,
                    bool line_is_pc)
{
    uint32_t trial_carry = namer->carry;
    if (shake_mapping_restore(namer->mapping, frame->class_name, frame->method, frame->line,
                              &trial_carry, ignore_frame, NULL) != 1)
        return false;
    shake_mapping_restore(namer->mapping, frame->class_name, frame->method, frame->line,
                          &namer->carry, visit_restored,
                          &(struct restoration){namer, frame, line_is_pc});
    return true;
}

/* Not inlined, so that its buffer is not on the stack while a file is searched for. */
__attribute__((noinline)) static void visit_position(struct dex_namer *namer,
                                                     struct dex_position at)
{
    char name[NAME_BYTES];
    struct shake_source_frame frame = {.class_name = name};
    if (shake_dex_method_name(at.dex, at.method, SHAKE_DEX_NAME_JAVA, name, sizeof name) <
        sizeof name) {
        char *dot = strrchr(name, '.');
        *dot = '\0';
        frame.method = dot + 1;
    } else {
        frame.method = shake_dex_method_id(at.dex, at.method->id, NULL, NULL);
    }

    /* R8 leaves out the lines where Android reports the pc instead, and maps that. */
    frame.line = shake_dex_line(at.dex, at.method, at.pc, &frame.file);
    bool line_is_pc = frame.line == 0;
    if (line_is_pc) {
        frame.file = UNKNOWN_SOURCE;
        frame.line = at.pc;
    }
    if (!namer->mapping || !restore(namer, &frame, line_is_pc)) {
        namer->carry = 0;
        namer->visit(namer->context, &frame);
    }
}

bool dex_namer_visit(struct dex_namer *namer, uintptr_t dex_pc)
{
    struct dex_position position;
    bool found = dex_copies_find(&namer->held, dex_pc, &position);
    if (found)
        visit_position(namer, position);
    else
        namer->carry = 0;
    return found;
}

void dex_namer_end(struct dex_namer *namer)
{
    dex_copy_release(namer->held);
    namer->held = NULL;
}
