/* Each table is an array that ends with an entry without a type name. Further exported variables
 * give the size of an entry and the place of each of its columns. */
#include "jvm_structures.h"

#include "jvm_runtime.h"
#include "runtime/adapters/runtime_memory.h"

static uintptr_t exported_word(const char *name)
{
    return runtime_word(ACCESS_CHECKED, (uintptr_t)adapter_symbol(jvm.module, name));
}

static const char *text_at(uintptr_t address)
{
    return (const char *)runtime_word(ACCESS_DIRECT, address);
}

/* `column` names the variable that holds the place of the wanted one. */
static int64_t field_column(const char *type, const char *field, const char *column)
{
    uintptr_t stride = exported_word("gHotSpotVMStructEntryArrayStride");
    uintptr_t type_at = exported_word("gHotSpotVMStructEntryTypeNameOffset");
    uintptr_t field_at = exported_word("gHotSpotVMStructEntryFieldNameOffset");
    for (uintptr_t entry = exported_word("gHotSpotVMStructs");
         entry && stride && text_at(entry + type_at); entry += stride) {
        if (strcmp(text_at(entry + type_at), type) == 0 &&
            strcmp(text_at(entry + field_at), field) == 0)
            return (int64_t)runtime_word(ACCESS_DIRECT, entry + exported_word(column));
    }
    return -1;
}

int64_t jvm_field_offset(const char *type, const char *field)
{
    return field_column(type, field, "gHotSpotVMStructEntryOffsetOffset");
}

static int64_t static_address(const char *type, const char *field)
{
    return field_column(type, field, "gHotSpotVMStructEntryAddressOffset");
}

static uintptr_t static_field(const char *type, const char *field)
{
    return runtime_word(ACCESS_CHECKED, (uintptr_t)static_address(type, field));
}

unsigned jvm_release(void)
{
    if (static_address("Abstract_VM_Version", "_vm_security_version") != -1)
        return (uint32_t)static_field("Abstract_VM_Version", "_vm_major_version");
    /* Before JDK 9, HotSpot had version numbers of its own. The JDK's starts this structure. */
    return (uint8_t)static_field("JDK_Version", "_current");
}

static size_t type_size(const char *type)
{
    uintptr_t stride = exported_word("gHotSpotVMTypeEntryArrayStride");
    uintptr_t type_at = exported_word("gHotSpotVMTypeEntryTypeNameOffset");
    uintptr_t size_at = exported_word("gHotSpotVMTypeEntrySizeOffset");
    for (uintptr_t entry = exported_word("gHotSpotVMTypes");
         entry && stride && text_at(entry + type_at); entry += stride) {
        if (strcmp(text_at(entry + type_at), type) == 0)
            return runtime_word(ACCESS_DIRECT, entry + size_at);
    }
    return 0;
}

void *jvm_flag(const char *name)
{
    uintptr_t flag = static_field("JVMFlag", "flags");
    size_t size = type_size("JVMFlag"), count = static_field("JVMFlag", "numFlags");
    int64_t name_at = jvm_field_offset("JVMFlag", "_name");
    int64_t variable_at = jvm_field_offset("JVMFlag", "_addr");
    if (!flag || !size || name_at < 0 || variable_at < 0)
        return NULL;
    for (size_t i = 0; i < count; i++, flag += size) {
        const char *flag_name = text_at(flag + (uintptr_t)name_at);
        if (flag_name && strcmp(flag_name, name) == 0)
            return (void *)runtime_word(ACCESS_DIRECT, flag + (uintptr_t)variable_at);
    }
    return NULL;
}
