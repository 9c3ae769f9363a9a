/* Writes a capture as JSON. tools/common/load_capture.c reads it. */
#include "recompiler/stored/capture_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recompiler/resources/resolve.h"
#include "recompiler/support/bits.h"

enum { BYTES_IN_LINE = 32 };

static void print(writer *w, const char *format, ...) PRINTF_LIKE(2, 3);

static void print(writer *w, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    put_bytes(w, text, strlen(text));
}

/* Starts a member of an object, or with no name an element of an array, on its own line. */
static void begin(writer *w, int depth, const char *name)
{
    bool is_first = w->bytes[w->size - 1] == '{' || w->bytes[w->size - 1] == '[';
    print(w, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
    if (name)
        print(w, "\"%s\": ", name);
}

static void begin_object(writer *w, int depth, const char *name)
{
    begin(w, depth, name);
    print(w, "{");
}

static void end_object(writer *w, int depth)
{
    print(w, "\n%*s}", 2 * depth, "");
}

static void put_number(writer *w, int depth, const char *name, uint64_t value)
{
    begin(w, depth, name);
    print(w, value <= 1024 ? "%" PRIu64 : "\"0x%" PRIx64 "\"", value);
}

#define PUT_FIELD(w, depth, object, field) put_number(w, depth, #field, (object)->field)

static void put_words(writer *w, int depth, const char *name, const uint32_t *words, size_t count)
{
    begin(w, depth, name);
    print(w, "[");
    for (size_t i = 0; i < count; i++)
        print(w, "%s\"0x%" PRIx32 "\"", i ? ", " : "", words[i]);
    print(w, "]");
}

static void put_hex(writer *w, int depth, const char *name, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    begin(w, depth, name);
    print(w, "[");
    for (size_t at = 0; at < size; at += BYTES_IN_LINE) {
        begin(w, depth + 1, NULL);
        print(w, "\"");
        for (size_t i = at; i < size && i < at + BYTES_IN_LINE; i++)
            put_bytes(w, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
        print(w, "\"");
    }
    print(w, "]");
}

static int compare_pairs(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* JSON has each key once, and the last value counts. */
static void put_registers(writer *w, int depth, const gcnspv_register *registers, uint32_t count)
{
    uint64_t *order = NEW_SCRATCH(w->space, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (uint64_t)registers[i].offset << 32 | i;
    qsort(order, count, sizeof(*order), compare_pairs);
    begin_object(w, depth, "registers");
    for (uint32_t i = 0; i < count; i++) {
        gcnspv_register given = registers[(uint32_t)order[i]];
        if (i + 1 < count && order[i + 1] >> 32 == given.offset)
            continue;
        begin(w, depth + 1, NULL);
        print(w, "\"0x%" PRIx32 "\": \"0x%08" PRIx32 "\"", given.offset, given.value);
    }
    end_object(w, depth);
}

static void put_user_data(writer *w, const uint32_t *words, uint32_t count)
{
    put_words(w, 3, "user_data", words, min_u32(count, MAX_USER_SGPRS));
}

static void put_lift(writer *w, const gcnspv_lift_info *info)
{
    begin_object(w, 2, "lift");
    PUT_FIELD(w, 3, info, wave_size);
    PUT_FIELD(w, 3, info, flags);
    PUT_FIELD(w, 3, info, base_vertex_sgpr);
    PUT_FIELD(w, 3, info, base_instance_sgpr);
    PUT_FIELD(w, 3, info, draw_index_sgpr);
    put_number(w, 3, "read", info->read != NULL);
    put_user_data(w, info->user_data, info->user_data_count);
    put_registers(w, 3, info->registers, info->register_count);
    put_words(w, 3, "vertex_inputs", (const uint32_t *)info->vertex_inputs,
              3 * (size_t)info->vertex_input_count);
    put_hex(w, 3, "code", info->code, info->code_size);
    end_object(w, 2);
}

static void put_resolve(writer *w, const gcnspv_resolve_info *info)
{
    uint32_t scale_bits[2];
    memcpy(scale_bits, info->target_scale, sizeof(scale_bits));
    begin_object(w, 2, "resolve");
    PUT_FIELD(w, 3, info, code_address);
    PUT_FIELD(w, 3, info, code_size);
    PUT_FIELD(w, 3, info, buffer_alignment);
    PUT_FIELD(w, 3, info, buffer_address_bits);
    PUT_FIELD(w, 3, info, flags);
    PUT_FIELD(w, 3, info, border_color_table);
    put_words(w, 3, "group_counts", info->group_counts, 3);
    put_words(w, 3, "target_scale", scale_bits, 2);
    put_words(w, 3, "window_size", info->window_size, 2);
    put_number(w, 3, "read", info->read != NULL);
    put_user_data(w, info->user_data, info->user_data_count);
    put_registers(w, 3, info->registers, info->register_count);
    end_object(w, 2);
}

static void put_layout(writer *w, const gcnspv_layout *layout)
{
    begin_object(w, 2, "layout");
    PUT_FIELD(w, 3, layout, set);
    PUT_FIELD(w, 3, layout, first_binding);
    PUT_FIELD(w, 3, layout, push_constant_offset);
    PUT_FIELD(w, 3, layout, push_constant_size);
    PUT_FIELD(w, 3, layout, table_capacity);
    end_object(w, 2);
}

static void put_host(writer *w, const gcnspv_host *host)
{
    begin_object(w, 2, "host");
    PUT_FIELD(w, 3, host, spirv_version);
    PUT_FIELD(w, 3, host, features);
    PUT_FIELD(w, 3, host, subgroup_size);
    PUT_FIELD(w, 3, host, min_subgroup_size);
    PUT_FIELD(w, 3, host, max_subgroup_size);
    PUT_FIELD(w, 3, host, subgroup_stages);
    PUT_FIELD(w, 3, host, max_workgroup_invocations);
    put_words(w, 3, "max_workgroup_size", host->max_workgroup_size, 3);
    PUT_FIELD(w, 3, host, max_shared_memory);
    PUT_FIELD(w, 3, host, storage_buffer_alignment);
    PUT_FIELD(w, 3, host, workarounds);
    end_object(w, 2);
}

static void put_memory(writer *w, uint64_t *memory, size_t count)
{
    if (count)
        qsort(memory, count, sizeof(*memory), compare_pairs);
    uint8_t *bytes = NEW_SCRATCH(w->space, uint8_t, count);
    begin(w, 1, "memory");
    print(w, "[");
    for (size_t i = 0; i < count;) {
        uint64_t address = memory[i] >> 8;
        size_t size = 0;
        for (; i < count && memory[i] >> 8 <= address + size; i++)
            if (memory[i] >> 8 == address + size)
                bytes[size++] = (uint8_t)memory[i];
        begin_object(w, 2, NULL);
        put_number(w, 3, "address", address);
        put_hex(w, 3, "hex", bytes, size);
        end_object(w, 2);
    }
    print(w, "]");
}

const char *captured_isa_name(gcnspv_isa isa)
{
    static const char *const names[] = {[GCNSPV_ISA_GFX7] = "gfx7",
                                        [GCNSPV_ISA_GFX7_PRO] = "gfx7-pro",
                                        [GCNSPV_ISA_GFX10_1] = "gfx10.1",
                                        [GCNSPV_ISA_GFX1013] = "gfx1013",
                                        [GCNSPV_ISA_GFX10_3] = "gfx10.3"};
    return (uint32_t)isa < COUNT_OF(names) ? names[isa] : NULL;
}

/* The library never learns what a draw draws, so the case draws nothing. */
static void put_launch(writer *w, const captured_stage *first)
{
    if (first->lift.stage == GCNSPV_STAGE_COMPUTE) {
        put_words(w, 1, "dispatch", first->resolve.group_counts, 3);
        return;
    }
    begin(w, 1, "draw");
    print(w, "{\"vertices\": 0, \"width\": 1, \"height\": 1}");
}

void write_capture(writer *w, const captured_pipeline *captured)
{
    print(w, "{");
    begin_object(w, 1, "capture");
    PUT_FIELD(w, 2, captured, flags);
    put_host(w, &captured->host);
    end_object(w, 1);
    begin(w, 1, "isa");
    print(w, "\"%s\"", captured_isa_name(captured->stages->lift.isa));
    put_launch(w, captured->stages);
    for (uint32_t i = 0; i < captured->stage_count; i++) {
        const captured_stage *stage = &captured->stages[i];
        begin_object(w, 1, gcnspv_stage_name(stage->lift.stage));
        put_lift(w, &stage->lift);
        if (stage->resolve.struct_size)
            put_resolve(w, &stage->resolve);
        if (stage->layout.struct_size)
            put_layout(w, &stage->layout);
        end_object(w, 1);
    }
    put_memory(w, captured->memory, captured->memory_count);
    print(w, "\n}\n");
}
