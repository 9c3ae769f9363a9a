add_library(gcnspv_decoder OBJECT
    decode.c
    decode_memory.c
    decode_salu.c
    decode_valu.c
    disassemble.c
    format.c
    format_memory.c
    format_salu.c
    format_valu.c
    opcode_map.c
    ops.c
    printer.c
    reader.c)
gcnspv_target_defaults(gcnspv_decoder)
