/* What the tools need that POSIX and Windows do differently. Paths are UTF-8 on both, and a
 * function that fails sets errno. */
#ifndef GCNSPV_TOOLS_COMMON_SYSTEM_H
#define GCNSPV_TOOLS_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#else
#define PATH_SEPARATORS "/"
#endif

/* What follows the last separator. */
static inline const char *path_last_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr(PATH_SEPARATORS, name[-1]))
        name--;
    return name;
}

/* Cuts the last name off. */
static inline const char *path_cut_to_folder(char *path)
{
    size_t length = (size_t)(path_last_name(path) - path);
    if (length)
        path[length > 1 ? length - 1 : length] = '\0';
    return length ? path : ".";
}

/* Makes the standard streams carry bytes as they are. If a read of a mapped file ever fails, the
 * process writes that line to standard error and exits. */
void system_start(const char *failed_read_line);

bool system_is_terminal(FILE *stream);

typedef enum file_kind { FILE_IS_PLAIN, FILE_IS_FOLDER, FILE_IS_PIPE, FILE_IS_OTHER } file_kind;

typedef struct file_facts {
    file_kind kind; /* of what a link leads to */
    bool is_link;
    size_t size;
} file_facts;

bool system_file_facts(const char *path, file_facts *facts);

/* Gives each name, with "." and "..", in no order. */
bool system_list_folder(const char *path, void (*found)(void *user, const char *name), void *user);

/* One that exists already is no failure. */
bool system_make_folder(const char *path);

/* It is removed when it is closed. */
FILE *system_temporary_file(void);

/* The first `size` bytes, for reading. They outlast the stream. */
const void *system_map(FILE *stream, size_t size);
void system_unmap(const void *bytes, size_t size);

/* Runs a program from the search path, with that standard input. Returns 0 if it succeeded, -1 if
 * it did not start, or else 1. */
int system_run(char *const command[], FILE *input);

/* Those that this process may use. */
unsigned system_core_count(void);

enum { SYSTEM_MAX_THREADS = 256 };

/* Calls `work` on this thread and on up to count - 1 others, and waits for them. */
void system_run_threads(unsigned count, void (*work)(void *user), void *user);

#endif
