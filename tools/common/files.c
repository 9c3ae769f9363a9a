#include "tools/common/case.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool join_path(char path[PATH_MAX], const char *directory, const char *name,
                      case_error *error)
{
    if (!*directory)
        return case_fail(error, "the folder's name is empty");
    if (snprintf(path, PATH_MAX, "%s/%s", directory, name) >= PATH_MAX)
        return case_fail(error, "the path of %s is too long", name);
    return true;
}

uint8_t *case_read_file(const char *directory, const char *name, size_t *size, case_error *error)
{
    char path[PATH_MAX];
    if (!join_path(path, directory, name, error))
        return NULL;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode)) {
        case_fail(error, "can't read %s: %s", path, exists ? "not a file" : strerror(errno));
        return NULL;
    }
    *size = (size_t)status.st_size;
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
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return case_fail(error, "can't create %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return true;
}

bool case_write_file(const char *directory, const char *name, const void *bytes, size_t size,
                     case_error *error)
{
    char path[PATH_MAX];
    if (!join_path(path, directory, name, error) || !make_parents(path, error))
        return false;
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) != 0)
        written = false;
    return written || case_fail(error, "can't write %s: %s", path, strerror(errno));
}
