#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* flock and realpath */
#endif

#include "recompiler/stored/files.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= MAX_PATH_SIZE, "realpath needs that much room");

enum { LARGEST_TRANSFER = 1 << 30 };

static bool fail_because(file_fault *fault, const char *verb, const char *path, const char *cause)
{
    fault->status = GCNSPV_ERROR_FILE;
    (void)snprintf(fault->text, sizeof(fault->text), "can't %s %.200s: %s", verb, path, cause);
    return false;
}

static bool fail(file_fault *fault, const char *verb, const char *path)
{
    return fail_because(fault, verb, path, strerror(errno));
}

static size_t transfer_size(size_t left)
{
    return left < LARGEST_TRANSFER ? left : LARGEST_TRANSFER;
}

static bool read_open_file(int file, const char *path, allocator source, uint8_t **bytes,
                           size_t *size, file_fault *fault)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail(fault, "read", path);
    if (!S_ISREG(status.st_mode))
        return fail_because(fault, "read", path, "it is no regular file");
    size_t room = (size_t)status.st_size;
    *bytes = (uint64_t)status.st_size < SIZE_MAX ? source.allocate(source.user, room + 1) : NULL;
    if (!*bytes) {
        *fault = (file_fault){GCNSPV_ERROR_OUT_OF_MEMORY, "out of memory"};
        return false;
    }
    for (ssize_t got = 1; got && *size < room;) {
        got = read(file, *bytes + *size, transfer_size(room - *size));
        if (got < 0 && errno != EINTR)
            return fail(fault, "read", path);
        *size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool read_file(const char *path, allocator source, uint8_t **bytes, size_t *size, file_fault *fault)
{
    *bytes = NULL;
    *size = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would wait for a writer */
    if (file < 0)
        return errno == ENOENT || fail(fault, "open", path);
    bool done = read_open_file(file, path, source, bytes, size, fault);
    close(file);
    return done;
}

/* The lock ends with its process, so what a killed one left is simply used again. A waiter may get
 * a file that has been renamed in the meantime, and must then start over. */
static bool lock_temporary(replacement *r)
{
    for (;;) {
        struct stat held, named;
        int file =
            open(r->temporary, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
        if (file < 0)
            return fail(r->fault, "create", r->temporary);
        bool is_locked = flock(file, LOCK_EX) == 0 && fstat(file, &held) == 0;
        if (!is_locked && errno != EINTR) {
            fail(r->fault, "lock", r->temporary);
            close(file);
            return false;
        }
        r->handle = file;
        if (is_locked && lstat(r->temporary, &named) == 0 && named.st_ino == held.st_ino &&
            named.st_dev == held.st_dev)
            return true;
        close(file);
    }
}

bool begin_replacement(replacement *r, const char *path, file_fault *fault)
{
    struct stat old;
    r->fault = fault;
    if (!*path || strlen(path) >= sizeof(r->path))
        return fail_because(fault, "create", path, "the path is empty or too long");
    /* A link must keep leading to the file. */
    if (!realpath(path, r->path))
        memcpy(r->path, path, strlen(path) + 1);
    bool exists = stat(r->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fail_because(fault, "replace", path, "it is no regular file");
    (void)snprintf(r->temporary, sizeof(r->temporary), "%s.tmp", r->path);
    if (!lock_temporary(r))
        return false;
    if (ftruncate((int)r->handle, 0) != 0) {
        fail(fault, "write", r->temporary);
        abandon_replacement(r);
        return false;
    }
    if (exists) /* some file systems have no modes */
        (void)fchmod((int)r->handle, (old.st_mode & 0777) | S_IWUSR);
    return true;
}

bool write_replacement(void *user, const void *bytes, size_t size)
{
    replacement *r = user;
    for (size_t done = 0; done < size;) {
        ssize_t put = write((int)r->handle, (const char *)bytes + done, transfer_size(size - done));
        if (put < 0 && errno != EINTR)
            return fail(r->fault, "write", r->temporary);
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

/* If this fails, a power cut may bring the old file back, which is whole too. */
static void sync_folder(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        slash[1] = '\0';
    int folder = open(slash ? path : ".", O_RDONLY | O_CLOEXEC);
    if (folder < 0)
        return;
    (void)fsync(folder);
    close(folder);
}

bool commit_replacement(replacement *r)
{
    if (fsync((int)r->handle) != 0 || rename(r->temporary, r->path) != 0) {
        fail(r->fault, "replace", r->path);
        abandon_replacement(r);
        return false;
    }
    close((int)r->handle);
    sync_folder(r->path);
    return true;
}

void abandon_replacement(replacement *r)
{
    (void)unlink(r->temporary);
    close((int)r->handle);
}

#endif
