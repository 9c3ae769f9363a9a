/* The ELF file that the PS5's compiler writes. */
#include "containers/container.h"

enum {
    ELF_CLASS = 0x04,
    ELF_ABI = 0x07,
    ELF_MACHINE = 0x12,
    ELF_SECTION_TABLE = 0x28,
    ELF_FLAGS = 0x30,
    ELF_SECTION_COUNT = 0x3c,
    ELF_NAMES_SECTION = 0x3e,
    ELF_HEADER_SIZE = 0x40
};
enum { SECTION_NAME = 0x00, SECTION_OFFSET = 0x18, SECTION_SIZE = 0x20, SECTION_ENTRY_SIZE = 0x40 };
enum { CLASS_64 = 2, MACHINE_AMDGPU = 0xe0, MAX_SECTIONS = 256 };

typedef struct section {
    uint64_t offset;
    uint64_t size;
    unsigned count; /* of those with its name */
} section;

/* `name_size` counts the NUL. */
static section find_section(span elf, const char *name, size_t name_size)
{
    uint64_t table = u64_at(elf, ELF_SECTION_TABLE);
    uint64_t names_entry = table + SECTION_ENTRY_SIZE * (uint64_t)u16_at(elf, ELF_NAMES_SECTION);
    uint64_t names = u64_at(elf, names_entry + SECTION_OFFSET);
    section found = {0};
    for (uint64_t i = 0; i < u16_at(elf, ELF_SECTION_COUNT); i++) {
        uint64_t entry = table + SECTION_ENTRY_SIZE * i;
        if (span_equals(elf, names + u32_at(elf, entry + SECTION_NAME), name, name_size))
            found = (section){u64_at(elf, entry + SECTION_OFFSET),
                              u64_at(elf, entry + SECTION_SIZE), found.count + 1};
    }
    return found;
}

#define FIND_SECTION(elf, name) find_section(elf, name, sizeof(name))

static bool holds_section(span elf, section s, const char *name, gcnspv_container *c)
{
    if (!s.count)
        return DAMAGED(c, "the ELF file has no %s section", name);
    if (!span_holds(elf, s.offset, s.size))
        return DAMAGED(c, "the %s section lies past the end of the file", name);
    if (s.offset + s.size > c->size)
        c->size = (size_t)(s.offset + s.size);
    return true;
}

bool find_ps5_elf(span s, uint64_t at, gcnspv_container *c, uint64_t *end)
{
    span elf = {s.bytes + at, (size_t)(s.size - at)};
    uint64_t table = u64_at(elf, ELF_SECTION_TABLE), count = u16_at(elf, ELF_SECTION_COUNT);
    if (u8_at(elf, ELF_CLASS) != CLASS_64 || u16_at(elf, ELF_MACHINE) != MACHINE_AMDGPU ||
        count > MAX_SECTIONS)
        return false;
    container_begin(c, GCNSPV_CONTAINER_PS5_ELF, at);
    *end = at + 1;
    if (elf.size < ELF_HEADER_SIZE || !span_holds(elf, table, count * SECTION_ENTRY_SIZE)) {
        DAMAGED(c, "truncated: the ELF file ends before the end of its section table");
        /* AMD's own compilers name an ABI or a processor. */
        return !u8_at(elf, ELF_ABI) && !u32_at(elf, ELF_FLAGS);
    }
    section header = FIND_SECTION(elf, ".shader_header"), text = FIND_SECTION(elf, ".shader_text");
    /* The halves of several shaders are found one by one. */
    if (header.count + text.count == 0 || header.count > 1 || text.count > 1)
        return false;
    c->size = (size_t)(table + count * SECTION_ENTRY_SIZE);
    if (!holds_section(elf, header, ".shader_header", c) ||
        !holds_section(elf, text, ".shader_text", c))
        return true;
    uint64_t header_end = header.offset + header.size, text_end = text.offset + text.size;
    *end = at + (header_end > text_end ? header_end : text_end);
    if (read_ps5_header((span){elf.bytes, (size_t)header_end}, header.offset, 0, c))
        read_ps5_code((span){elf.bytes, (size_t)text_end}, text.offset, c);
    return true;
}
