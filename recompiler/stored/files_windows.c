#include "recompiler/stored/files.h"

#ifdef _WIN32

#include <stdio.h>
#include <string.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { LARGEST_TRANSFER = 1 << 30, PAUSE_MILLISECONDS = 20, MAX_PAUSES = 3000 };

typedef struct wide_path {
    wchar_t text[MAX_PATH_SIZE + sizeof(".tmp")];
} wide_path;

static bool fail(file_fault *fault, const char *verb, const char *path)
{
    fault->status = GCNSPV_ERROR_FILE;
    (void)snprintf(fault->text, sizeof(fault->text), "can't %s %.200s: Windows error %lu", verb,
                   path, (unsigned long)GetLastError());
    return false;
}

static bool widen(const char *path, wide_path *wide)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text,
                               (int)(sizeof(wide->text) / sizeof(wide->text[0])));
}

static HANDLE open_file(const char *path, DWORD access, DWORD sharing, DWORD creation)
{
    wide_path wide;
    if (!widen(path, &wide))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(wide.text, access, sharing, NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
}

static DWORD transfer_size(size_t left)
{
    return left < LARGEST_TRANSFER ? (DWORD)left : LARGEST_TRANSFER;
}

static bool read_open_file(HANDLE file, const char *path, allocator source, uint8_t **bytes,
                           size_t *size, file_fault *fault)
{
    LARGE_INTEGER length;
    if (!GetFileSizeEx(file, &length))
        return fail(fault, "read", path);
    size_t room = (size_t)length.QuadPart;
    *bytes = (uint64_t)length.QuadPart < SIZE_MAX ? source.allocate(source.user, room + 1) : NULL;
    if (!*bytes) {
        *fault = (file_fault){GCNSPV_ERROR_OUT_OF_MEMORY, "out of memory"};
        return false;
    }
    for (DWORD got = 1; got && *size < room; *size += got)
        if (!ReadFile(file, *bytes + *size, transfer_size(room - *size), &got, NULL))
            return fail(fault, "read", path);
    return true;
}

bool read_file(const char *path, allocator source, uint8_t **bytes, size_t *size, file_fault *fault)
{
    *bytes = NULL;
    *size = 0;
    HANDLE file = open_file(path, GENERIC_READ,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND ||
               fail(fault, "open", path);
    bool done = read_open_file(file, path, source, bytes, size, fault);
    CloseHandle(file);
    return done;
}

/* Windows has no wait for a file that another has open. */
static bool pause_while_in_use(unsigned *pauses)
{
    if (GetLastError() != ERROR_SHARING_VIOLATION || ++*pauses == MAX_PAUSES)
        return false;
    Sleep(PAUSE_MILLISECONDS);
    return true;
}

/* The one handle that may write the temporary file is the lock. It is renamed while open. */
bool begin_replacement(replacement *r, const char *path, file_fault *fault)
{
    r->fault = fault;
    if (!*path || strlen(path) >= sizeof(r->path)) {
        SetLastError(ERROR_INVALID_NAME);
        return fail(fault, "create", path);
    }
    memcpy(r->path, path, strlen(path) + 1);
    (void)snprintf(r->temporary, sizeof(r->temporary), "%s.tmp", path);
    HANDLE file = INVALID_HANDLE_VALUE;
    unsigned pauses = 0;
    do
        file = open_file(r->temporary, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                         CREATE_ALWAYS);
    while (file == INVALID_HANDLE_VALUE && pause_while_in_use(&pauses));
    r->handle = (intptr_t)file;
    return file != INVALID_HANDLE_VALUE || fail(fault, "create", r->temporary);
}

bool write_replacement(void *user, const void *bytes, size_t size)
{
    replacement *r = user;
    DWORD put = 0;
    for (size_t done = 0; done < size; done += put)
        if (!WriteFile((HANDLE)r->handle, (const char *)bytes + done, transfer_size(size - done),
                       &put, NULL))
            return fail(r->fault, "write", r->temporary);
    return true;
}

bool commit_replacement(replacement *r)
{
    wide_path from, to;
    if (!FlushFileBuffers((HANDLE)r->handle) || !widen(r->temporary, &from) ||
        !widen(r->path, &to) ||
        !MoveFileExW(from.text, to.text, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        fail(r->fault, "replace", r->path);
        abandon_replacement(r);
        return false;
    }
    CloseHandle((HANDLE)r->handle);
    return true;
}

void abandon_replacement(replacement *r)
{
    wide_path wide;
    if (widen(r->temporary, &wide))
        DeleteFileW(wide.text);
    CloseHandle((HANDLE)r->handle);
}

#endif
