/* Reads dicts and instances' attributes. The layouts are in Objects/dictobject.c, and from 3.11 in
 * pycore_dict.h and pycore_object.h. A search goes through the entries, since a str's hash is
 * salted. */
#include "python_dicts.h"

#include "python_runtime.h"
#include "runtime/adapters/runtime_memory.h"

enum {
    MAX_ENTRIES = 1 << 17,
    ENTRIES_PER_READ = 16,
    LONGEST_KEY = 16,
    WORD = sizeof(uintptr_t),
};

/* An entry is a key and a value, and unless all keys are strs, their hash before them. */
struct table {
    uintptr_t entries;
    size_t count, entry_words;
    uintptr_t values; /* if they are kept apart, as those of instances that share their keys are */
};

static uintptr_t field(uintptr_t base, size_t offset)
{
    return runtime_field(ACCESS_CHECKED, base, offset);
}

static struct table table_of(uintptr_t keys, uintptr_t values)
{
    if (python.layout.minor == 10) {
        size_t slots = field(keys, PYTHON_310_KEYS_SLOTS);
        size_t index_bytes = slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : 4;
        return (struct table){keys + PYTHON_310_KEYS_INDEXES + slots * index_bytes,
                              field(keys, PYTHON_310_KEYS_COUNT), 3, values};
    }
    struct python_keys head;
    if (!runtime_read(ACCESS_CHECKED, &head, keys, sizeof head) || head.log2_index_bytes >= 32)
        return (struct table){0};
    return (struct table){keys + sizeof head + ((size_t)1 << head.log2_index_bytes), head.count,
                          head.has_only_strs ? 2 : 3,
                          values ? values + python.layout.values_items : 0};
}

static struct table table_of_dict(uintptr_t dict)
{
    if (!(field(field(dict, PYTHON_OBJECT_TYPE), offsetof(struct python_type, flags)) &
          PYTHON_IS_DICT))
        return (struct table){0};
    return table_of(field(dict, PYTHON_DICT_KEYS), field(dict, PYTHON_DICT_VALUES));
}

static bool is_text(uintptr_t string, const char *text)
{
    char own[LONGEST_KEY];
    size_t length = strlen(text);
    return field(string, PYTHON_OBJECT_SIZE) == length && length <= sizeof own &&
           runtime_read(ACCESS_CHECKED, own, string + python.layout.ascii_data, length) &&
           memcmp(own, text, length) == 0;
}

/* By `text`, or if that is null, by `hash`. */
static uintptr_t search(struct table table, const char *text, uint64_t hash)
{
    uintptr_t words[3 * ENTRIES_PER_READ];
    size_t entry_bytes = table.entry_words * WORD;
    for (size_t i = 0; i < table.count && i < MAX_ENTRIES; i++) {
        size_t left = table.count - i < ENTRIES_PER_READ ? table.count - i : ENTRIES_PER_READ;
        if (i % ENTRIES_PER_READ == 0 &&
            !runtime_read(ACCESS_CHECKED, words, table.entries + i * entry_bytes,
                          left * entry_bytes))
            break;
        const uintptr_t *entry = words + i % ENTRIES_PER_READ * table.entry_words;
        uintptr_t key = entry[table.entry_words - 2], value = entry[table.entry_words - 1];
        if (key && (text ? is_text(key, text) : table.entry_words == 3 && entry[0] == hash))
            return table.values ? field(table.values, i * WORD) : value;
    }
    return 0;
}

uintptr_t python_dict_by_text(uintptr_t dict, const char *key)
{
    return search(table_of_dict(dict), key, 0);
}

/* Such an int is its own hash. */
uintptr_t python_dict_by_number(uintptr_t dict, uint64_t key)
{
    return search(table_of_dict(dict), NULL, key);
}

/* Until something asks for its __dict__, an instance has only values, and its type has the keys. */
static struct table table_of_managed(uintptr_t object, uintptr_t type)
{
    uintptr_t dict = field(object - PYTHON_MANAGED_DICT, 0), values;
    if (python.layout.minor == 12 ? !(dict & 1) : dict != 0)
        return table_of_dict(dict);
    if (python.layout.minor == 11)
        values = field(object - PYTHON_311_MANAGED_VALUES, 0);
    else if (python.layout.minor == 12)
        values = dict + 1;
    else if (field(type, offsetof(struct python_type, flags)) & PYTHON_HAS_INLINE_VALUES)
        values = object + field(type, PYTHON_TYPE_BASIC_SIZE);
    else
        values = 0;
    return values ? table_of(field(type, python.layout.type_keys), values) : (struct table){0};
}

uintptr_t python_attribute(uintptr_t object, const char *name)
{
    uintptr_t type = field(object, PYTHON_OBJECT_TYPE);
    if (python.layout.minor >= 11 &&
        field(type, offsetof(struct python_type, flags)) & PYTHON_HAS_MANAGED_DICT)
        return search(table_of_managed(object, type), name, 0);
    intptr_t offset = (intptr_t)field(type, PYTHON_TYPE_DICT_OFFSET);
    return offset > 0 ? python_dict_by_text(field(object, (size_t)offset), name) : 0;
}
