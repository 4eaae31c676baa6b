/* Tells apart the kinds of code that ocamlopt links into one module, and reads the frame tables
 * that it leaves for the collector. All but ocaml_code_survey is async-signal-safe. */
#pragma once

#include "ocaml_runtime.h"

enum ocaml_code {
    OCAML_CODE_ELSEWHERE, /* in another module */
    OCAML_CODE_STUB,      /* C that is not the runtime's */
    OCAML_CODE_RUNTIME,
    OCAML_CODE_GLUE, /* leads from OCaml to C and back, or applies a closure */
    OCAML_CODE_COMPILED,
};

/* frame_descr. There is one for each return address at which the collector may run. */
struct ocaml_descriptor {
    uintptr_t return_address;
    uint16_t size_and_flags;
    uint16_t live_count;
    uint16_t live[];
};

/* Returns false if the module lacks the tables. */
bool ocaml_code_survey(void);

enum ocaml_code ocaml_code_at(uintptr_t address);

/* Null if the collector cannot run in the call that `frame` makes, or it makes none. */
const struct ocaml_descriptor *ocaml_descriptor_of(const struct shake_frame *frame);

void ocaml_descriptors_visit(void (*visit)(const struct ocaml_descriptor *, void *), void *context);

size_t ocaml_descriptor_frame_bytes(const struct ocaml_descriptor *descriptor);

/* The source positions of the call, innermost first, or null if the compiler has left none. */
const uint32_t *ocaml_descriptor_positions(const struct ocaml_descriptor *descriptor);

/* How many of the innermost frames have been called by caml_program, which starts each module. */
size_t ocaml_frames_inside_program(struct native_stack stack);
