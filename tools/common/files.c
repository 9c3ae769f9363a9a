#include "tools/common/case.h"
#include "tools/common/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4096 };

static bool join_path(char path[PATH_SIZE], const char *directory, const char *name,
                      case_error *error)
{
    if (!*directory)
        return case_fail(error, "the folder's name is empty");
    if (snprintf(path, PATH_SIZE, "%s/%s", directory, name) >= PATH_SIZE)
        return case_fail(error, "the path of %s is too long", name);
    return true;
}

uint8_t *case_read_file(const char *directory, const char *name, size_t *size, case_error *error)
{
    char path[PATH_SIZE];
    if (!join_path(path, directory, name, error))
        return NULL;
    file_facts facts;
    bool exists = system_file_facts(path, &facts);
    if (!exists || facts.kind != FILE_IS_PLAIN) {
        case_fail(error, "can't read %s: %s", path, exists ? "not a file" : strerror(errno));
        return NULL;
    }
    *size = facts.size;
    FILE *file = fopen(path, "rb");
    uint8_t *bytes = file ? calloc(*size + 1, 1) : NULL;
    if (!bytes || fread(bytes, 1, *size, file) != *size) {
        case_fail(error, "can't read %s: %s", path, strerror(errno));
        free(bytes);
        bytes = NULL;
    }
    if (file)
        (void)fclose(file);
    return bytes;
}

static bool make_parents(char *path, case_error *error)
{
    for (char *slash = path; (slash = strpbrk(slash + 1, PATH_SEPARATORS));) {
        *slash = '\0';
        if (!system_make_folder(path))
            return case_fail(error, "can't create %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return true;
}

bool case_write_file(const char *directory, const char *name, const void *bytes, size_t size,
                     case_error *error)
{
    char path[PATH_SIZE];
    if (!join_path(path, directory, name, error) || !make_parents(path, error))
        return false;
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) != 0)
        written = false;
    return written || case_fail(error, "can't write %s: %s", path, strerror(errno));
}
