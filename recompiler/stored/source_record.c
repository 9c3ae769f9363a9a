/* All that lift was given, in the public API's terms, so that any version can lift it again. */
#include <string.h>

#include "recompiler/stored/stored.h"

enum { ISA, STAGE, WAVE_SIZE, FLAGS, BASE_VERTEX, BASE_INSTANCE, DRAW_INDEX, FIELD_COUNT };

uint64_t write_source(writer *w, const gcnspv_program *program)
{
    const gcnspv_lift_info *info = &program->given;
    const uint32_t fields[FIELD_COUNT] = {info->isa,
                                          info->stage,
                                          info->wave_size,
                                          info->flags,
                                          info->base_vertex_sgpr,
                                          info->base_instance_sgpr,
                                          info->draw_index_sgpr};
    size_t start = begin_record(w);
    PUT_ARRAY(w, fields, FIELD_COUNT);
    put_part(w, program->code, program->code_size);
    PUT_ARRAY(w, info->registers, info->register_count);
    PUT_ARRAY(w, info->vertex_inputs, info->vertex_input_count);
    put_part(w, program->fetch.words, program->fetch.size);
    size_t names = begin_part(w);
    for (uint32_t pass = 0; gcnspv_pass_name(pass); pass++)
        if (program->skipped_passes >> pass & 1)
            put_text(w, gcnspv_pass_name(pass));
    end_part(w, names);
    return end_record(w, start, RECORD_SOURCE);
}

/* The fetch shader is wherever it is first looked for. */
static bool read_fetch_shader(void *user, uint64_t address, void *out, size_t size)
{
    program_source *source = user;
    if (!source->has_fetch_address)
        source->fetch_address = address;
    source->has_fetch_address = true;
    uint64_t offset = address - source->fetch_address;
    if (offset > source->fetch.size || size > source->fetch.size - offset)
        return false;
    memcpy(out, source->fetch.at + offset, size);
    return true;
}

/* A pass that no longer exists needs no skipping. */
static uint32_t read_pass_names(workspace *space, stored_bytes names)
{
    uint32_t passes = 0;
    while (names.size) {
        const char *name = take_text(space, &names);
        for (uint32_t pass = 0; gcnspv_pass_name(pass); pass++)
            passes |= (uint32_t)!strcmp(name, gcnspv_pass_name(pass)) << pass;
    }
    return passes;
}

void read_source(workspace *space, const record *r, program_source *source)
{
    stored_bytes parts = open_record(space, r);
    uint32_t fields[FIELD_COUNT], register_count = 0, input_count = 0;
    take_fields(space, &parts, fields, FIELD_COUNT);
    stored_bytes code = take_part(space, &parts);
    const gcnspv_register *registers = TAKE_ARRAY(space, &parts, gcnspv_register, &register_count);
    const gcnspv_vertex_input *inputs =
        TAKE_ARRAY(space, &parts, gcnspv_vertex_input, &input_count);
    source->fetch = take_part(space, &parts);
    source->has_fetch_address = false;
    source->skipped_passes = read_pass_names(space, take_part(space, &parts));
    finish_parts(space, parts);
    /* By position, so that the compiler names a new field that is not stored yet. */
    source->info = (gcnspv_lift_info){sizeof(gcnspv_lift_info),
                                      (gcnspv_isa)fields[ISA],
                                      (gcnspv_stage)fields[STAGE],
                                      fields[WAVE_SIZE],
                                      code.at,
                                      code.size,
                                      registers,
                                      register_count,
                                      fields[FLAGS],
                                      NULL,
                                      source->fetch.size ? read_fetch_shader : NULL,
                                      source,
                                      0,
                                      input_count,
                                      inputs,
                                      fields[BASE_VERTEX],
                                      fields[BASE_INSTANCE],
                                      fields[DRAW_INDEX]};
}
