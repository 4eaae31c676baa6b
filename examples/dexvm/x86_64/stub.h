/* The machine code of an entry stub, which calls method_run(arguments, method). */
#pragma once

#include "vm.h"

#include <stackshake/debuginfo.h>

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

static inline struct stub stub_for(const struct method *method)
{
    return (struct stub){
        .align_stack = {0x48, 0x83, 0xec, 8},
        .load_method = {0x48, 0xbe},
        .method = method,
        .load_target = {0x48, 0xb8},
        .target = method_run,
        .call = {0xff, 0xd0},
        .restore_stack = {0x48, 0x83, 0xc4, 8},
        .ret = 0xc3,
    };
}

static inline void stub_describe_frame(struct shake_debuginfo *info)
{
    shake_cfi_cfa(info, offsetof(struct stub, load_method), SHAKE_RSP, 16);
    shake_cfi_cfa(info, offsetof(struct stub, ret), SHAKE_RSP, 8);
}
