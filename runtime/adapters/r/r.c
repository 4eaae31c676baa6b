/* GNU R 4: where its allocations are seen, and which of them are stressed. */
#include "r_collect.h"
#include "r_frames.h"
#include "r_tracking.h"
#include "runtime/adapters/entry_points.h"
#include "runtime/adapters/interpose.h"
#include "runtime/adapters/objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ALLOCATIONS_AFTER_EXTENSION = 2,
    ROUNDS = 4,
    INTERNAL_CHARACTERS = 73, /* the type that mkChar asks for */
};

struct r_api r;

/* From the end of setup_Rmainloop, under `gc` and `sites`. */
static bool observed;

static const char *attach(const struct module *runtime)
{
    r.module = runtime;
#define LOAD(name, address)                                                                        \
    r.name = (address);                                                                            \
    if (!r.name)                                                                                   \
        return "this version is not supported (4.0 to 4.6 are): it does not export " #name;
#define LOAD_FUNCTION(result, name, parameters) LOAD(name, adapter_symbol(runtime, #name))
#define LOAD_VARIABLE(name) LOAD(name, adapter_variable(runtime, #name))
    R_FUNCTIONS(LOAD_FUNCTION)
    R_VARIABLES(LOAD_VARIABLE)
#undef LOAD_VARIABLE
#undef LOAD_FUNCTION
#undef LOAD
    return NULL;
}

/* Reads the version of the base package, which is R's own. Asking R would allocate, and so move the
 * points at which it takes new pages from malloc. Those are sites. */
static bool read_version(int numbers[3])
{
    char path[PATH_MAX], text[64] = "";
    snprintf(path, sizeof path, "%s/library/base/DESCRIPTION", getenv("R_HOME") ?: "");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *next = read(file, text, sizeof text - 1) > 0 ? strstr(text, "Version:") : NULL;
    close(file);
    for (int i = 0; next && i < 3; i++)
        numbers[i] = (next = strpbrk(next, ":.")) ? (int)strtol(++next, NULL, 10) : 0;
    return next != NULL;
}

static void judge_version(bool passed_checks)
{
    static char text[128];
    int version[3] = {0};
    bool is_known = read_version(version);
    int length = is_known ? sprintf(text, "R version %d.%d.%d", version[0], version[1], version[2])
                          : sprintf(text, "this version");
    snprintf(text + length, sizeof text - (size_t)length, " %s",
             passed_checks ? "is untested (4.0 to 4.6 are tested), but passed the checks"
                           : "is not supported (4.0 to 4.6 are)");
    if (!passed_checks)
        adapter_decline(&r_adapter, text);
    else if (version[0] != 4 || version[1] > 6)
        adapter_note(&r_adapter, text);
}

/* The `R` command and every program that embeds R start it here. */
INTERPOSE(r_adapter, void, setup_Rmainloop, (void))
{
    REAL(setup_Rmainloop)();
    if (!adapter_is_attached(&r_adapter))
        return;
    bool passed = r_frames_prepare() && (adapter_host.mode != AGENT_GC || r_collect_prepare());
    judge_version(passed);
    observed = passed && adapter_host.observing;
}

static void before_allocation(const struct call *call, size_t bytes, const r_object *kept,
                              int count)
{
    struct injection injection = adapter_allocation(&r_adapter, call, bytes);
    if (injection.collections)
        r_collect(injection, kept, count);
    if (bytes > R_DATA + R_LARGEST_NODE_DATA)
        object_guard_buffer(injection);
}

/* 0 for the types that are made of pairs, or are no vectors at all. */
static size_t item_bytes(unsigned type)
{
    switch (type) {
    case R_BYTES:
    case INTERNAL_CHARACTERS:
        return 1;
    case R_LOGICALS:
    case R_INTEGERS:
        return sizeof(int);
    case R_DOUBLES:
    case R_STRINGS:
    case R_LIST:
    case R_EXPRESSIONS:
        return sizeof(double);
    case R_COMPLEXES:
        return 2 * sizeof(double);
    default:
        return 0;
    }
}

INTERPOSE(r_adapter, r_object, Rf_allocVector3, (unsigned type, ptrdiff_t length, void *allocator))
{
    if (observed && item_bytes(type) && length >= 0)
        before_allocation(THIS_CALL(), R_DATA + (size_t)length * item_bytes(type), NULL, 0);
    RETURN_MADE(observed, r_object_made, REAL(Rf_allocVector3)(type, length, allocator));
}

INTERPOSE(r_adapter, r_object, Rf_cons, (r_object head, r_object tail))
{
    if (observed)
        before_allocation(THIS_CALL(), R_PAIR_BYTES, (r_object[]){head, tail}, 2);
    RETURN_MADE(observed, r_object_made, REAL(Rf_cons)(head, tail));
}

