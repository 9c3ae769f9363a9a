add_library(gcnspv_vm_engine STATIC engine.c)
gcnspv_target_defaults(gcnspv_vm_engine)
target_link_libraries(gcnspv_vm_engine PUBLIC gcnspv_case gcnspv::gcnspv)
