#ifndef GCNSPV_TOOLS_COMMON_REGISTER_NAMES_H
#define GCNSPV_TOOLS_COMMON_REGISTER_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* The dword offset of the register with AMD's name `name`, in any letter case, or 0. */
uint32_t register_offset(const char *name);

bool register_has_name(uint32_t offset);

#endif
