/* Warm walks through registered code and DEX markers: never stale, and without the lock. */
#include "unit.h"

#include "toy_machine.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stackshake/debuginfo.h>
#include <stackshake/dex_frames.h>
#include <stackshake/unwind.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    WARM_WALKS = 3,
    SMALLEST_FRAME = 16 - TOY_CALL_PUSHES,
    MARKED = 1, /* the frames inside run_stub */
    CALLBACK,
    STUB,
    CALLER,
    DEPTH,
};

static struct shake_frame frames[DEPTH];
static uint8_t *code;
static uintptr_t current_dex_pc;
static volatile bool is_captured;

int capture(const uintptr_t *pc);
int capture_marked(const uintptr_t *pc);
SHAKE_DEX_INTERPRETER(capture_marked, capture);

__attribute__((used)) int capture(const uintptr_t *pc)
{
    (void)pc;
    return shake_capture(NULL, frames, sizeof *frames, DEPTH, NULL) == DEPTH;
}

static void callback(void)
{
    is_captured = capture_marked(&current_dex_pc);
}

static uint64_t register_stub(uint8_t size)
{
    if (!code)
        code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0);
    size_t code_size = toy_emit(code, size, TOY_PROLOGUE_BYTES);
    __builtin___clear_cache((char *)code, (char *)code + code_size);

    uint64_t id;
    struct shake_debuginfo *info = shake_debuginfo_new();
    shake_debuginfo_method(info, "stub", (uintptr_t)code, code_size);
    toy_describe_prologue(info, size);
    assert_int_equal(shake_jit_register(info, 0, &id), 0);
    shake_debuginfo_free(info);
    return id;
}

/* Whether a walk sees the dex pc, and steps over the stub by its CFI. */
__attribute__((noinline)) static bool run_stub(uintptr_t dex_pc, uint8_t size)
{
    current_dex_pc = dex_pc;
    ((void (*)(void (*)(void)))code)(callback);
    return is_captured && frames[MARKED].dex_pc == dex_pc && frames[STUB].origin != 0 &&
           frames[CALLER].sp == frames[STUB].sp + size + TOY_CALL_PUSHES &&
           !(frames[CALLER].flags & SHAKE_FRAME_GUESSED);
}

static void new_code_at_the_same_address_has_its_own_rule(void **state)
{
    (void)state;
    uint32_t last_origin = 0;
    for (uint8_t size = SMALLEST_FRAME; size < 100; size += 16) {
        uint64_t id = register_stub(size);
        for (uintptr_t walk = 1; walk <= WARM_WALKS; walk++) {
            assert_true(run_stub(2 * walk, size));
            assert_int_not_equal(frames[STUB].origin, last_origin);
        }
        last_origin = frames[STUB].origin;
        assert_int_equal(shake_jit_unregister(id), 0);
        run_stub(2, size);
        assert_int_equal(frames[STUB].origin, 0);
    }
}

/* Signals are blocked whenever the isolated library is entered. */
static bool forbid_blocking_signals(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void a_warm_walk_stays_out_of_the_isolated_library(void **state)
{
    (void)state;
    needs_real_kernel("seccomp");
    register_stub(SMALLEST_FRAME);
    pid_t child = fork();
    if (child == 0) {
        bool sound = true;
        for (volatile int walk = 0; walk <= WARM_WALKS; walk++)
            sound &=
                (walk < WARM_WALKS || forbid_blocking_signals()) && run_stub(6, SMALLEST_FRAME);
        _exit(!sound);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_code_at_the_same_address_has_its_own_rule),
        cmocka_unit_test(a_warm_walk_stays_out_of_the_isolated_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
