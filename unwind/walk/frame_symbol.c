/* Names frames from inside the process. The isolated library does the work. */
#include "frame_symbol.h"

#include "rule_cache.h"
#include "unwind/isolation/isolated_call.h"

static void ask_origin(const struct isolated_library *library, void *argument)
{
    struct shake_frame *frame = argument;
    frame->origin = library->find_jit_origin(frame_address(frame));
}

struct shake_frame frame_of_return_address(uintptr_t pc)
{
    struct rule rule = rule_cache_find(pc);
    struct shake_frame frame = {.pc = pc, .origin = rule.module};
    if (rule.kind == RULE_SIGNAL || rule.kind == RULE_ENTRY)
        frame.flags = SHAKE_FRAME_EXACT_PC;
    if (rule.kind == RULE_GENERATED) {
        frame.flags = SHAKE_FRAME_GENERATED;
        isolated_call(ask_origin, &frame);
    }
    return frame;
}

struct question {
    const struct shake_frame *frame;
    const struct module *module;
    const char *name;
    void *buffer;
    size_t size;
    uintptr_t offset;
    size_t answer;
};

static void ask_symbol(const struct isolated_library *library, void *argument)
{
    struct question *question = argument;
    question->answer = library->frame_symbol(module_of_frame(question->frame), question->frame,
                                             question->buffer, question->size, &question->offset);
}

bool frame_symbol(const struct shake_frame *frame, char *name, size_t size, uintptr_t *offset)
{
    struct question question = {.frame = frame, .buffer = name, .size = size};
    if (size > 0)
        isolated_call(ask_symbol, &question);
    if (offset)
        *offset = question.offset;
    return question.answer;
}

static void ask_image(const struct isolated_library *library, void *argument)
{
    struct question *question = argument;
    question->answer = library->frame_jit_image(question->frame, question->buffer, question->size);
}

size_t frame_jit_image(const struct shake_frame *frame, void *buffer, size_t size)
{
    struct question question = {.frame = frame, .buffer = buffer, .size = size};
    if (frame->origin >= MODULE_LIMIT)
        isolated_call(ask_image, &question);
    return question.answer;
}

static void ask_addresses(const struct isolated_library *library, void *argument)
{
    struct question *question = argument;
    question->answer =
        library->find_loaded_symbol(question->name, question->buffer, question->size);
}

size_t loaded_symbol_find(const char *name, uintptr_t *addresses, size_t max)
{
    struct question question = {.name = name, .buffer = addresses, .size = max};
    isolated_call(ask_addresses, &question);
    return question.answer;
}

static void ask_definition(const struct isolated_library *library, void *argument)
{
    struct question *question = argument;
    question->answer = library->find_definition(question->module, question->name);
}

uintptr_t module_symbol_find(const struct module *module, const char *name)
{
    struct question question = {.module = module, .name = name};
    isolated_call(ask_definition, &question);
    return question.answer;
}

static void ask_function(const struct isolated_library *library, void *argument)
{
    struct question *question = argument;
    question->answer = library->find_function(question->offset, question->buffer);
}

size_t module_function_find(uintptr_t address, uintptr_t *start)
{
    struct question question = {.offset = address, .buffer = start};
    isolated_call(ask_function, &question);
    return question.answer;
}
