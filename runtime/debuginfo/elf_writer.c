/* Lays out an ELF file in memory. */
#include "elf_writer.h"

#include <string.h>

static bool is_64_bit(const struct elf_writer *writer)
{
    return writer->header.e_ident[EI_CLASS] == ELFCLASS64;
}

static size_t word_size(const struct elf_writer *writer)
{
    return is_64_bit(writer) ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
}

static size_t size_in_file(const struct elf_writer *writer, Elf_Type type)
{
    return (is_64_bit(writer) ? elf64_fsize : elf32_fsize)(type, 1, EV_CURRENT);
}

/* Writes `wide` or `narrow`, whichever has the file's class. */
static void encode(const struct elf_writer *writer, void *to, Elf_Type type, void *wide,
                   void *narrow)
{
    Elf_Data memory = {.d_buf = is_64_bit(writer) ? wide : narrow,
                       .d_type = type,
                       .d_size = size_in_file(writer, type),
                       .d_version = EV_CURRENT};
    Elf_Data file = {.d_buf = to, .d_size = memory.d_size, .d_version = EV_CURRENT};
    if (to)
        (is_64_bit(writer) ? elf64_xlatetof : elf32_xlatetof)(&file, &memory, ELFDATA2LSB);
}

static void encode_header(struct elf_writer *writer)
{
    GElf_Ehdr *wide = &writer->header;
    Elf32_Ehdr narrow = {
        .e_type = wide->e_type,
        .e_machine = wide->e_machine,
        .e_version = wide->e_version,
        .e_entry = (Elf32_Addr)wide->e_entry,
        .e_phoff = (Elf32_Off)wide->e_phoff,
        .e_shoff = (Elf32_Off)wide->e_shoff,
        .e_flags = wide->e_flags,
        .e_ehsize = wide->e_ehsize,
        .e_phentsize = wide->e_phentsize,
        .e_phnum = wide->e_phnum,
        .e_shentsize = wide->e_shentsize,
        .e_shnum = wide->e_shnum,
        .e_shstrndx = wide->e_shstrndx,
    };
    memcpy(narrow.e_ident, wide->e_ident, EI_NIDENT);
    encode(writer, writer->file.bytes, ELF_T_EHDR, wide, &narrow);
}

static void append_section_header(struct elf_writer *writer, GElf_Shdr wide)
{
    Elf32_Shdr narrow = {
        .sh_name = wide.sh_name,
        .sh_type = wide.sh_type,
        .sh_flags = (Elf32_Word)wide.sh_flags,
        .sh_addr = (Elf32_Addr)wide.sh_addr,
        .sh_offset = (Elf32_Off)wide.sh_offset,
        .sh_size = (Elf32_Word)wide.sh_size,
        .sh_link = wide.sh_link,
        .sh_info = wide.sh_info,
        .sh_addralign = (Elf32_Word)wide.sh_addralign,
        .sh_entsize = (Elf32_Word)wide.sh_entsize,
    };
    void *room = sink_extend(&writer->file, size_in_file(writer, ELF_T_SHDR));
    encode(writer, room, ELF_T_SHDR, &wide, &narrow);
}

static void append_symbol(const struct elf_writer *writer, struct byte_sink *table, GElf_Sym wide)
{
    Elf32_Sym narrow = {
        .st_name = wide.st_name,
        .st_value = (Elf32_Addr)wide.st_value,
        .st_size = (Elf32_Word)wide.st_size,
        .st_info = wide.st_info,
        .st_other = wide.st_other,
        .st_shndx = wide.st_shndx,
    };
    encode(writer, sink_extend(table, size_in_file(writer, ELF_T_SYM)), ELF_T_SYM, &wide, &narrow);
}

void elf_writer_start_after(struct elf_writer *writer, const GElf_Ehdr *header,
                            struct byte_sink segments)
{
    elf_version(EV_CURRENT);
    *writer = (struct elf_writer){.header = *header, .file = segments};
    sink_bytes(&writer->sections, &(GElf_Shdr){0}, sizeof(GElf_Shdr));
    sink_byte(&writer->names, 0);
}

