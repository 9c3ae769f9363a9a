add_library(gcnspv_containers OBJECT
    api.c
    container.c
    link.c
    ps4_code.c
    ps4_header.c
    ps4_reflection.c
    ps4_wrappers.c
    ps5_code.c
    ps5_elf.c
    ps5_header.c
    signatures.c)
gcnspv_target_defaults(gcnspv_containers)
