/* Generates each method's entry stub, and describes it to unwinders and debuggers. A stub only
 * calls the interpreter; this is where a JIT would put compiled code. */
#include "stub.h"
#include "vm.h"

#include <stackshake/debuginfo.h>
#include <sys/mman.h>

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
    stub_describe_frame(info);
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
        stubs[i] = stub_for(method);
        method->entry = (method_entry *)&stubs[i];
        describe(info, &stubs[i]);
    }
    __builtin___clear_cache((char *)stubs, (char *)stubs + size);
    if (mprotect(stubs, size, PROT_READ | PROT_EXEC) != 0)
        refuse("this system does not allow generated code");
    if (shake_jit_register(info, 0, NULL) != 0)
        refuse("cannot register the stubs: %s", shake_debuginfo_error(info));
    shake_debuginfo_free(info);
}
