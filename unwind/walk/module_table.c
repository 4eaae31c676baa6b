/* The table of modules. The isolated library discovers them. */
#include "module_table.h"

#include "unwind/isolation/isolated_call.h"

const struct module *module_table[MODULE_LIMIT];
uint64_t module_salts[MODULE_LIMIT];

const struct module *module_table_find(const struct isolated_library *library, uintptr_t address)
{
    const struct module *module = library->find_module(address);
    if (module && !module_table[module->index]) {
        module_salts[module->index] = module->identity - module->bias;
        module_table[module->index] = module;
    }
    return module;
}

const struct module *module_of_frame(const struct shake_frame *frame)
{
    return frame->origin < MODULE_LIMIT ? module_table[frame->origin] : NULL;
}

struct module_request {
    uintptr_t address;
    const struct module *module;
    int descriptor;
};

static void find(const struct isolated_library *library, void *argument)
{
    struct module_request *request = argument;
    request->module = module_table_find(library, request->address);
}

const struct module *module_at(uintptr_t address)
{
    struct module_request request = {.address = address};
    isolated_call(find, &request);
    return request.module;
}

static void open_file(const struct isolated_library *library, void *argument)
{
    struct module_request *request = argument;
    request->descriptor = library->open_module(request->module);
}

int module_open(const struct module *module)
{
    struct module_request request = {.module = module, .descriptor = -1};
    isolated_call(open_file, &request);
    return request.descriptor;
}
