/* Generates a method's register map: runs the kinds of its registers along every path until they
 * settle. They are kept only at "stations", which are the GC points and the places where paths
 * meet. */
#include "type_flow.h"

#include "register_kinds.h"
#include "register_map_format.h"
#include "runtime/dex/file/dex_tries.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_REGISTERS = 8 * MAP_MAX_WIDTH,
    MAX_CODE_UNITS = UINT16_MAX,
    /* What an edge or a code unit costs, beside the registers that are merged. */
    EDGE_WORK = 16,
};

enum unit_flags {
    UNIT_INSTRUCTION = 1 << 0,
    UNIT_STATION = 1 << 1,
    UNIT_REACHED = 1 << 2,
};

/* What is known about one code unit of the method. */
struct unit {
    uint16_t station;
    uint16_t site;
    uint8_t flags;
};

struct flow {
    const struct shake_dex *dex;
    const struct shake_dex_method *method;
    struct shake_format_error *error;
    struct dex_tries tries;
    struct register_state state;
    struct unit *units;
    uint8_t *pending; /* for each code unit: the station there has changed since it was run */
    register_kind *stations;
    size_t station_count, gc_point_count;
    int64_t budget;
};

typedef bool edge_visitor(struct flow *flow, uint32_t target);

static bool refuse_instruction(const struct flow *flow, uint32_t pc, const char *reason)
{
    return dex_refuse_at(flow->dex, flow->error, flow->method->code + pc, reason);
}

static struct dex_opcode opcode_at(const struct flow *flow, uint32_t pc)
{
    return dex_opcodes[(uint8_t)flow->method->code[pc]];
}

static bool is_instruction(const struct flow *flow, uint32_t pc)
{
    return pc < flow->method->code_units && flow->units[pc].flags & UNIT_INSTRUCTION;
}

static bool is_gc_point(const struct flow *flow, uint32_t pc)
{
    return is_instruction(flow, pc) && opcode_at(flow, pc).flags & OPCODE_GC_POINT;
}

static register_kind *station_at(const struct flow *flow, uint32_t pc)
{
    return flow->stations + (size_t)flow->units[pc].station * flow->state.count;
}

static bool spend(struct flow *flow, uint32_t work)
{
    flow->budget -= work;
    return flow->budget >= 0 ||
           refuse_instruction(flow, 0, "the code has too many paths to follow");
}

static bool follow(struct flow *flow, uint32_t pc, uint32_t target, edge_visitor *visit)
{
    if (!is_instruction(flow, target))
        return refuse_instruction(flow, pc, "an instruction leads to where no instruction starts");
    return spend(flow, EDGE_WORK + flow->state.count) && visit(flow, target);
}

static bool follow_handlers(struct flow *flow, uint32_t pc, edge_visitor *visit)
{
    struct dex_handlers handlers = dex_tries_find(&flow->tries, pc);
    for (uint32_t target; dex_handlers_next(&handlers, &target);)
        if (!follow(flow, pc, target, visit))
            return false;
    return !handlers.bytes.failed ||
           refuse_instruction(flow, pc, "an instruction's exception handlers are damaged");
}

static bool follow_switch(struct flow *flow, uint32_t pc, edge_visitor *visit)
{
    const uint16_t *code = flow->method->code;
    uint32_t table = pc + dex_load_pair(code + pc + 1);
    if (!is_instruction(flow, table) ||
        (code[table] != PAYLOAD_PACKED_SWITCH && code[table] != PAYLOAD_SPARSE_SWITCH))
        return refuse_instruction(flow, pc, "a switch has no table");

    size_t count = code[table + 1];
    size_t keys = code[table] == PAYLOAD_PACKED_SWITCH ? 1 : count;
    const uint16_t *offsets = code + table + 2 + 2 * keys;
    for (size_t i = 0; i < count; i++)
        if (!follow(flow, pc, pc + dex_load_pair(offsets + 2 * i), visit))
            return false;
    return true;
}

