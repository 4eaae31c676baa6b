/* Generates each method's entry stub, and describes it to unwinders and debuggers. A stub only
 * calls the interpreter; this is where a JIT would put compiled code. */
#include "vm.h"

#include <stackshake/debuginfo.h>
#include <sys/mman.h>

struct __attribute__((packed)) stub {
    uint8_t align_stack[4]; /* sub $8, %rsp */
    uint8_t load_method[2]; /* movabs $method, %rsi */
    const struct method *method;
    uint8_t load_target[2]; /* movabs $target, %rax */
    value (*target)(const value *, const struct method *);
    uint8_t call[2];          /* call *%rax */
    uint8_t restore_stack[4]; /* add $8, %rsp */
    uint8_t ret;
};

static void describe(struct shake_debuginfo *info, const struct stub *stub)
{
    const struct shake_dex_method *definition = stub->method->definition;
    char method_name[METHOD_NAME_BYTES], name[METHOD_NAME_BYTES + sizeof "entry of "];
    shake_dex_method_name(program.dex, definition, SHAKE_DEX_NAME_JAVA, method_name,
                          sizeof method_name);
    snprintf(name, sizeof name, "entry of %s", method_name);
    shake_debuginfo_method(info, name, (uintptr_t)stub, sizeof *stub);

    const char *file;
    uint32_t line = shake_dex_line(program.dex, definition, 0, &file);
    if (file && line)
        shake_debuginfo_line(info, 0, file, line);
    shake_cfi_cfa(info, offsetof(struct stub, load_method), SHAKE_RSP, 16);
    shake_cfi_cfa(info, offsetof(struct stub, ret), SHAKE_RSP, 8);
}

void stubs_generate(void)
{
    size_t size = program.method_count * sizeof(struct stub);
    struct stub *stubs =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stubs == MAP_FAILED)
        refuse("out of memory");

    struct shake_debuginfo *info = shake_debuginfo_new();
    for (uint32_t i = 0; i < program.method_count; i++) {
        struct method *method = &program.methods[i];
        if (!method->definition)
            continue;
        stubs[i] = (struct stub){
            .align_stack = {0x48, 0x83, 0xec, 8},
            .load_method = {0x48, 0xbe},
            .method = method,
            .load_target = {0x48, 0xb8},
            .target = method_run,
            .call = {0xff, 0xd0},
            .restore_stack = {0x48, 0x83, 0xc4, 8},
            .ret = 0xc3,
        };
        method->entry = (method_entry *)&stubs[i];
        describe(info, &stubs[i]);
    }
    if (mprotect(stubs, size, PROT_READ | PROT_EXEC) != 0)
        refuse("this system does not allow generated code");
    if (shake_jit_register(info, 0, NULL) != 0)
        refuse("cannot register the stubs: %s", shake_debuginfo_error(info));
    shake_debuginfo_free(info);
}
