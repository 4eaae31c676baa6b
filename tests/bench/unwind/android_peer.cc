// libunwindstack, which Debian ships inside Android's libbacktrace, in the form of backtrace(3).
// The maps are read once, and no frame is named.
#include <backtrace/Backtrace.h>
#include <backtrace/BacktraceMap.h>

#include <unistd.h>

extern "C" int android_backtrace(void **pcs, int max)
{
    static Backtrace *const backtrace = [] {
        BacktraceMap *map = BacktraceMap::Create(getpid());
        map->SetResolveNames(false);
        return Backtrace::Create(BACKTRACE_CURRENT_PROCESS, BACKTRACE_CURRENT_THREAD, map);
    }();
    backtrace->Unwind(0);
    int count = 0;
    for (const backtrace_frame_data_t &frame : *backtrace)
        if (count < max)
            pcs[count++] = reinterpret_cast<void *>(frame.pc);
    return count;
}
