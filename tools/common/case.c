#include "tools/common/case.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *case_stage_key(gcnspv_stage stage)
{
    static const char *const keys[] = {
        [GCNSPV_STAGE_COMPUTE] = "compute", [GCNSPV_STAGE_VERTEX] = "vertex",
        [GCNSPV_STAGE_PIXEL] = "pixel",     [GCNSPV_STAGE_PRIMITIVE] = "primitive",
        [GCNSPV_STAGE_LOCAL] = "local",     [GCNSPV_STAGE_HULL] = "hull",
        [GCNSPV_STAGE_EXPORT] = "export",   [GCNSPV_STAGE_GEOMETRY] = "geometry",
    };
    return keys[stage];
}

size_t case_type_size(case_type type)
{
    static const size_t sizes[] = {
        [CASE_U8] = 1, [CASE_U32] = 4, [CASE_F16] = 2, [CASE_F32] = 4, [CASE_F64] = 8};
    return sizes[type];
}

static void free_call(const case_call *call)
{
    free((void *)call->lift.code);
    free((void *)call->lift.user_data);
    free((void *)call->lift.registers);
    free((void *)call->lift.vertex_inputs);
    free((void *)call->resolve.user_data);
    free((void *)call->resolve.registers);
}

void case_free(guest_case *guest)
{
    for (size_t i = 0; guest->capture && i < CASE_MAX_STAGES; i++)
        free_call(&guest->capture->calls[i]);
    free(guest->capture);
    for (size_t i = 0; i < guest->segment_count; i++)
        free(guest->segments[i].bytes);
    for (size_t i = 0; i < guest->expectation_count; i++)
        free(guest->expectations[i].bytes);
    for (size_t i = 0; i < CASE_TARGETS; i++)
        free(guest->draw.targets[i].bytes);
    free(guest->segments);
    free(guest->expectations);
    memset(guest, 0, sizeof *guest);
}

static uint8_t *copy_bytes(const void *bytes, size_t size)
{
    uint8_t *copy = calloc(size, 1);
    if (copy && bytes)
        memcpy(copy, bytes, size);
    return copy;
}

bool case_add_segment(guest_case *guest, uint64_t address, const void *bytes, size_t size,
                      case_error *error)
{
    if (size == 0)
        return case_fail(error, "it is empty");
    if (address > CASE_ADDRESS_MASK || size - 1 > CASE_ADDRESS_MASK - address)
        return case_fail(error, "%zu bytes at 0x%" PRIx64 " don't fit in 48-bit addresses", size,
                         address);
    for (size_t i = 0; i < guest->segment_count; i++) {
        const case_segment *other = &guest->segments[i];
        if (address < other->address + other->size && other->address < address + size)
            return case_fail(error,
                             "%zu bytes at 0x%" PRIx64 " overlap the %zu bytes at 0x%" PRIx64, size,
                             address, other->size, other->address);
    }
    case_segment *grown = realloc(guest->segments, (guest->segment_count + 1) * sizeof *grown);
    if (!grown)
        return case_fail(error, "out of memory");
    guest->segments = grown;
    uint8_t *copy = copy_bytes(bytes, size);
    if (!copy)
        return case_fail(error, "out of memory");
    grown[guest->segment_count++] = (case_segment){address, size, copy};
    return true;
}

case_stage *case_add_stage(guest_case *guest, gcnspv_stage stage, uint32_t wave_size,
                           uint64_t address, const void *code, size_t code_size, case_error *error)
{
    if (guest->stage_count == CASE_MAX_STAGES) {
        case_fail(error, "a case has at most %d stages", CASE_MAX_STAGES);
        return NULL;
    }
    if (!case_add_segment(guest, address, code, code_size, error))
        return NULL;
    case_stage *added = &guest->stages[guest->stage_count++];
    *added = (case_stage){.stage = stage,
                          .wave_size = wave_size,
                          .address = address,
                          .code = case_memory(guest, address, code_size),
                          .code_size = code_size};
    return added;
}

