/* Discovers modules through _dl_find_object, which takes no lock, and keeps a record of each. */
#include "modules.h"

#include "mapped_modules.h"
#include "module_identity.h"
#include "startup_objects.h"
#include "unwind/space/maps.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* Lists of records, by the address of a module's .eh_frame_hdr. */
enum {
    BUCKET_BITS = 12
};
static struct module_data *buckets[1 << BUCKET_BITS];
static uint32_t record_count;

/* A module is not hashed by its start, because the loader reports a program with gaps one segment
 * at a time. */
static struct module_data **bucket_of(const struct dl_find_object *found)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return &buckets[(uintptr_t)found->dlfo_eh_frame * golden_ratio >> (64 - BUCKET_BITS)];
}

const ElfW(Phdr) * module_segment_at(const struct module *module, uintptr_t address)
{
    const struct module_data *data = module_data_of(module);
    for (const ElfW(Phdr) *segment = data->module.segments;
         segment < data->module.segments + data->module.segment_count; segment++)
        if (segment->p_type == PT_LOAD &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

/* A file loses its end first, so the last byte speaks for the rest. */
bool module_is_whole(const struct module *module)
{
    const struct module_data *data = module_data_of(module);
    const ElfW(Phdr) *last = NULL;
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        if (segment_is_constant(segment) && segment->p_filesz &&
            (!last || segment->p_offset > last->p_offset))
            last = segment;
    }
    return !last || space_is_readable(module->bias + last->p_vaddr + last->p_filesz - 1);
}

static char *copy_string(uintptr_t from, memory_copier *copy)
{
    char text[PATH_MAX];
    for (size_t size = 0; size < sizeof text;) {
        size_t part = min_page_start(from + size) + MIN_PAGE_BYTES - (from + size);
        part = part < sizeof text - size ? part : sizeof text - size;
        if (!copy(text + size, from + size, part))
            break;
        if (memchr(text + size, '\0', part))
            return strdup(text);
        size += part;
    }
    return NULL;
}

static bool copy_segments(struct module_data *data, const struct dl_phdr_info *startup,
                          memory_copier *copy)
{
    ElfW(Ehdr) header = {0};
    if (!startup && (!copy(&header, data->module.start, sizeof header) ||
                     memcmp(header.e_ident, ELFMAG, SELFMAG) != 0))
        return false;
    uintptr_t from = startup ? (uintptr_t)startup->dlpi_phdr : data->module.start + header.e_phoff;
    data->module.segment_count = startup ? startup->dlpi_phnum : header.e_phnum;
    size_t size = data->module.segment_count * sizeof *data->module.segments;
    return size && (data->module.segments = malloc(size)) &&
           copy(data->module.segments, from, size);
}

/* The loader reports a program with gaps one segment at a time. */
static void span_all_segments(struct module_data *data)
{
    struct module *module = &data->module;
    for (size_t i = 0; i < data->module.segment_count; i++) {
        const ElfW(Phdr) *segment = &data->module.segments[i];
        uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && page_start(start) < module->start)
            module->start = page_start(start);
        if (segment->p_type == PT_LOAD && end > module->end)
            module->end = end;
    }
}

/* Where the loader has ended the mapping of the module's first segment. */
static uintptr_t first_mapping_end(const struct module_data *data)
{
    const ElfW(Phdr) *first = module_segment_at(&data->module, data->module.start);
    return first ? page_round_up(data->module.bias + first->p_vaddr + first->p_filesz) : 0;
}

/* The loader's name serves if it is a lasting one and a build id can check it. Otherwise the kernel
 * knows the path and the inode: for a start-up module, the maps of that time will do. */
static bool find_path(struct module_data *data)
{
    struct module *module = &data->module;
    const char *path = data->loader_name;
    if (module->start == getauxval(AT_SYSINFO_EHDR)) {
        path = "[vdso]";
    } else if (path[0] != '/' || !module->file.build_id_size ||
               strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
               strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0) {
        const struct mapping *mapping =
            module->permanent ? maps_find(&process_maps, module->start)
                              : process_maps_find_file(module->start, first_mapping_end(data));
        if (mapping && mapping->name[0] == '/') {
            path = mapping->name;
            module->file.inode = mapping->inode;
        } else if (module->is_program && getauxval(AT_EXECFN)) {
            path = (const char *)getauxval(AT_EXECFN);
        }
    }
    return (module->path = strdup(path)) != NULL;
}

static void locate_eh_frame(struct module_data *data, uintptr_t header)
{
    const ElfW(Phdr) *segment = module_segment_at(&data->module, header);
    if (!segment || !(segment->p_flags & PF_R))
        return;
    uintptr_t start = data->module.bias + segment->p_vaddr;
    data->eh_frame = (struct frame_table){
        .bytes = (const uint8_t *)start, .size = segment->p_filesz, .address = start};
    data->eh_frame_header.offset = header - start;
}

static bool describe(struct module_data *data, const struct dl_find_object *found,
                     memory_copier *copy)
{
    struct link_map link;
    if (!copy(&link, (uintptr_t)found->dlfo_link_map, sizeof link))
        return false;
    struct module *module = &data->module;
    const struct dl_phdr_info *startup = startup_objects_find(&link, &module->is_program);
    module->permanent = startup != NULL;
    module->bias = link.l_addr;
    module->start = (uintptr_t)found->dlfo_map_start;
    module->end = (uintptr_t)found->dlfo_map_end;
    data->file = (struct elf_tables){.module = module, .bias = module->bias};
    if (!(data->loader_name = copy_string((uintptr_t)link.l_name, copy)) ||
        !copy_segments(data, startup, copy))
        return false;
    if (startup)
        span_all_segments(data);
    locate_eh_frame(data, (uintptr_t)found->dlfo_eh_frame);
    return module_identify(data, copy) && find_path(data);
}

const struct module *modules_find(uintptr_t address, memory_copier *copy)
{
    if (!space_is_own())
        return mapped_modules_find(address);
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return NULL;
    struct module_data **bucket = bucket_of(&found);
    for (const struct module_data *data = *bucket; data; data = data->older) {
        const struct module *module = &data->module;
        if (module->permanent ? module->start <= address && address < module->end
                              : module->start == (uintptr_t)found.dlfo_map_start &&
                                    module->end == (uintptr_t)found.dlfo_map_end &&
                                    module_proofs_hold(module, copy))
            return module;
    }

    uint32_t index = record_count + 1;
    struct module_data *data = index < MODULE_LIMIT ? calloc(1, sizeof *data) : NULL;
    if (!data)
        return NULL;
    if (!describe(data, &found, copy)) {
        free(data->loader_name);
        free(data->module.segments);
        free(data);
        return NULL;
    }
    data->module.index = record_count = index;
    data->older = *bucket;
    *bucket = data;
    return &data->module;
}