INTERPOSE(r_adapter, r_object, Rf_NewEnvironment,
          (r_object names, r_object values, r_object parent))
{
    if (observed)
        before_allocation(THIS_CALL(), R_PAIR_BYTES, (r_object[]){names, values, parent}, 3);
    RETURN_MADE(observed, r_object_made, REAL(Rf_NewEnvironment)(names, values, parent));
}

INTERPOSE(r_adapter, r_object, Rf_allocSExp, (unsigned type))
{
    if (observed && type != R_NIL)
        before_allocation(THIS_CALL(), R_PAIR_BYTES, NULL, 0);
    RETURN_MADE(observed, r_object_made, REAL(Rf_allocSExp)(type));
}

INTERPOSE(r_adapter, r_object, Rf_allocS4Object, (void))
{
    if (observed)
        before_allocation(THIS_CALL(), R_PAIR_BYTES, NULL, 0);
    RETURN_MADE(observed, r_object_made, REAL(Rf_allocS4Object)());
}

/* A package may also call a routine from C, where it knows that nothing is allocated. */
static void routine_entered(const struct call *call, struct thunk_call *passage)
{
    (void)passage;
    if (adapter_module_holds(r.module, call_outer_pc(call)))
        before_allocation(call, 0, NULL, 0);
}

/* R_CallMethodDef. A table ends with a null name. */
struct routine {
    const char *name;
    void *function;
    int arity;
};

/* A copy of `table` that leads through entry points, for the caller to free; or null. */
static struct routine *wrap_routines(const struct routine *table)
{
    if (!table || !observed || adapter_host.mode != AGENT_GC)
        return NULL;
    size_t count = 0;
    while (table[count].name)
        count++;
    struct routine *copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = table[i];
        copy[i].function = entry_point_wrap(&r_adapter, table[i].function, routine_entered);
    }
    return copy;
}

/* R copies the tables. Routines for .C and .Fortran are given no objects to lose. */
INTERPOSE(r_adapter, int, R_registerRoutines,
          (void *library, const void *c, const struct routine *call, const void *fortran,
           const struct routine *external))
{
    struct routine *call_copy = wrap_routines(call), *external_copy = wrap_routines(external);
    int result = REAL(R_registerRoutines)(library, c, call_copy ? call_copy : call, fortran,
                                          external_copy ? external_copy : external);
    free(call_copy);
    free(external_copy);
    return result;
}

static bool is_function(const void *address)
{
    Dl_info found;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(address, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

/* .Call("name") finds a routine that was never registered through this. */
INTERPOSE(r_adapter, void *, R_FindSymbol, (const char *name, const char *package, void *symbol))
{
    void *found = REAL(R_FindSymbol)(name, package, symbol);
    if (!observed || adapter_host.mode != AGENT_GC || !found || !is_function(found))
        return found;
    return entry_point_wrap(&r_adapter, found, routine_entered);
}

/* The `R` command's own executable only starts the main loop. */
static bool is_extension(const struct module *module)
{
    return module != r.module && !adapter_module_imports(module, "Rf_mainloop") &&
           (adapter_module_imports(module, "Rf_") || adapter_module_imports(module, "R_") ||
            fnmatch("*/libs/*.so", module->path, 0) == 0);
}

/* R's own modules and base packages, and what testthat brings into every test run. */
static bool is_bundled(const struct module *module)
{
    static const char *const patterns[] = {
        "*/R/modules/*",
        "*/libs/@(grDevices|graphics|grid|methods|parallel|splines|stats|tcltk|tools|utils).so",
        "*/libs/@(brio|cli|diffobj|digest|fansi|glue|magrittr|rlang|testthat|utf8|vctrs).so",
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (fnmatch(patterns[i], module->path, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* Whether R may collect shows only when it is tried. */
static unsigned plan(struct chance chance)
{
    (void)chance;
    return COLLECT_MINOR | COLLECT_MAJOR;
}

/* R tells its heap's size only in a collection, so it is guessed. The base package alone fills a
 * part of it, and a test framework the rest. */
static struct collection_costs costs(uint64_t allocations)
{
    const uint64_t least_nodes = 100000, most_nodes = 1000000;
    uint64_t nodes = least_nodes + (allocations / 2 < most_nodes ? allocations / 2 : most_nodes);
    return (struct collection_costs){.minor = 3 * nodes, .major = 50 * nodes};
}

const struct adapter r_adapter = {
    .name = "R",
    .marker = "setup_Rmainloop",
    .inner_calls = {IN_EVERY_MODE, "setup_Rmainloop", INLINED_CALLS_NOTE},
    .attach = attach,
    .has_extensions = true,
    .plan = plan,
    .costs = costs,
    .rounds = ROUNDS,
    .is_extension = is_extension,
    .is_bundled = is_bundled,
    .allocations_after_extension = ALLOCATIONS_AFTER_EXTENSION,
    .samples_hits = true,
    .walk = r_frames_walk,
    .name_frame = r_frames_name,
    .locate_frames = r_frames_locate,
    .dump_thread = r_frames_dump,
};
