/* The names of the reasons why a walk stops. Results files store them. */
#include <stackshake/unwind.h>

const char *shake_end_name(enum shake_end end)
{
    static const char *const names[] = {
        [SHAKE_END_COMPLETE] = "complete",
        [SHAKE_END_TRUNCATED] = "truncated",
        [SHAKE_END_NO_UNWIND_INFO] = "no-unwind-info",
        [SHAKE_END_BAD_UNWIND_INFO] = "bad-unwind-info",
        [SHAKE_END_BAD_STACK] = "bad-stack",
        [SHAKE_END_BAD_RETURN] = "bad-return",
        [SHAKE_END_NEEDS_REGISTER] = "needs-register",
        [SHAKE_END_NOT_READY] = "not-ready",
        [SHAKE_END_NO_RESOURCES] = "no-resources",
        [SHAKE_END_STACK_SWITCH] = "stack-switch",
    };
    return (size_t)end < sizeof names / sizeof *names ? names[end] : "unknown";
}
