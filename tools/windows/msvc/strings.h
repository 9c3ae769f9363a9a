/* POSIX's header, for MSVC, which has the same functions under other names. */
#include <string.h>

#define strcasecmp _stricmp
#define strncasecmp _strnicmp
