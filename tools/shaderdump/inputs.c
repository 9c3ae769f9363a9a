#include "tools/shaderdump/inputs.h"

#include "tools/common/system.h"
#include "tools/shaderdump/support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
    in->copy = stream ? system_temporary_file() : NULL;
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
    bool exists = system_file_facts(path, &(file_facts){0});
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

/* The paths that are still to visit, the next one last. */
typedef struct walk {
    char **paths;
    size_t count;
    const char *folder; /* that is being listed */
} walk;

static void add_name(void *user, const char *name)
{
    walk *w = user;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
        *APPEND(w->paths, w->count) =
            formatted("%s%s%s", w->folder, *path_last_name(w->folder) ? "/" : "", name);
}

static int by_falling_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static void add_folder(input_list *list, walk *w, const char *path, bool is_named)
{
    if (holds_case(path)) {
        add_input(list, path, is_named)->is_case = true;
        return;
    }
    size_t first = w->count;
    w->folder = path;
    if (!system_list_folder(path, add_name, w)) {
        int cause = errno;
        fail(add_input(list, path, is_named), cause);
    }
    if (w->count > first)
        qsort(w->paths + first, w->count - first, sizeof *w->paths, by_falling_name);
}

static void visit(input_list *list, walk *w, const char *path, bool is_named)
{
    file_facts facts;
    if (!system_file_facts(path, &facts)) {
        int cause = errno;
        if (is_named || (cause != ENOENT && cause != ELOOP)) /* a dead link holds no shader */
            fail(add_input(list, path, is_named), cause);
    } else if (facts.kind == FILE_IS_PLAIN) {
        const char *extension = strrchr(path, '.');
        input *in = add_input(list, path, is_named);
        in->is_case =
            (is_named || (extension && !strcasecmp(extension, ".json"))) && is_capture(path);
        in->size = in->is_case ? 0 : facts.size;
    } else if (facts.kind == FILE_IS_FOLDER && (is_named || !facts.is_link)) {
        add_folder(list, w, path, is_named);
    } else if (is_named && facts.kind == FILE_IS_PIPE) {
        FILE *stream = fopen(path, "rb");
        copy_stream(add_input(list, path, true), stream);
        if (stream)
            fclose(stream);
    } else if (is_named) {
        add_input(list, path, true)->error = formatted("it is no file, folder or pipe");
    }
}

static void add_tree(input_list *list, const char *root)
{
    walk w = {0};
    visit(list, &w, root, true);
    while (w.count) {
        char *path = w.paths[--w.count];
        visit(list, &w, path, false);
        free(path);
    }
    free(w.paths);
}

input *list_inputs(const dump_options *options, size_t *count)
{
    input_list list = {0};
    for (size_t i = 0; i < options->path_count; i++) {
        char *path = options->paths[i];
        if (strcmp(path, "-") == 0)
            copy_stream(add_input(&list, path, true), stdin);
        else if (strcmp(path_last_name(path), "case.json") == 0)
            add_input(&list, path_cut_to_folder(path), true)->is_case = true;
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
    FILE *file = in->copy ? in->copy : fopen(in->path, "rb");
    const void *bytes = file ? system_map(file, in->size) : NULL;
    int cause = errno;
    if (file && !in->copy)
        fclose(file);
    errno = cause;
    if (!bytes)
        return false;
    *v = (view){in, bytes, in->size, true};
    return true;
}

void view_close(view *v)
{
    if (v->is_mapped)
        system_unmap(v->bytes, v->size);
    *v = (view){0};
}
