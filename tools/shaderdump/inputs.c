#include "tools/shaderdump/inputs.h"

#include "tools/shaderdump/support.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct input_list {
    input *items;
    size_t count;
} input_list;

static input *add_input(input_list *list, const char *path, bool is_named)
{
    input *in = APPEND(list->items, list->count);
    *in = (input){.path = checked(strdup(path)), .is_named = is_named};
    return in;
}

static void fail(input *in, int cause)
{
    in->error = formatted("can't read it: %s", strerror(cause));
}

static void copy_stream(input *in, FILE *stream)
{
    char buffer[1 << 16];
    in->copy = stream ? tmpfile() : NULL;
    for (size_t size; in->copy && (size = fread(buffer, 1, sizeof buffer, stream));) {
        in->size += size;
        if (fwrite(buffer, 1, size, in->copy) != size)
            break;
    }
    if (!in->copy || ferror(stream) || ferror(in->copy) || fflush(in->copy) != 0)
        fail(in, errno);
}

static bool holds_case(const char *folder)
{
    char *path = formatted("%s/case.json", folder);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* A player may have given it any name, or saved it from an editor. */
static bool is_capture(const char *path)
{
    static const char key[] = "\"capture\"", blanks[] = " \t\r\n\xef\xbb\xbf";
    char start[64] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    const char *brace = start + strspn(start, blanks);
    return *brace == '{' && !strncasecmp(brace + 1 + strspn(brace + 1, blanks), key, strlen(key));
}

static void add_file(input_list *list, const char *path, bool is_named)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        int cause = errno;
        if (is_named || (cause != ENOENT && cause != ELOOP)) /* a dead link holds no shader */
            fail(add_input(list, path, is_named), cause);
    } else if (S_ISREG(status.st_mode)) {
        const char *extension = strrchr(path, '.');
        input *in = add_input(list, path, is_named);
        in->is_case =
            (is_named || (extension && !strcasecmp(extension, ".json"))) && is_capture(path);
        in->size = in->is_case ? 0 : (size_t)status.st_size;
    } else if (is_named && S_ISFIFO(status.st_mode)) {
        FILE *stream = fopen(path, "rb");
        copy_stream(add_input(list, path, true), stream);
        if (stream)
            fclose(stream);
    } else if (is_named) {
        add_input(list, path, true)->error = formatted("it is no file, folder or pipe");
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_tree(input_list *list, char *path)
{
    FTS *tree =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree) {
        int cause = errno;
        fail(add_input(list, path, true), cause);
        return;
    }
    for (FTSENT *entry; (entry = fts_read(tree));) {
        bool is_named = entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            fail(add_input(list, entry->fts_path, is_named), entry->fts_errno);
        } else if (entry->fts_info == FTS_D && holds_case(entry->fts_path)) {
            add_input(list, entry->fts_path, is_named)->is_case = true;
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
            add_file(list, entry->fts_path, is_named);
        }
    }
    fts_close(tree);
}

static bool is_case_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, "case.json") == 0;
}

input *list_inputs(const dump_options *options, size_t *count)
{
    input_list list = {0};
    for (size_t i = 0; i < options->path_count; i++) {
        char *path = options->paths[i];
        if (strcmp(path, "-") == 0)
            copy_stream(add_input(&list, path, true), stdin);
        else if (is_case_file(path))
            add_input(&list, dirname(path), true)->is_case = true;
        else
            add_tree(&list, path);
    }
    *count = list.count;
    return list.items;
}

void free_inputs(input *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (inputs[i].copy)
            fclose(inputs[i].copy);
        free(inputs[i].path);
        free(inputs[i].decoded);
        free(inputs[i].error);
        free(inputs[i].remark);
    }
    free(inputs);
}

bool view_open(view *v, const input *in)
{
    if (v->input == in)
        return true;
    view_close(v);
    if (in->decoded || !in->size) {
        *v = (view){in, in->size ? in->decoded : (const uint8_t *)"", in->size, false};
        return true;
    }
    int file = in->copy ? fileno(in->copy) : open(in->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    void *bytes = mmap(NULL, in->size, PROT_READ, MAP_PRIVATE, file, 0);
    if (!in->copy)
        close(file);
    if (bytes == MAP_FAILED)
        return false;
    *v = (view){in, bytes, in->size, true};
    return true;
}

void view_close(view *v)
{
    if (v->is_mapped)
        munmap((void *)v->bytes, v->size);
    *v = (view){0};
}
