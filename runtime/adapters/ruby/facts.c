/* What the command knows of Ruby. */
#include "runtime/adapters/runtime_facts.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the sentences span lines */
const struct runtime_facts ruby_facts = {
    .title = "Ruby",
    .modules = "@(libruby*.so*|ruby*([0-9.]))",
    .abort_reason = "[BUG] ",
    .abort_report = "\n-- Control frame information",
    .if_freed =
        {
            [HOLDER_NONE] = "Ruby found no reference to it. If only a pointer into its bytes or "
                            "its struct was left, "
                            "keep it alive with RB_GC_GUARD after the last use of that pointer.",
            [HOLDER_OBJECT] = "The holder does not mark it. Call rb_gc_mark on it in the dmark "
                              "function of the holder's rb_data_type_t.",
            [HOLDER_MARKING_OBJECT] =
                "The holder marks it, but a minor collection skips an old holder that it has not "
                "been told of. Store it with RB_OBJ_WRITE, or drop RUBY_TYPED_WB_PROTECTED.",
            [HOLDER_HEAP] = "Ruby does not look there. Use ALLOCV_N for a temporary array, or let "
                            "an object own the memory and mark it with rb_gc_mark.",
            [HOLDER_GLOBAL] = "Ruby does not look there unless it is told to. Register the "
                              "variable with rb_gc_register_address or rb_global_variable.",
        },
    .if_moved =
        "Compaction moved it while C code kept its old address. Pin it with rb_gc_mark or "
        "rb_gc_register_address, or update the address with rb_gc_location in a dcompact function.",
    .rules = {{"write-barrier", "stores a reference without a write barrier",
               "Its type has RUBY_TYPED_WB_PROTECTED, and once it had grown old, a minor "
               "collection passed over it after this call, and so would free a young object that "
               "it is given. Store with RB_OBJ_WRITE, or call RB_OBJ_WRITTEN afterwards."}},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
