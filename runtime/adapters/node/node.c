/* Node 18 and later, as one executable or with libnode. docs/node.md says what is stressed.
 *
 * V8 knows each handle that an add-on has. What it does not know are the raw pointers to what its
 * objects own, and those go stale when the object is collected. */
#include "node_api.h"
#include "node_collect.h"
#include "node_direct.h"
#include "node_frames.h"
#include "node_objects.h"
#include "runtime/adapters/interpose.h"
#include "v8_objects.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OLDEST_V8 = 1001,        /* of Node 18.0 */
    NEWEST_TESTED_V8 = 1499, /* Node 26 has 14.6 */
};

struct node_runtime node;

bool node_is_stressed(void)
{
    return adapter_host.mode == AGENT_GC && adapter_is_attached(&node_adapter);
}

static bool find_functions(void)
{
    bool has_all = true;
#define FIND(member, name) has_all &= (node.member = adapter_symbol(node.module, name)) != NULL
    FIND(current_isolate, "_ZN2v87Isolate13TryGetCurrentEv");
    FIND(is_in_context, "_ZN2v87Isolate9InContextEv");
    FIND(after_collection, "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_"
                           "15GCCallbackFlagsEPvES4_S2_");
    FIND(request_collection,
         "_ZN2v87Isolate34RequestGarbageCollectionForTestingENS0_21GarbageCollectionTypeE");
    FIND(measure_heap, "_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE");
    FIND(set_flags, "_ZN2v82V818SetFlagsFromStringEPKc");
    FIND(hash_flags, "_ZN2v814ScriptCompiler20CachedDataVersionTagEv");
    FIND(current_trace,
         "_ZN2v810StackTrace17CurrentStackTraceEPNS_7IsolateEiNS0_17StackTraceOptionsE");
    FIND(trace_length, "_ZNK2v810StackTrace13GetFrameCountEv");
    FIND(trace_frame, "_ZNK2v810StackTrace8GetFrameEPNS_7IsolateEj");
    FIND(frame_function, "_ZNK2v810StackFrame15GetFunctionNameEv");
    FIND(frame_script, "_ZNK2v810StackFrame13GetScriptNameEv");
    FIND(frame_location, "_ZNK2v810StackFrame11GetLocationEv");
    FIND(current_loop, "_ZN4node19GetCurrentEventLoopEPN2v87IsolateE");
    FIND(add_cleanup_hook, "_ZN4node25AddEnvironmentCleanupHookEPN2v87IsolateEPFvPvES3_");
#undef FIND
    return has_all;
}

/* Node tells its own version only to an add-on. Returns null, or why it is declined. */
static const char *check_version(void)
{
    static char reason[80];
    const char *(*get_version)(void) = adapter_symbol(node.module, "_ZN2v82V810GetVersionEv");
    if (!get_version)
        return "this host of Node-API is not Node";
    char *minor;
    unsigned long major = strtoul(get_version(), &minor, 10);
    node.v8_version = (unsigned)(major * 100 + strtoul(minor + 1, NULL, 10));
    if (node.v8_version > NEWEST_TESTED_V8)
        adapter_note(&node_adapter, "this version is untested (18 to 26 are tested)");
    if (node.v8_version >= OLDEST_V8)
        return NULL;
    snprintf(reason, sizeof reason, "Node with V8 %lu is not supported (Node 18 and later are)",
             major);
    return reason;
}

static const char *attach(const struct module *runtime)
{
    node.module = runtime;
    const char *refusal = check_version();
    if (refusal)
        return refusal;
    if (!find_functions() || !v8_objects_prepare() ||
        (adapter_host.mode == AGENT_GC && !node_collect_prepare()))
        return "this build of Node is not supported: it lacks symbols, or compresses pointers";
    node_objects_prepare();
    if (adapter_host.observing)
        node_direct_watch();
    return NULL;
}

/* v8::Isolate::Initialize */
INTERPOSE(node_adapter, void, _ZN2v87Isolate10InitializeEPS0_RKNS0_12CreateParamsE,
          (struct v8_isolate * isolate, const void *parameters))
{
    REAL(_ZN2v87Isolate10InitializeEPS0_RKNS0_12CreateParamsE)(isolate, parameters);
    if (adapter_host.mode != AGENT_IDLE && adapter_is_attached(&node_adapter))
        node_frames_watch(isolate);
}

static struct collection_costs costs(uint64_t allocations)
{
    (void)allocations;
    enum {
        STATISTICS_WORDS = 64, /* four times the size of a v8::HeapStatistics */
        USED_HEAP_SIZE = 4,
        MINOR_NANOSECONDS = 700 * 1000,
        MAJOR_NANOSECONDS_PER_BYTE = 2,
    };
    size_t statistics[STATISTICS_WORDS] = {0};
    node.measure_heap(node.current_isolate(), statistics);
    return (struct collection_costs){.minor = MINOR_NANOSECONDS,
                                     .major = MAJOR_NANOSECONDS_PER_BYTE *
                                              adapter_coarsen(statistics[USED_HEAP_SIZE])};
}

const struct adapter node_adapter = {
    .name = "Node",
    .marker = "napi_module_register",
    .inner_calls = {IN_EVERY_MODE & ~(1 << AGENT_IDLE),
                    "_ZN2v87Isolate10InitializeEPS0_RKNS0_12CreateParamsE", NULL},
    .attach = attach,
    .plan = node_plan,
    .costs = costs,
    .has_extensions = true,
    .is_extension = node_is_add_on,
    .cut = node_cut,
    .walk = node_walk,
    .name_frame = node_name_frame,
    .dump_thread = node_dump_thread,
};
