add_library(gcnspv_reference STATIC
    buffer.c
    control.c
    cross_lane.c
    data_share.c
    descriptor.c
    dispatch.c
    flat.c
    float_rules.c
    memory.c
    operands.c
    register_moves.c
    scalar_alu.c
    scalar_memory.c
    step.c
    vector.c
    vector_compare.c
    vector_convert.c
    vector_divide.c
    vector_float.c
    vector_integer.c
    vector_packed.c
    # The library hides the decoder's symbols when it is built shared.
    $<TARGET_OBJECTS:gcnspv_decoder>)
gcnspv_target_defaults(gcnspv_reference)
# Doubles are computed in the guest's rounding mode.
target_compile_options(gcnspv_reference PRIVATE -frounding-math)
target_link_libraries(gcnspv_reference PUBLIC gcnspv_case PRIVATE m)
