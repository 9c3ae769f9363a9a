file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gcnspv_reference STATIC ${sources}
    # The library hides the decoder's symbols when it is built shared.
    $<TARGET_OBJECTS:gcnspv_decoder>)
gcnspv_target_defaults(gcnspv_reference)
target_compile_options(gcnspv_reference PRIVATE
    $<TARGET_PROPERTY:gcnspv_decoder,INTERFACE_COMPILE_OPTIONS>)
# Doubles are computed in the guest's rounding mode.
target_compile_options(gcnspv_reference PRIVATE $<IF:$<BOOL:${MSVC}>,/fp:strict,-frounding-math>)
target_link_libraries(gcnspv_reference PUBLIC gcnspv_case PRIVATE ${GCNSPV_MATH_LIBRARY})
