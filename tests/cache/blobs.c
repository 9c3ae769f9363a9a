#include "tests/cache/samples.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "recompiler/stored/hash.h"

enum { SIZE_OFFSET = 8, CHECK_OFFSET = 12, CHECKSUM_OFFSET = 16, BUILD_OFFSET = HEADER_SIZE + 16 };

bool append_to_blob(void *user, const void *bytes, size_t size)
{
    blob *b = user;
    uint8_t *grown = realloc(b->bytes, b->size + size + 1);
    if (!grown)
        return false;
    memcpy(grown + b->size, bytes, size);
    *b = (blob){grown, b->size + size};
    b->bytes[b->size] = 0;
    return true;
}

blob copy_blob(blob b)
{
    blob copy = {0};
    assert_true(append_to_blob(&copy, b.bytes, b.size));
    return copy;
}

bool blobs_are_equal(blob a, blob b)
{
    return a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);
}

#ifdef _WIN32
#define mkdtemp(name) (mktemp(name) && mkdir(name) == 0)
#endif

int enter_folder(void **state)
{
    char name[] = "/tmp/gcnspv-cache-XXXXXX";
    *state = mkdtemp(name) ? strdup(name) : NULL;
    return *state ? chdir(name) : -1;
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    return type == FTW_DP ? rmdir(path) : remove(path);
}

int remove_folder(void **state)
{
    int failed = chdir("/") || nftw(*state, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return -failed;
}

blob read_blob(const char *path)
{
    blob b = {0};
    case_error error;
    b.bytes = case_read_file(*path == '/' ? "/." : ".", path, &b.size, &error);
    if (!b.bytes)
        fail_msg("%s", error.text);
    return b;
}

void write_blob(const char *path, blob b)
{
    case_error error;
    if (!case_write_file(*path == '/' ? "/." : ".", path, b.bytes, b.size, &error))
        fail_msg("%s", error.text);
}

blob write_cache(const session *s)
{
    blob b = {0};
    assert_ok(s->context, gcnspv_cache_write(s->context, s->cache, append_to_blob, &b));
    return b;
}

gcnspv_load_report read_cache(const session *s, blob b, uint32_t flags)
{
    gcnspv_load_report report = {.struct_size = sizeof report};
    assert_ok(s->context, gcnspv_cache_read(s->context, s->cache, b.bytes, b.size, flags, &report));
    return report;
}

size_t record_size(const uint8_t *record)
{
    uint32_t size = 0;
    memcpy(&size, record + SIZE_OFFSET, sizeof size);
    return HEADER_SIZE + size;
}

void seal_record(uint8_t *record)
{
    uint32_t check = (uint32_t)hash_bytes(record, CHECK_OFFSET, 0);
    uint64_t checksum = hash_record_body(record + HEADER_SIZE, record_size(record) - HEADER_SIZE,
                                         record[KIND_OFFSET]);
    memcpy(record + CHECK_OFFSET, &check, sizeof check);
    memcpy(record + CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

void change_build(blob b)
{
    for (uint8_t *record = b.bytes; record < b.bytes + b.size; record += record_size(record)) {
        if (record[KIND_OFFSET] != KIND_LIFTED && record[KIND_OFFSET] != KIND_MODULES)
            continue;
        for (size_t i = BUILD_OFFSET; i < record_size(record); i++)
            record[i] ^= 0x55;
        seal_record(record);
    }
}
