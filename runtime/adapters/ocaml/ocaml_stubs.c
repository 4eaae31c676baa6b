/* Only the C frames inside the innermost OCaml frame count. While a callback runs, the stub that
 * waits for it stands still, and it has had its collection when it made the call. */
#include "ocaml_stubs.h"

#include "ocaml_calls.h"
#include "runtime/adapters/objects.h"
#include "unwind/patch/detour.h"
#include "unwind/walk/capture.h"

enum {
    MAX_C_FRAMES = 128, /* between an allocation and the OCaml code that has led to it */
    /* OCaml 4 passes a stub's later arguments in the caller's frame, and does not say how many. */
    MAX_STACK_WORDS = 32,
};

static bool is_plugin(const struct module *module)
{
    return module && adapter_symbol(module, "caml_plugin_header");
}

bool ocaml_is_stub_library(const struct module *module)
{
    return module != ocaml.module && adapter_module_imports(module, "caml_") && !is_plugin(module);
}

uintptr_t ocaml_stub_called_by(const struct shake_frame *frame)
{
    const struct ocaml_descriptor *descriptor = ocaml_descriptor_of(frame);
    uintptr_t target = descriptor ? ocaml_call_target(descriptor) : 0;
    return target && ocaml_code_at(target) == OCAML_CODE_STUB ? target : 0;
}

/* A stub that ends in a tail call leaves no frame, so its caller's stands for it. */
const struct shake_frame *ocaml_find_stub(struct native_stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        const struct shake_frame *frame = &stack.frames[i];
        enum ocaml_code code = ocaml_code_at(frame_address(frame));
        if (code == OCAML_CODE_STUB)
            return frame;
        if (code == OCAML_CODE_COMPILED)
            return ocaml_stub_called_by(frame) ? frame : NULL;
    }
    return NULL;
}

bool ocaml_stack_is_scannable(const struct call *call)
{
    struct shake_frame frames[MAX_C_FRAMES];
    struct walk_result walk = capture_frames(call, frames, MAX_C_FRAMES);
    for (size_t i = 0; i < walk.depth; i++) {
        enum ocaml_code code = ocaml_code_at(frame_address(&frames[i]));
        if (code == OCAML_CODE_COMPILED)
            return ocaml_descriptor_of(&frames[i]) != NULL;
        if (code == OCAML_CODE_ELSEWHERE && is_plugin(module_of_frame(&frames[i]))) {
            adapter_note(&ocaml_adapter, "stubs that a Dynlink plugin calls are not stressed");
            return false;
        }
    }
    return walk.end == SHAKE_END_COMPLETE; /* a C program, or a thread that C has started */
}

struct wrapping {
    thunk_hook *after;
    struct dynamic_table module;
    struct patcher patcher;
};

static void wrap_call(const struct ocaml_descriptor *descriptor, void *context)
{
    static uintptr_t relays[THUNK_COUNT];
    struct wrapping *wrapping = context;
    uintptr_t stub = ocaml_call_target(descriptor);
    if (!stub || ocaml_code_at(stub) != OCAML_CODE_STUB)
        return;
    size_t stack_words = ocaml.has_domains ? 0 : MAX_STACK_WORDS;
    size_t thunk = thunk_make((struct thunk_target){thunk_around, (void *)stub, thunk_skip,
                                                    wrapping->after, stack_words});
    if (thunk == THUNK_COUNT)
        return;
    if (!relays[thunk]) {
        extension_noticed(stub, true);
        relays[thunk] = detour_relay(stub, thunks[thunk]);
    }
    if (relays[thunk] && (ocaml.has_domains || ocaml_descriptor_frame_bytes(descriptor) <=
                                                   stack_words * sizeof(ocaml_value)))
        ocaml_call_redirect(&wrapping->patcher, &wrapping->module, descriptor, relays[thunk]);
}

void ocaml_stubs_wrap(thunk_hook *after)
{
    struct wrapping wrapping = {.after = after, .module = adapter_module_table(ocaml.module)};
    ocaml_descriptors_visit(wrap_call, &wrapping);
    patcher_finish(&wrapping.patcher);
}
