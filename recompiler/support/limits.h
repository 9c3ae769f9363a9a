/* The defaults of gcnspv_limits, and how far a caller may raise them. */
#ifndef GCNSPV_SUPPORT_LIMITS_H
#define GCNSPV_SUPPORT_LIMITS_H

#include <gcnspv/gcnspv.h>

enum { MOST_DESCRIPTORS = 16384 };

/* Puts the default in place of each 0. Returns false if a limit is higher than it may be. */
bool limits_complete(gcnspv_limits *limits);

#endif
