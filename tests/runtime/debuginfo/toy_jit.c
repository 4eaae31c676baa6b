/* Generates methods that call their argument. */
#include "toy_jit.h"

#include "seeded.h"

#include <sys/mman.h>

enum {
    MAX_METHOD_BYTES = 256,
    METHODS_PER_CLASS = 12,
};

static const char *word(void)
{
    static const char *const words[] = {
        "Account", "Buffer",  "Cache",  "Channel", "Config", "Cursor",  "Entry",  "Event",
        "Field",   "Filter",  "Format", "Handler", "Header", "Index",   "Layout", "Limit",
        "Message", "Node",    "Offset", "Parser",  "Path",   "Request", "Result", "Schema",
        "Session", "Snippet", "State",  "Stream",  "Table",  "Token",   "Value",  "Window"};
    return words[below(sizeof words / sizeof *words)];
}

static void name_method(struct toy_method *method, size_t index)
{
    static const char *const verbs[] = {"get", "set", "read", "write", "find", "on", "to", "check"};
    static char class_name[32];
    if (index % METHODS_PER_CLASS == 0)
        snprintf(class_name, sizeof class_name, "%s%s%zu", word(), word(),
                 index / METHODS_PER_CLASS);
    snprintf(method->name, sizeof method->name, "org.example.app.%s.%s%s%s", class_name,
             verbs[below(sizeof verbs / sizeof *verbs)], word(), word());
    snprintf(method->file, sizeof method->file, "org/example/app/%s.java", class_name);
    method->call_line = (uint32_t)(20 + 25 * (index % METHODS_PER_CLASS) + below(5));
}

static void emit(struct toy_method *method)
{
    unsigned char frame = (unsigned char)(16 - TOY_CALL_PUSHES + 16 * below(7));
    method->frame_size = frame;
    method->call_offset =
        TOY_PROLOGUE_BYTES + 16 + below(200 / TOY_INSTRUCTION_UNIT) * TOY_INSTRUCTION_UNIT;
    method->size = toy_emit(method->code, frame, method->call_offset);
}

struct toy_method *toy_compile(size_t count)
{
    struct toy_method *methods = calloc(count, sizeof *methods);
    unsigned char *code = mmap(NULL, count * MAX_METHOD_BYTES, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!methods || code == MAP_FAILED)
        abort();
    for (size_t i = 0, used = 0; i < count; i++) {
        methods[i].code = code + used;
        name_method(&methods[i], i);
        emit(&methods[i]);
        used += (methods[i].size + 15) / 16 * 16;
    }
    __builtin___clear_cache((char *)code, (char *)code + count * MAX_METHOD_BYTES);
    if (mprotect(code, count * MAX_METHOD_BYTES, PROT_READ | PROT_EXEC) != 0)
        abort();
    return methods;
}

void toy_describe(const struct toy_method *method, struct shake_debuginfo *info)
{
    shake_debuginfo_method(info, method->name, (uintptr_t)method->code, method->size);
    shake_debuginfo_line(info, 0, method->file, method->call_line - 6);
    shake_debuginfo_line(info, TOY_PROLOGUE_BYTES, method->file, method->call_line - 5);
    shake_debuginfo_line(info, method->call_offset / 2 & -(size_t)TOY_INSTRUCTION_UNIT,
                         method->file, method->call_line - 2);
    shake_debuginfo_line(info, method->call_offset, method->file, method->call_line);
    shake_debuginfo_line(info, method->call_offset + TOY_CALL_BYTES, method->file,
                         method->call_line + 1);
    toy_describe_prologue(info, method->frame_size);
    toy_describe_epilogue(info, method->size);
}

void toy_register(struct toy_method *method, unsigned flags)
{
    struct shake_debuginfo *info = shake_debuginfo_new();
    toy_describe(method, info);
    if (shake_jit_register(info, flags, &method->id) != 0) {
        fprintf(stderr, "%s\n", shake_debuginfo_error(info));
        abort();
    }
    shake_debuginfo_free(info);
}
