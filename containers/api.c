/* The public functions, which choose a format by its signature. */
#include "containers/container.h"

static void parse_bare_code(span s, gcnspv_container *c)
{
    uint64_t trailer = prologue_trailer(s, 0);
    if (trailer == NOWHERE)
        trailer = search_trailer(s, 0);
    if (trailer != NOWHERE) {
        read_ps4_code(s, 0, trailer, c);
    } else if (u32_at(s, 0) == PS4_PROLOGUE) {
        container_begin(c, GCNSPV_CONTAINER_PS4_CODE, 0);
        DAMAGED(c, "it starts as PS4 code does, but has no OrbShdr trailer");
    } else {
        container_begin(c, GCNSPV_CONTAINER_NONE, 0);
        DAMAGED(c, "no shader container starts here");
    }
}

static bool parse_ps5_code(span s, gcnspv_container *c)
{
    uint64_t footer = (uint64_t)s.size - PS5_FOOTER_SIZE;
    if (!HAS_TEXT(s, footer, PS5_FOOTER_MAGIC))
        return false;
    container_begin(c, GCNSPV_CONTAINER_PS5_CODE, 0);
    c->lift_flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    c->size = c->block_size = s.size;
    read_ps5_code(s, 0, c);
    return true;
}

gcnspv_status gcnspv_container_parse(const void *bytes, size_t size, gcnspv_container *container)
{
    span s = {bytes, size};
    uint64_t end;
    if (!is_usable(container) || (!bytes && size))
        return GCNSPV_ERROR_ARGUMENT;
    if (HAS_TEXT(s, 0, PIGLET_MAGIC)) {
        read_piglet(s, container);
    } else if (HAS_TEXT(s, 0, SHDR_MAGIC)) {
        container_begin(container, GCNSPV_CONTAINER_PS4_SHDR, 0);
        read_shdr(s, 0, NOWHERE, container);
    } else if (HAS_TEXT(s, SB_HEADER_SIZE, SHDR_MAGIC)) {
        read_sb(s, 0, container, &end);
    } else if (HAS_TEXT(s, 0, PS5_HEADER_MAGIC)) {
        container_begin(container, GCNSPV_CONTAINER_PS5_HEADER, 0);
        read_ps5_header(s, 0, 0, container);
    } else if (HAS_TEXT(s, 0, ELF_MAGIC)) {
        if (!find_ps5_elf(s, 0, container, &end)) {
            container_begin(container, GCNSPV_CONTAINER_NONE, 0);
            DAMAGED(container, "the ELF file is not that of one PS5 shader");
        }
    } else if (!parse_ps5_code(s, container)) {
        parse_bare_code(s, container);
    }
    return container->status;
}

gcnspv_status gcnspv_container_parse_ps5(const void *header, size_t header_size,
                                         uint64_t header_address, const void *code,
                                         size_t code_size, gcnspv_container *container)
{
    if (!is_usable(container) || !header || !code)
        return GCNSPV_ERROR_ARGUMENT;
    container_begin(container, GCNSPV_CONTAINER_PS5_PAIR, 0);
    if (read_ps5_header((span){header, header_size}, 0, header_address, container))
        read_ps5_code((span){code, code_size}, 0, container);
    return container->status;
}

static bool find_at(span s, uint64_t at, gcnspv_container *c, uint64_t *end)
{
    if (HAS_TEXT(s, at, ELF_MAGIC))
        return find_ps5_elf(s, at, c, end);
    if (is_trailer(s, at - 3)) {
        *end = at - 3 + TRAILER_SIZE;
        return find_ps4_code(s, at - 3, c);
    }
    if (HAS_TEXT(s, at, SHDR_MAGIC))
        return find_shdr(s, at, c, end);
    *end = at + 1;
    return (HAS_TEXT(s, at, PS5_HEADER_MAGIC) && find_ps5_header(s, at, c)) ||
           (HAS_TEXT(s, at, PS5_FOOTER_MAGIC) && find_ps5_code(s, at, c));
}

bool gcnspv_container_find(const void *bytes, size_t size, size_t *cursor, size_t limit,
                           gcnspv_container *container)
{
    span s = {bytes, size};
    if (!is_usable(container) || !bytes || !cursor)
        return false;
    for (size_t at = *cursor; (at = next_signature(s, at, limit)) < limit; at++) {
        uint64_t end;
        if (find_at(s, at, container, &end)) {
            container->signature_offset = at;
            *cursor = end <= at ? at + 1 : end < size ? (size_t)end : size;
            return true;
        }
    }
    return false;
}

bool gcnspv_container_find_code(const void *bytes, size_t size, size_t from, size_t limit,
                                gcnspv_container *header)
{
    span s = {bytes, size};
    if (!is_usable(header) || !bytes || header->kind != GCNSPV_CONTAINER_PS5_HEADER ||
        header->status != GCNSPV_OK)
        return false;
    for (size_t at = from; (at = next_signature(s, at, limit)) < limit; at++) {
        if (!HAS_TEXT(s, at, PS5_FOOTER_MAGIC))
            continue;
        gcnspv_container pair = *header;
        pair.kind = GCNSPV_CONTAINER_PS5_PAIR;
        if (read_ps5_code(s, (uint64_t)at + PS5_FOOTER_SIZE - header->block_size, &pair) &&
            (!header->hash || pair.hash == header->hash)) {
            *header = pair;
            return true;
        }
    }
    return false;
}

gcnspv_status gcnspv_container_lift_info(const gcnspv_container *container, gcnspv_lift_info *info)
{
    const size_t least_size = offsetof(gcnspv_lift_info, base_vertex_sgpr);
    if (!is_usable(container) || !info || info->struct_size < least_size)
        return GCNSPV_ERROR_ARGUMENT;
    uint32_t struct_size = info->struct_size;
    memset(info, 0, struct_size);
    info->struct_size = struct_size;
    info->isa = container->isa;
    info->stage = container->stage;
    info->wave_size = container->wave_size;
    info->code = container->code;
    info->code_size = container->code_size;
    info->registers = container->registers;
    info->register_count = container->register_count;
    info->flags = container->lift_flags;
    info->vertex_inputs = container->vertex_inputs;
    info->vertex_input_count = container->vertex_input_count;
    return container->status;
}