bool case_add_expectation(guest_case *guest, const case_expectation *expectation, case_error *error)
{
    size_t size = expectation->size;
    if (size == 0)
        return case_fail(error, "it is empty");
    if (size % case_type_size(expectation->type))
        return case_fail(error, "%zu bytes are not whole elements of %zu bytes", size,
                         case_type_size(expectation->type));
    if (!expectation->is_target && !case_memory(guest, expectation->address, size))
        return case_fail(error, "no segment of memory holds the %zu bytes at 0x%" PRIx64, size,
                         expectation->address);
    size_t target_size =
        expectation->is_target ? case_target_size(&guest->draw, expectation->target) : size;
    if (!target_size)
        return case_fail(error, "the draw has no such target");
    if (size != target_size)
        return case_fail(error, "it has %zu bytes, and the target has %zu", size, target_size);
    case_expectation *grown =
        realloc(guest->expectations, (guest->expectation_count + 1) * sizeof *grown);
    if (!grown)
        return case_fail(error, "out of memory");
    guest->expectations = grown;
    case_expectation copy = *expectation;
    if (expectation->bytes) {
        copy.bytes = copy_bytes(expectation->bytes, size);
        if (!copy.bytes)
            return case_fail(error, "out of memory");
    }
    grown[guest->expectation_count++] = copy;
    return true;
}

static uint32_t register_slot(const case_stage *stage, uint32_t offset)
{
    uint32_t slot = 0;
    while (slot < stage->register_count && stage->registers[slot].offset != offset)
        slot++;
    return slot;
}

bool case_set_register(case_stage *stage, uint32_t offset, uint32_t value)
{
    uint32_t slot = register_slot(stage, offset);
    if (slot == CASE_MAX_REGISTERS)
        return false;
    stage->registers[slot] = (gcnspv_register){offset, value};
    if (slot == stage->register_count)
        stage->register_count++;
    return true;
}

bool case_find_register(const case_stage *stage, uint32_t offset, uint32_t *value)
{
    uint32_t slot = register_slot(stage, offset);
    if (slot < stage->register_count)
        *value = stage->registers[slot].value;
    return slot < stage->register_count;
}

uint32_t case_register(const case_stage *stage, uint32_t offset)
{
    uint32_t value = 0;
    case_find_register(stage, offset, &value);
    return value;
}

uint32_t case_scaled(uint32_t size, float scale)
{
    return scale == 0 ? size : (uint32_t)fmaxf(1, roundf((float)size * scale));
}

size_t case_target_size(const case_draw *draw, uint32_t target)
{
    return (size_t)case_scaled(draw->size[0], draw->scale[0]) *
           case_scaled(draw->size[1], draw->scale[1]) * draw->layers * draw->samples *
           target_format_bytes(&draw->targets[target].format);
}

case_image_note case_image_at(const guest_case *guest, uint64_t address)
{
    for (uint32_t i = 0; i < guest->image_note_count; i++)
        if (guest->image_notes[i].address == address)
            return guest->image_notes[i];
    return (case_image_note){0};
}

const uint8_t *case_result(const guest_case *guest, const case_expectation *expectation)
{
    return expectation->is_target ? guest->draw.targets[expectation->target].bytes
                                  : case_memory(guest, expectation->address, expectation->size);
}

const case_stage *case_compute_stage(const guest_case *guest, case_error *error)
{
    if (guest->stage_count == 0)
        case_fail(error, "the case has no stage");
    else if (guest->stages[0].stage != GCNSPV_STAGE_COMPUTE)
        case_fail(error, "the %s stage can't be run: this engine runs only dispatches",
                  case_stage_key(guest->stages[0].stage));
    else
        return &guest->stages[0];
    return NULL;
}

case_segment *case_find_segment(const guest_case *guest, uint64_t address)
{
    for (size_t i = 0; i < guest->segment_count; i++)
        if ((address & CASE_ADDRESS_MASK) - guest->segments[i].address < guest->segments[i].size)
            return &guest->segments[i];
    return NULL;
}

uint8_t *case_memory(const guest_case *guest, uint64_t address, size_t size)
{
    const case_segment *segment = case_find_segment(guest, address);
    if (!segment)
        return NULL;
    size_t start = (size_t)((address & CASE_ADDRESS_MASK) - segment->address);
    return size <= segment->size - start ? segment->bytes + start : NULL;
}

bool case_read(void *user, uint64_t address, void *out, size_t size)
{
    uint8_t *next = out;
    while (size) {
        const case_segment *segment = case_find_segment(user, address);
        if (!segment)
            return false;
        size_t start = (size_t)((address & CASE_ADDRESS_MASK) - segment->address);
        size_t part = size < segment->size - start ? size : segment->size - start;
        memcpy(next, segment->bytes + start, part);
        next += part;
        address += part;
        size -= part;
    }
    return true;
}
