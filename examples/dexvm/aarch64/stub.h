/* The machine code of an entry stub, which calls method_run(arguments, method). */
#pragma once

#include "vm.h"

#include <stackshake/debuginfo.h>

struct stub {
    uint32_t save_link;    /* str x30, [sp, #-16]! */
    uint32_t load_method;  /* ldr x1, method */
    uint32_t load_target;  /* ldr x16, target */
    uint32_t call;         /* blr x16 */
    uint32_t restore_link; /* ldr x30, [sp], #16 */
    uint32_t ret;
    const struct method *method;
    value (*target)(const value *, const struct method *);
};

static inline struct stub stub_for(const struct method *method)
{
    return (struct stub){
        .save_link = 0xf81f0ffe,
        .load_method = 0x580000a1,
        .load_target = 0x580000d0,
        .call = 0xd63f0200,
        .restore_link = 0xf84107fe,
        .ret = 0xd65f03c0,
        .method = method,
        .target = method_run,
    };
}

static inline void stub_describe_frame(struct shake_debuginfo *info)
{
    shake_cfi_cfa(info, offsetof(struct stub, load_method), SHAKE_SP, 16);
    shake_cfi_saved(info, offsetof(struct stub, load_method), SHAKE_X30, -16);
    shake_cfi_cfa(info, offsetof(struct stub, ret), SHAKE_SP, 0);
    shake_cfi_restored(info, offsetof(struct stub, ret), SHAKE_X30);
}
