/* Records a method's frame rules, as DW_CFA instructions. */
#include "call_frame.h"
#include "description.h"

#include <inttypes.h>

enum {
    LOW_OPERAND_MAX = 0x3f,  /* some instructions keep their operand in their low six bits */
    DEX1_MAGIC = 0x31584544, /* "DEX1" */
    /* The DEX1 marker is a rule for a register whose value no caller needs. */
    SCRATCH_REGISTER = 0,
};

static void encode_advance(struct byte_sink *rule, uint32_t distance)
{
    if (distance > UINT16_MAX) {
        sink_byte(rule, DW_CFA_advance_loc4);
        sink_integer(rule, distance, 4);
    } else if (distance > UINT8_MAX) {
        sink_byte(rule, DW_CFA_advance_loc2);
        sink_integer(rule, distance, 2);
    } else if (distance > LOW_OPERAND_MAX) {
        sink_byte(rule, DW_CFA_advance_loc1);
        sink_byte(rule, distance);
    } else if (distance > 0) {
        sink_byte(rule, DW_CFA_advance_loc | distance);
    }
}

/* Starts `rule` with the step to `offset`. Returns false if the rule is wrong, or holds for no
 * code: an assembler readily gives one for the end of a method's last instruction. */
static bool rule_begin(struct shake_debuginfo *info, struct byte_sink *rule, size_t offset,
                       unsigned reg)
{
    if (!description_has_method(info))
        return false;
    if (reg >= REGISTER_COUNT)
        description_mistake(info, "there is no register %u", reg);
    else if (offset > info->method.size)
        description_mistake(info, "the frame rule at offset %zu lies past its end", offset);
    else if (offset < info->method.rule_offset)
        description_mistake(info, "the frame rule at offset %zu comes after one at %" PRIu32,
                            offset, info->method.rule_offset);
    if (info->mistaken)
        return false;

    uint32_t distance = (uint32_t)offset - info->method.rule_offset;
    info->method.rule_offset = (uint32_t)offset;
    if (offset == info->method.size)
        return false;
    encode_advance(rule, distance);
    return true;
}

/* The same for a rule on where the caller's `reg` is, which may also be a vector register. */
static bool saving_begin(struct shake_debuginfo *info, struct byte_sink *rule, size_t offset,
                         unsigned reg)
{
    return rule_begin(info, rule, offset, cfi_is_saved_vector(reg) ? REGISTER_SP : reg);
}

static void rule_end(struct shake_debuginfo *info, struct byte_sink *rule)
{
    sink_byte(&info->log, LOG_RULES);
    sink_uleb(&info->log, rule->size);
    sink_bytes(&info->log, rule->bytes, rule->size);
    info->log.failed |= rule->failed;
    sink_free(rule);
}

void shake_cfi_cfa(struct shake_debuginfo *info, size_t offset, unsigned reg, uint32_t distance)
{
    struct byte_sink rule = {0};
    if (!rule_begin(info, &rule, offset, reg))
        return;
    sink_byte(&rule, DW_CFA_def_cfa);
    sink_uleb(&rule, reg);
    sink_uleb(&rule, distance);
    rule_end(info, &rule);
}

void shake_cfi_saved(struct shake_debuginfo *info, size_t offset, unsigned reg, int32_t distance)
{
    struct byte_sink rule = {0};
    if (!saving_begin(info, &rule, offset, reg))
        return;
    if (distance % CFI_DATA_ALIGNMENT != 0)
        description_mistake(info,
                            "register %u is saved at CFA%+" PRId32 ", not at a multiple of %d", reg,
                            distance, -CFI_DATA_ALIGNMENT);
    int32_t slots = distance / CFI_DATA_ALIGNMENT;
    if (slots >= 0 && reg <= LOW_OPERAND_MAX) {
        sink_byte(&rule, DW_CFA_offset | reg);
        sink_uleb(&rule, (uint64_t)slots);
    } else {
        sink_byte(&rule, DW_CFA_offset_extended_sf);
        sink_uleb(&rule, reg);
        sink_sleb(&rule, slots);
    }
    rule_end(info, &rule);
}

void shake_cfi_restored(struct shake_debuginfo *info, size_t offset, unsigned reg)
{
    struct byte_sink rule = {0};
    if (!saving_begin(info, &rule, offset, reg))
        return;
    if (reg <= LOW_OPERAND_MAX) {
        sink_byte(&rule, DW_CFA_restore | reg);
    } else {
        sink_byte(&rule, DW_CFA_restore_extended);
        sink_uleb(&rule, reg);
    }
    rule_end(info, &rule);
}

void shake_cfi_remember_state(struct shake_debuginfo *info, size_t offset)
{
    if (!description_has_method(info))
        return;
    info->method.remembered_states++;
    shake_cfi_raw(info, offset, &(uint8_t){DW_CFA_remember_state}, 1);
}

void shake_cfi_restore_state(struct shake_debuginfo *info, size_t offset)
{
    if (!description_has_method(info))
        return;
    if (info->method.remembered_states-- == 0)
        description_mistake(info, "no state was remembered before offset %zu", offset);
    shake_cfi_raw(info, offset, &(uint8_t){DW_CFA_restore_state}, 1);
}

void shake_cfi_dex_pc(struct shake_debuginfo *info, size_t offset, unsigned reg, int32_t distance)
{
    struct byte_sink rule = {0};
    if (!rule_begin(info, &rule, offset, reg))
        return;
    struct byte_sink expression = {0};
    sink_byte(&expression, DW_OP_const4u);
    sink_integer(&expression, DEX1_MAGIC, 4);
    sink_byte(&expression, DW_OP_drop);
    sink_byte(&expression, DW_OP_bregx);
    sink_uleb(&expression, reg);
    sink_sleb(&expression, distance);

    sink_byte(&rule, DW_CFA_val_expression);
    sink_uleb(&rule, SCRATCH_REGISTER);
    sink_uleb(&rule, expression.size);
    sink_bytes(&rule, expression.bytes, expression.size);
    rule.failed |= expression.failed;
    sink_free(&expression);
    rule_end(info, &rule);
}

void shake_cfi_raw(struct shake_debuginfo *info, size_t offset, const void *bytes, size_t size)
{
    struct byte_sink rule = {0};
    if (!rule_begin(info, &rule, offset, REGISTER_SP))
        return;
    sink_bytes(&rule, bytes, size);
    rule_end(info, &rule);
}