static bool follow_jumps(struct flow *flow, uint32_t pc, edge_visitor *visit)
{
    const uint16_t *code = flow->method->code + pc;
    struct dex_opcode opcode = opcode_at(flow, pc);
    if (opcode.flags & OPCODE_SWITCHES)
        return follow_switch(flow, pc, visit);
    if (!(opcode.flags & OPCODE_BRANCHES))
        return true;
    int32_t offset = opcode.units == 1   ? (int16_t)code[0] >> 8
                     : opcode.units == 2 ? (int16_t)code[1]
                                         : (int32_t)dex_load_pair(code + 1);
    return follow(flow, pc, pc + (uint32_t)offset, visit);
}

static bool make_station(struct flow *flow, uint32_t pc)
{
    struct unit *unit = &flow->units[pc];
    if (!(unit->flags & UNIT_STATION))
        unit->station = (uint16_t)flow->station_count++;
    unit->flags |= UNIT_STATION;
    return true;
}

static bool find_instructions(struct flow *flow)
{
    uint16_t sites = method_is_constructor(flow->dex, flow->method->id);
    for (uint32_t pc = 0, units; pc < flow->method->code_units; pc += units) {
        units = dex_instruction_units(flow->dex, flow->method, pc, flow->error);
        if (!units)
            return false;
        flow->units[pc].flags = UNIT_INSTRUCTION;
        if (opcode_at(flow, pc).effect == EFFECT_NEW_INSTANCE)
            flow->units[pc].site = sites++;
    }
    return true;
}

static bool find_stations(struct flow *flow)
{
    make_station(flow, 0);
    for (uint32_t pc = 0; pc < flow->method->code_units; pc++) {
        if (!is_gc_point(flow, pc))
            continue;
        flow->gc_point_count++;
        make_station(flow, pc);
        if (opcode_at(flow, pc).flags & OPCODE_THROWS && !follow_handlers(flow, pc, make_station))
            return false;
        if (!follow_jumps(flow, pc, make_station))
            return false;
    }
    if (!spend(flow, (uint32_t)flow->station_count * flow->state.count))
        return false;
    flow->stations = calloc(flow->station_count * flow->state.count + 1, sizeof *flow->stations);
    return flow->stations || refuse_instruction(flow, 0, OUT_OF_MEMORY);
}

/* Brings the current registers to the station at `pc`. */
static bool arrive(struct flow *flow, uint32_t pc)
{
    register_kind *station = station_at(flow, pc);
    bool first = !(flow->units[pc].flags & UNIT_REACHED), changed = first;
    for (uint32_t i = 0; i < flow->state.count; i++) {
        register_kind kind = flow->state.kinds[i];
        if (!first)
            kind = kind_merge(kind, station[i]);
        changed |= kind != station[i];
        station[i] = kind;
    }
    flow->units[pc].flags |= UNIT_REACHED;
    flow->pending[pc] |= changed;
    return true;
}

/* Runs from the station at `pc` to the next. Handlers get the registers from before a throw. */
static bool run_from(struct flow *flow, uint32_t pc)
{
    memcpy(flow->state.kinds, station_at(flow, pc), flow->state.count * sizeof(register_kind));
    flow->state.result = KIND_REFERENCE;
    for (;; flow->budget--) {
        struct dex_opcode opcode = opcode_at(flow, pc);
        if (opcode.flags & OPCODE_THROWS && !follow_handlers(flow, pc, arrive))
            return false;
        if (!register_state_step(&flow->state, flow->method->code + pc, flow->units[pc].site))
            return refuse_instruction(flow, pc, "an instruction's register or index is too large");
        if (!follow_jumps(flow, pc, arrive))
            return false;
        if (opcode.flags & OPCODE_STOPS)
            return true;

        uint32_t next = pc + opcode.units;
        if (!is_instruction(flow, next) || flow->units[next].flags & UNIT_STATION)
            return follow(flow, pc, next, arrive);
        pc = next;
    }
}

