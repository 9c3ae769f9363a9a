/* Whole files, and their atomic replacement: all that the core asks of the system. */
#ifndef GCNSPV_STORED_FILES_H
#define GCNSPV_STORED_FILES_H

#include "recompiler/support/arena.h"

/* The first fault of a series of calls. Start it zeroed. */
typedef struct file_fault {
    gcnspv_status status;
    char text[384];
} file_fault;

/* `fault` is NULL where the caller's own function was writing. */
static inline const char *why_writing_failed(const file_fault *fault)
{
    return fault ? fault->text : "the function that takes the bytes failed";
}

/* The caller releases *bytes. A file that is missing gives NULL and true. */
bool read_file(const char *path, allocator source, uint8_t **bytes, size_t *size,
               file_fault *fault);

enum { MAX_PATH_SIZE = 4096 };

typedef struct replacement {
    char path[MAX_PATH_SIZE];
    char temporary[MAX_PATH_SIZE + sizeof(".tmp")];
    intptr_t handle;
    file_fault *fault;
} replacement;

/* Waits until no other thread or process is replacing the file. */
bool begin_replacement(replacement *r, const char *path, file_fault *fault);

/* A gcnspv_write_fn. */
bool write_replacement(void *user, const void *bytes, size_t size);

/* One of these two ends it. The first returns once the bytes are on the disk. */
bool commit_replacement(replacement *r);
void abandon_replacement(replacement *r);

#endif
