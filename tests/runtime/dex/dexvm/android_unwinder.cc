// Preloaded into dexvm, this takes the place of the stress point, and prints the stack there as
// Android's unwinder and ours see it: "android" or "ours", then a pc or "dex:" and a pc per frame.
#include <backtrace/Backtrace.h>
#include <stackshake/unwind.h>

#include <cinttypes>
#include <cstdio>
#include <memory>

// Android lowers the pcs of callers by the shortest instruction's length, and lists a dex pc as a
// frame in a data mapping.
static void print_android(Backtrace &backtrace, uintptr_t first_pc)
{
    const uint64_t most_lowered = 4;
    uint64_t lowered = 0;
    for (const backtrace_frame_data_t &frame : backtrace) {
        if (!lowered && first_pc - frame.pc <= most_lowered)
            lowered = first_pc - frame.pc;
        if (lowered && frame.map.flags & PROT_EXEC)
            printf(" %" PRIx64, frame.pc + lowered);
        else if (lowered)
            printf(" dex:%" PRIx64, frame.pc);
    }
}

extern "C" void shake_stress_point(size_t /*bytes*/)
{
    // Android reads the maps for each stack, so only some are compared.
    const int sampled_one_in = 25;
    static int calls;
    if (calls++ % sampled_one_in != 0)
        return;

    shake_frame frames[100];
    int depth = shake_capture(nullptr, frames, sizeof *frames, 100, nullptr);
    printf("ours");
    for (int i = 1; i < depth; i++) {
        printf(" %" PRIxPTR, frames[i].pc);
        if (frames[i].dex_pc)
            printf(" dex:%" PRIxPTR, frames[i].dex_pc);
    }

    std::unique_ptr<Backtrace> backtrace(
        Backtrace::Create(BACKTRACE_CURRENT_PROCESS, BACKTRACE_CURRENT_THREAD));
    backtrace->Unwind(0);
    printf("\nandroid");
    print_android(*backtrace, reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
    printf("\n");
}
