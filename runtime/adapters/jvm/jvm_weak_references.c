/* Keeps, names and surveys the objects of weak references. */
#include "jvm_weak_references.h"

#include "jvm_names.h"
#include "runtime/adapters/objects.h"

void jvm_weak_reference_made(struct jni *env, const struct call *call, void *reference)
{
    enum object_role role = object_made(&jvm_adapter, call, (uintptr_t)reference, 0);
    void *strong = role ? JNI(void *, env, NEW_GLOBAL_REF, reference) : NULL;
    if (role != ROLE_WATCHED || !strong)
        return;
    char type[TYPE_NAME_BYTES] = "";
    jvm_name_class_of(env, strong, type, sizeof type);
    object_name((uintptr_t)reference, type);
    JNI(void, env, DELETE_GLOBAL_REF, strong);
}

static enum object_fate judge(struct tracked_object reference, void *env)
{
    bool is_cleared = JNI(uint8_t, env, IS_SAME_OBJECT, (void *)reference.address, NULL);
    return is_cleared ? FATE_FREED : FATE_NONE;
}

void jvm_weak_references_survey(struct jni *env)
{
    objects_survey(&jvm_adapter, judge, env);
}
