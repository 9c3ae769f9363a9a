gcnspv_add_test(decoder_fields SOURCES fields_test.c LIBRARIES gcnspv_decoder)
gcnspv_add_test(decoder_bad_input SOURCES bad_input_test.c LIBRARIES gcnspv_decoder)
gcnspv_add_test(decoder_disassemble SOURCES disassemble_test.c LIBRARIES gcnspv_decoder)
gcnspv_add_test(decoder_consoles SOURCES consoles_test.c LIBRARIES gcnspv_decoder)
gcnspv_add_test(decoder_table SOURCES table_test.c LIBRARIES gcnspv_decoder)

find_package(Python3 3.8 COMPONENTS Interpreter)
if(NOT GCNSPV_LLVM_MC OR NOT Python3_FOUND)
    gcnspv_tests_lack("llvm-mc-19 and Python 3")
    return()
endif()

add_executable(decode_lines decode_lines.c)
gcnspv_target_defaults(decode_lines)
target_link_libraries(decode_lines PRIVATE gcnspv_decoder)

function(add_llvm_test cpu wave_size)
    add_test(NAME decoder_llvm_${cpu}_w${wave_size}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/against_llvm.py
            $<TARGET_FILE:decode_lines> ${GCNSPV_LLVM_MC} ${cpu} ${wave_size})
endfunction()

add_llvm_test(gfx700 64)
add_llvm_test(gfx1010 64)
add_llvm_test(gfx1013 64)
add_llvm_test(gfx1030 32)
add_llvm_test(gfx1030 64)
