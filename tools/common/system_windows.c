/* utf8.manifest makes the arguments, and the paths of the narrow functions, UTF-8. */
#include "tools/common/system.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdint.h>
#include <stdlib.h>

static const char *last_words;

static bool fail(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: errno = EACCES; break;
    case ERROR_NOT_ENOUGH_MEMORY: errno = ENOMEM; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    default: errno = EIO;
    }
    return false;
}

static HANDLE handle_of(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_IN_PAGE_ERROR)
        return EXCEPTION_CONTINUE_SEARCH;
    fputs(last_words, stderr);
    _exit(EXIT_FAILURE);
}

void system_start(const char *failed_read_line)
{
    last_words = failed_read_line;
    SetUnhandledExceptionFilter(on_exception);
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
}

bool system_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode) &&
           SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool system_file_facts(const char *path, file_facts *facts)
{
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail();
    BY_HANDLE_FILE_INFORMATION info;
    *facts = (file_facts){.kind = FILE_IS_OTHER};
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info)) {
        facts->kind =
            info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_IS_FOLDER : FILE_IS_PLAIN;
        facts->is_link = GetFileAttributesA(path) & FILE_ATTRIBUTE_REPARSE_POINT;
        facts->size = (size_t)((uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow);
    }
    CloseHandle(file);
    return true;
}

/* The narrow search has no room for a long name in UTF-8. */
bool system_list_folder(const char *path, void (*found)(void *user, const char *name), void *user)
{
    enum { LONGEST = 4096 };
    WCHAR pattern[LONGEST + 2];
    WIN32_FIND_DATAW entry;
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, pattern, LONGEST))
        return fail();
    HANDLE search = FindFirstFileW(wcscat(pattern, L"/*"), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return fail();
    do {
        char name[3 * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        found(user, name);
    } while (FindNextFileW(search, &entry));
    bool is_whole = GetLastError() == ERROR_NO_MORE_FILES || fail();
    FindClose(search);
    return is_whole;
}

bool system_make_folder(const char *path)
{
    /* Creating a drive or a share fails with another cause than that it exists. */
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES || CreateDirectoryA(path, NULL) ||
           GetLastError() == ERROR_ALREADY_EXISTS || fail();
}

/* tmpfile may try the drive's root, where users can't write. */
FILE *system_temporary_file(void)
{
    char folder[MAX_PATH], path[MAX_PATH];
    bool has_path =
        (GetTempPathA(sizeof folder, folder) && GetTempFileNameA(folder, "gcn", 0, path)) || fail();
    return has_path ? fopen(path, "w+bD") : NULL;
}

const void *system_map(FILE *stream, size_t size)
{
    HANDLE mapping = CreateFileMappingA(handle_of(stream), NULL, PAGE_READONLY, 0, 0, NULL);
    const void *bytes = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    if (!bytes)
        fail();
    if (mapping)
        CloseHandle(mapping);
    return bytes;
}

void system_unmap(const void *bytes, size_t size)
{
    (void)size;
    UnmapViewOfFile(bytes);
}

int system_run(char *const command[], FILE *input)
{
    int own_input = _dup(0);
    intptr_t status = _dup2(_fileno(input), 0) == 0
                          ? _spawnvp(_P_WAIT, command[0], (const char *const *)command)
                          : -1;
    int cause = errno;
    if (own_input >= 0) {
        _dup2(own_input, 0);
        _close(own_input);
    }
    errno = cause;
    return status == -1 ? -1 : status != 0;
}

unsigned system_core_count(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

typedef struct task {
    void (*work)(void *user);
    void *user;
} task;

static unsigned __stdcall run_task(void *argument)
{
    const task *t = argument;
    t->work(t->user);
    return 0;
}

void system_run_threads(unsigned count, void (*work)(void *user), void *user)
{
    task shared = {work, user};
    HANDLE others[SYSTEM_MAX_THREADS];
    unsigned started = 0;
    while (started + 1 < count && started < SYSTEM_MAX_THREADS &&
           (others[started] = (HANDLE)_beginthreadex(NULL, 0, run_task, &shared, 0, NULL)))
        started++;
    work(user);
    while (started--) {
        WaitForSingleObject(others[started], INFINITE);
        CloseHandle(others[started]);
    }
}
#endif
