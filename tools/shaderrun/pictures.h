#ifndef GCNSPV_TOOLS_SHADERRUN_PICTURES_H
#define GCNSPV_TOOLS_SHADERRUN_PICTURES_H

#include "tools/common/case.h"

/* Saves the first target of a rendered draw as `path`, and beside it the other targets and a
 * difference image for each one that is wrong. Prints the name of each file. */
bool save_pictures(const guest_case *guest, const char *path, case_error *error);

#endif
