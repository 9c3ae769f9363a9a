foreach(name text validate)
    gcnspv_add_test(ir_${name}
        SOURCES test_${name}.c workbench.c
        LIBRARIES gcnspv_recompiler gcnspv_decoder m)
endforeach()
