/* What makes a module itself. Stored site ids depend on the identity, so it must never change. */
#include "module_identity.h"

#include "unwind/elf/elf_notes.h"

#include <xxhash.h>

static bool hash_more(XXH3_state_t *state, uintptr_t start, size_t size, memory_copier *copy)
{
    static uint8_t part[8 * MIN_PAGE_BYTES];
    for (size_t done = 0; done < size; done += sizeof part) {
        size_t count = size - done < sizeof part ? size - done : sizeof part;
        if (!copy(part, start + done, count))
            return false;
        XXH3_64bits_update(state, part, count);
    }
    return true;
}

static bool prove(struct module_proof *proof, uintptr_t start, size_t size, memory_copier *copy)
{
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    if (!hash_more(&state, start, size, copy))
        return false;
    *proof = (struct module_proof){start, size, XXH3_64bits_digest(&state)};
    return true;
}

bool module_proofs_hold(const struct module *module, memory_copier *copy)
{
    for (const struct module_proof *proof = module->proofs; proof < module->proofs + 2; proof++) {
        struct module_proof now;
        if (proof->size &&
            (!prove(&now, proof->start, proof->size, copy) || now.hash != proof->hash))
            return false;
    }
    return true;
}

uintptr_t module_read_build_id(struct module_data *data, memory_copier *copy)
{
    uint8_t notes[MIN_PAGE_BYTES];
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        uintptr_t start = data->module.bias + segment->p_vaddr;
        size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
        if (segment->p_type != PT_NOTE || !copy(notes, start, size))
            continue;
        struct cursor id = elf_notes_build_id(cursor_over(notes, size), segment->p_align);
        if (cursor_left(&id)) {
            size = cursor_left(&id) < BUILD_ID_MAX ? cursor_left(&id) : BUILD_ID_MAX;
            data->module.file.build_id_size = (uint32_t)size;
            memcpy(data->module.file.build_id, id.at, size);
            return start + (uintptr_t)(id.at - notes);
        }
    }
    return 0;
}

static bool hash_contents(struct module_data *data, memory_copier *copy)
{
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        if (segment_is_constant(segment) &&
            !hash_more(&state, data->module.bias + segment->p_vaddr, segment->p_filesz, copy))
            return false;
    }
    data->module.identity = XXH3_64bits_digest(&state);
    return true;
}

/* Without a build id, what a walk relies on has to be compared: the unwind tables, which linkers
 * put at the end of a segment, or else the code. */
static bool prove_by_tables(struct module_data *data, memory_copier *copy)
{
    enum {
        BEFORE_HEADER = 64 * 1024
    }; /* gold puts .eh_frame before its header */
    struct module_proof *proof = &data->module.proofs[1];
    if (data->eh_frame.bytes) {
        size_t header = data->eh_frame_header.offset;
        size_t skipped = header > BEFORE_HEADER ? header - BEFORE_HEADER : 0;
        return header >= data->eh_frame.size ||
               prove(proof, data->eh_frame.address + skipped, data->eh_frame.size - skipped, copy);
    }
    for (size_t i = 0; i < data->module.segment_count; i++)
        if (segment_is_constant(&data->module.segments[i]) &&
            data->module.segments[i].p_flags & PF_X)
            return prove(proof, data->module.bias + data->module.segments[i].p_vaddr,
                         data->module.segments[i].p_filesz, copy);
    return true;
}

bool module_identify(struct module_data *data, memory_copier *copy)
{
    struct module *module = &data->module;
    uintptr_t id_address = module_read_build_id(data, copy);
    size_t id_size = module->file.build_id_size;
    if (id_address)
        module->identity = XXH3_64bits(module->file.build_id, id_size);
    else if (!hash_contents(data, copy))
        return false;

    if (module->permanent)
        return true;
    if (id_address && id_address + id_size <= module->start + MIN_PAGE_BYTES)
        return prove(&module->proofs[0], id_address, id_size, copy);
    /* With the same program headers, the second proof's bytes are readable. */
    return prove(&module->proofs[0], module->start,
                 sizeof(ElfW(Ehdr)) + data->module.segment_count * sizeof(ElfW(Phdr)), copy) &&
           (id_address ? prove(&module->proofs[1], id_address, id_size, copy)
                       : prove_by_tables(data, copy));
}