/* Sweeps forwards again and again, which takes about one sweep for each level of loops. */
static bool settle(struct flow *flow)
{
    if (!register_state_enter(&flow->state, flow->method))
        return refuse_instruction(flow, 0, "a method's arguments do not match its prototype");
    arrive(flow, 0);
    size_t units = flow->method->code_units;
    for (size_t pc = 0;;) {
        uint8_t *next = memchr(flow->pending + pc, true, units - pc);
        if (!next && !(next = memchr(flow->pending, true, pc)))
            return true;
        *next = false;
        pc = (size_t)(next - flow->pending);
        if (!run_from(flow, (uint32_t)pc))
            return false;
    }
}

static struct shake_register_map *encode(const struct flow *flow)
{
    size_t width = (flow->state.count + 7) / 8, count = 0;
    uint16_t *addresses = calloc(flow->gc_point_count + 1, sizeof *addresses + width);
    if (!addresses) {
        refuse_instruction(flow, 0, OUT_OF_MEMORY);
        return NULL;
    }
    uint8_t *vectors = (uint8_t *)(addresses + flow->gc_point_count);
    for (uint32_t pc = 0; pc < flow->method->code_units; pc++) {
        if (!is_gc_point(flow, pc))
            continue;
        const register_kind *kinds = station_at(flow, pc);
        for (uint32_t i = 0; i < flow->state.count; i++)
            vectors[count * width + i / 8] |= (uint8_t)(kind_is_reference(kinds[i]) << i % 8);
        addresses[count++] = (uint16_t)pc;
    }

    enum shake_register_map_format format = flow->method->code_units <= UINT8_MAX
                                                ? SHAKE_REGISTER_MAP_COMPACT8
                                                : SHAKE_REGISTER_MAP_COMPACT16;
    struct shake_register_map *map =
        shake_register_map_encode(format, width, count, addresses, vectors, flow->error);
    free(addresses);
    if (map)
        shake_register_map_compress(map);
    return map;
}

static bool analyse(struct flow *flow)
{
    if (!flow->units || !flow->pending)
        return refuse_instruction(flow, 0, OUT_OF_MEMORY);
    if (flow->dex->is_odex)
        return refuse_instruction(flow, 0, "quickened code hides the types that a map needs");
    if (flow->tries.handlers.failed)
        return refuse_instruction(flow, 0, "a method's try ranges run past the end of the file");
    return spend(flow, EDGE_WORK * flow->method->code_units) && find_instructions(flow) &&
           find_stations(flow) && settle(flow);
}

struct shake_register_map *type_flow_map(const struct shake_dex *dex,
                                         const struct shake_dex_method *method, int64_t *budget,
                                         struct shake_format_error *error)
{
    if (method->code_units == 0 || method->code_units > MAX_CODE_UNITS ||
        method->registers > MAX_REGISTERS)
        return shake_register_map_encode(SHAKE_REGISTER_MAP_NONE, 0, 0, NULL, NULL, error);

    register_kind kinds[MAX_REGISTERS];
    struct flow flow = {
        .dex = dex,
        .method = method,
        .error = error,
        .budget = *budget,
        .tries = dex_tries_of(dex, method),
        .state = {.dex = dex, .kinds = kinds, .count = method->registers},
        .units = calloc(method->code_units, sizeof *flow.units),
        .pending = calloc(method->code_units, sizeof *flow.pending),
    };
    struct shake_register_map *map = analyse(&flow) ? encode(&flow) : NULL;
    *budget = flow.budget;
    free(flow.stations);
    free(flow.pending);
    free(flow.units);
    return map;
}

struct shake_register_map *shake_dex_register_map(const struct shake_dex *dex,
                                                  const struct shake_dex_method *method,
                                                  struct shake_format_error *error)
{
    return type_flow_map(dex, method, &(int64_t){TYPE_FLOW_BUDGET}, error);
}