void elf_writer_start(struct elf_writer *writer, const GElf_Ehdr *like)
{
    elf_writer_start_after(writer, like, (struct byte_sink){0});
    writer->header.e_phoff = writer->header.e_phnum = writer->header.e_phentsize = 0;
    sink_extend(&writer->file, size_in_file(writer, ELF_T_EHDR));
}

/* A run of sections with one name shares it. */
static GElf_Word add_name(struct elf_writer *writer, const char *name)
{
    struct byte_sink *names = &writer->names;
    if (!names->failed && strcmp((const char *)names->bytes + writer->last_name, name) != 0) {
        writer->last_name = names->size;
        sink_string(names, name);
    }
    return (GElf_Word)writer->last_name;
}

size_t elf_writer_add(struct elf_writer *writer, const char *name, GElf_Shdr header,
                      const void *data)
{
    header.sh_name = add_name(writer, name);
    if (data) {
        sink_align(&writer->file, header.sh_addralign ? header.sh_addralign : 1);
        header.sh_offset = writer->file.size;
        sink_bytes(&writer->file, data, header.sh_size);
    }
    sink_bytes(&writer->sections, &header, sizeof header);
    return SINK_COUNT(&writer->sections, GElf_Shdr) - 1;
}

static void take(struct elf_writer *writer, const char *name, GElf_Shdr header,
                 struct byte_sink *data)
{
    header.sh_size = data->size;
    writer->file.failed |= data->failed;
    if (data->size)
        elf_writer_add(writer, name, header, data->bytes);
    sink_free(data);
}

void elf_writer_take(struct elf_writer *writer, const char *name, size_t alignment,
                     struct byte_sink *data)
{
    take(writer, name, (GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = alignment}, data);
}

void elf_writer_add_symbols(struct elf_writer *writer, const struct elf_symbol *symbols,
                            size_t count)
{
    GElf_Shdr header = {
        .sh_type = SHT_SYMTAB,
        .sh_link = (GElf_Word)SINK_COUNT(&writer->sections, GElf_Shdr) + 1,
        .sh_info = 1,
        .sh_addralign = word_size(writer),
        .sh_entsize = size_in_file(writer, ELF_T_SYM),
    };
    struct byte_sink table = {0}, strings = {0};
    append_symbol(writer, &table, (GElf_Sym){0});
    sink_byte(&strings, 0);
    for (size_t i = 0; i < count; i++) {
        GElf_Sym entry = symbols[i].entry;
        entry.st_name = (GElf_Word)strings.size;
        sink_string(&strings, symbols[i].name);
        append_symbol(writer, &table, entry);
        header.sh_info += GELF_ST_BIND(entry.st_info) == STB_LOCAL;
    }
    take(writer, ".symtab", header, &table);
    take(writer, ".strtab", (GElf_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}, &strings);
}

struct byte_sink elf_writer_finish(struct elf_writer *writer)
{
    add_name(writer, ".shstrtab");
    GElf_Shdr names = {.sh_type = SHT_STRTAB, .sh_size = writer->names.size, .sh_addralign = 1};
    size_t names_index = elf_writer_add(writer, ".shstrtab", names, writer->names.bytes);
    writer->file.failed |= writer->names.failed || writer->sections.failed;

    sink_align(&writer->file, word_size(writer));
    writer->header.e_ehsize = (GElf_Half)size_in_file(writer, ELF_T_EHDR);
    writer->header.e_shoff = writer->file.size;
    writer->header.e_shentsize = (GElf_Half)size_in_file(writer, ELF_T_SHDR);
    writer->header.e_shnum = (GElf_Half)(names_index + 1);
    writer->header.e_shstrndx = (GElf_Half)names_index;
    for (size_t i = 0; i < SINK_COUNT(&writer->sections, GElf_Shdr); i++)
        append_section_header(writer, ((const GElf_Shdr *)writer->sections.bytes)[i]);
    encode_header(writer);

    sink_free(&writer->sections);
    sink_free(&writer->names);
    return writer->file;
}
