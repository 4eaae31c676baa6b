/* Registers generated code with libgcc, allocates below it and throws through it. */
#include "../host.h"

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
    /* sub $24,%rsp; call *%rdi; add $24,%rsp; ret */
    static const unsigned char code[] = {0x48, 0x83, 0xec, 24, 0xff, 0xd7,
                                         0x48, 0x83, 0xc4, 24, 0xc3};
    alignas(8) static unsigned char frame[] = {
        /* CIE: CFA is rsp+8, return address at CFA-8 */
        20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1, 0, 0,
        /* FDE: start address (filled in below), length, then the two stack adjustments */
        28, 0, 0, 0, 28, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, sizeof code, 0, 0, 0, 0, 0, 0, 0, 0, 0x44,
        0x0e, 32, 0x46, 0x0e, 8, 0,
        /* end of table */
        0, 0, 0, 0};
    int caught = 0;
    void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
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
