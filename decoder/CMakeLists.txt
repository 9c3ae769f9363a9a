add_library(gcnspv_decoder OBJECT
    decode.c
    decode_memory.c
    decode_salu.c
    decode_valu.c
    opcode_map.c
    ops.c)
gcnspv_target_defaults(gcnspv_decoder)
set_target_properties(gcnspv_decoder PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden)
