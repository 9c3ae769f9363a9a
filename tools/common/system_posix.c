#define _GNU_SOURCE /* for sched_getaffinity */
#include "tools/common/system.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __linux__
extern char **environ;
#endif

static const char *last_words;

static void on_bus_error(int number)
{
    (void)number;
    size_t length = 0;
    while (last_words[length])
        length++;
    (void)!write(STDERR_FILENO, last_words, length);
    _Exit(EXIT_FAILURE);
}

void system_start(const char *failed_read_line)
{
    last_words = failed_read_line;
    signal(SIGBUS, on_bus_error);
}

bool system_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool system_file_facts(const char *path, file_facts *facts)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    facts->is_link = S_ISLNK(status.st_mode);
    if (facts->is_link && stat(path, &status) != 0)
        return false;
    facts->size = (size_t)status.st_size;
    facts->kind = S_ISREG(status.st_mode)    ? FILE_IS_PLAIN
                  : S_ISDIR(status.st_mode)  ? FILE_IS_FOLDER
                  : S_ISFIFO(status.st_mode) ? FILE_IS_PIPE
                                             : FILE_IS_OTHER;
    return true;
}

bool system_list_folder(const char *path, void (*found)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; errno = 0, entry = readdir(folder);)
        found(user, entry->d_name);
    int cause = errno;
    closedir(folder);
    errno = cause;
    return !cause;
}

bool system_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

FILE *system_temporary_file(void)
{
    return tmpfile();
}

const void *system_map(FILE *stream, size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void system_unmap(const void *bytes, size_t size)
{
    munmap((void *)bytes, size);
}

int system_run(char *const command[], FILE *input)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    posix_spawn_file_actions_init(&actions);
    int status, problem = posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    if (!problem)
        problem = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = problem;
    return problem ? -1 : waitpid(child, &status, 0) != child || status != 0;
}

unsigned system_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (unsigned)CPU_COUNT(&cores);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (unsigned)count;
}

typedef struct task {
    void (*work)(void *user);
    void *user;
} task;

static void *run_task(void *argument)
{
    const task *t = argument;
    t->work(t->user);
    return NULL;
}

void system_run_threads(unsigned count, void (*work)(void *user), void *user)
{
    task shared = {work, user};
    pthread_t others[SYSTEM_MAX_THREADS];
    unsigned started = 0;
    while (started + 1 < count && started < SYSTEM_MAX_THREADS &&
           pthread_create(&others[started], NULL, run_task, &shared) == 0)
        started++;
    work(user);
    while (started)
        pthread_join(others[--started], NULL);
}
