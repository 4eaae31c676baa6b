/* What the command knows of Ruby. */
#include "runtime/adapters/runtime_facts.h"

const struct runtime_facts ruby_facts = {
    .title = "Ruby",
    .modules = {"libruby"},
    .abort_reason = "[BUG] ",
    .abort_report = "\n-- Control frame information",
};
