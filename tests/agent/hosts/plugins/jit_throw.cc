/* Registers generated code with libgcc, allocates below it and throws through it. */
#include "../host.h"
#include "host_code.h"

#include <string.h>
#include <unwind.h>

extern "C" void __register_frame(void *);
extern "C" void __deregister_frame(void *);

static void callback()
{
    victim_alloc();
    throw 7;
}

extern "C" int plugin_run(void (*)())
{
    alignas(8) static unsigned char frame[] = {
        /* CIE */
        20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, RELAY_CIE,
        /* FDE: start address (filled in below), length, and program */
        36, 0, 0, 0, 28, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, sizeof described_relay, 0, 0, 0, 0, 0, 0,
        0, 0, RELAY_PROGRAM,
        /* end of table */
        0, 0, 0, 0};
    int caught = 0;
    void *page =
        mmap(nullptr, REAL_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, described_relay, sizeof described_relay);
    __builtin___clear_cache((char *)page, (char *)page + sizeof described_relay);
    mprotect(page, REAL_PAGE, PROT_READ | PROT_EXEC);
    memcpy(frame + 32, &page, sizeof page);
    __register_frame(frame);
    /* The first search sorts the new table, allocating with libgcc's lock held. */
    _Unwind_FindEnclosingFunction((char *)page + 1);
    try {
        ((void (*)(void (*)()))page)(callback);
    } catch (int value) {
        caught = value;
    }
    __deregister_frame(frame);
    return caught;
}
