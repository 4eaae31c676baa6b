/* Keeps, names and surveys R's objects. */
#include "r_tracking.h"

#include "runtime/adapters/objects.h"
#include "unwind/base/memory.h"

/* With one more reference on record, R would copy the object where it now changes it in place. */
static void keep(void *object)
{
    uint16_t *references = (uint16_t *)((r_object)object + R_REFERENCES), count = *references;
    r.R_PreserveObject((r_object)object);
    *references = count;
}

static const char *name_type(unsigned type)
{
    static const char *const names[R_TYPE_MASK + 1] = {
        [R_CHARACTERS] = "CHARSXP",       [R_LOGICALS] = "logical vector",
        [R_INTEGERS] = "integer vector",  [R_DOUBLES] = "double vector",
        [R_COMPLEXES] = "complex vector", [R_STRINGS] = "character vector",
        [R_BYTES] = "raw vector",
    };
    return names[type] ? names[type] : r.Rf_type2char(type);
}

void r_object_made(const struct call *call, r_object object)
{
    unsigned type = *(const uint32_t *)object & R_TYPE_MASK;
    enum object_role role = type == R_NIL ? ROLE_NONE : object_made(&r_adapter, call, object, 0);
    if (role == ROLE_KEPT)
        adapter_unobserved(keep, (void *)object);
    if (role == ROLE_WATCHED)
        object_name(object, name_type(type));
}

/* R may have given a whole page of free nodes back to malloc. */
static enum object_fate judge(struct tracked_object object, void *unused)
{
    (void)unused;
    uint32_t flags;
    bool is_free = !memory_copy_probed(&flags, object.address, sizeof flags) ||
                   (flags & R_TYPE_MASK) == R_FREED ||
                   flags == UINT32_MAX / UINT8_MAX * ADAPTER_POISON_BYTE;
    return is_free ? FATE_FREED : FATE_NONE;
}

void r_objects_survey(void)
{
    objects_survey(&r_adapter, judge, NULL);
}
