#include "tests/fuzz/job.h"

#include <string.h>

#include "tools/common/request.h"

typedef struct cursor {
    const uint8_t *at;
    size_t words;
} cursor;

static uint32_t take(cursor *c, uint32_t *words, size_t count)
{
    count = count < c->words ? count : c->words;
    if (count)
        memcpy(words, c->at, 4 * count);
    *c = (cursor){count ? c->at + 4 * count : c->at, c->words - count};
    return (uint32_t)count;
}

static uint32_t take_count(cursor *c, uint32_t most)
{
    uint32_t count = 0;
    take(c, &count, 1);
    return count < most ? count : most;
}

static void take_list(cursor *c, job_list *list, uint32_t fewest)
{
    list->count = take(c, list->words, take_count(c, JOB_LIST_WORDS));
    while (list->count < fewest)
        list->words[list->count++] = 0;
}

void read_job(job *j, const uint8_t *bytes, size_t size)
{
    cursor c = {bytes, size / 4};
    take_list(&c, &j->settings, JOB_SETTINGS);
    j->stage_count = take_count(&c, CASE_MAX_STAGES - 1) + 1;
    for (job_stage *s = j->stages; s < j->stages + j->stage_count; s++) {
        take_list(&c, &s->settings, STAGE_SETTINGS);
        take_list(&c, &s->user_data, 0);
        take_list(&c, &s->registers, 0);
        take_list(&c, &s->code, 1);
    }
    j->chunk_count = take_count(&c, JOB_CHUNKS);
    for (uint32_t i = 0; i < j->chunk_count; i++)
        take_list(&c, &j->chunks[i], 3);
}

static size_t put(uint8_t *bytes, size_t size, const void *words, size_t count)
{
    return replace_bytes(bytes, size, size, 0, words, 4 * count);
}

static size_t put_list(uint8_t *bytes, size_t size, const job_list *list)
{
    return put(bytes, size, list, 1 + list->count);
}

size_t write_job(const job *j, uint8_t *bytes)
{
    size_t size = put_list(bytes, 0, &j->settings);
    size = put(bytes, size, &(uint32_t){j->stage_count - 1}, 1);
    for (const job_stage *s = j->stages; s < j->stages + j->stage_count; s++) {
        size = put_list(bytes, size, &s->settings);
        size = put_list(bytes, size, &s->user_data);
        size = put_list(bytes, size, &s->registers);
        size = put_list(bytes, size, &s->code);
    }
    size = put(bytes, size, &j->chunk_count, 1);
    for (uint32_t i = 0; i < j->chunk_count; i++)
        size = put_list(bytes, size, &j->chunks[i]);
    return size;
}

gcn_target job_target(const job *j, const job_stage *stage)
{
    gcnspv_isa isa = (gcnspv_isa)(1 + j->settings.words[JOB_ISA] % GCNSPV_ISA_GFX7_PRO);
    return (gcn_target){isa,
                        stage->settings.words[STAGE_IS_WAVE32] % 2 && !gcn_is_gfx7(isa) ? 32 : 64};
}

static const uint32_t *find_word(const job *j, uint64_t address)
{
    for (const job_list *chunk = j->chunks; chunk < j->chunks + j->chunk_count; chunk++)
        if ((address - two_words(chunk->words)) / 4 < chunk->count - 2)
            return &chunk->words[2 + (address - two_words(chunk->words)) / 4];
    if (!j->chunk_count || j->settings.words[JOB_UNMAPPED] % 2)
        return NULL;
    const job_list *chunk = &j->chunks[address / 32 % j->chunk_count];
    return &chunk->words[2 + address / 4 % (chunk->count - 2)];
}

bool job_read(void *user, uint64_t address, void *out, size_t size)
{
    for (size_t done = 0; done < size; done += 4) {
        const uint32_t *word = find_word(user, address + done);
        if (!word)
            return false;
        memcpy((char *)out + done, word, size - done < 4 ? size - done : 4);
    }
    return true;
}

static void append(job_list *list, const void *words, size_t count)
{
    REQUIRE(list->count + count <= JOB_LIST_WORDS);
    memcpy(list->words + list->count, words, 4 * count);
    list->count += (uint32_t)count;
}

typedef struct recorder {
    job *j;
    guest_case *guest;
} recorder;

static bool record_read(void *user, uint64_t address, void *out, size_t size)
{
    const recorder *r = user;
    if (!case_read(r->guest, address, out, size))
        return false;
    job_list *chunk = r->j->chunks, *end = chunk + r->j->chunk_count;
    while (chunk < end && two_words(chunk->words) + 4 * (uint64_t)(chunk->count - 2) != address)
        chunk++;
    if (chunk == r->j->chunks + JOB_CHUNKS)
        return true;
    if (chunk == end) {
        r->j->chunk_count++;
        append(chunk, &address, 2);
    }
    append(chunk, out, size / 4);
    return true;
}

void job_from_case(job *j, guest_case *guest)
{
    case_request request;
    recorder r = {j, guest};
    memset(j, 0, sizeof *j);
    j->settings.count = JOB_SETTINGS;
    j->settings.words[JOB_ISA] = (uint32_t)guest->isa - 1;
    j->stage_count = guest->stage_count;
    case_request_init(&request, guest);
    for (uint32_t i = 0; i < guest->stage_count; i++) {
        const case_stage *from = &guest->stages[i];
        job_stage *s = &j->stages[i];
        s->settings.count = STAGE_SETTINGS;
        s->settings.words[STAGE_KIND] = (uint32_t)from->stage - 1;
        s->settings.words[STAGE_IS_WAVE32] = from->wave_size == 32;
        memcpy(&s->settings.words[STAGE_ADDRESS], &from->address, sizeof from->address);
        append(&s->user_data, from->user_data, from->user_data_count);
        append(&s->registers, from->registers, 2 * (size_t)from->register_count);
        append(&s->code, from->code, from->code_size / 4);
        request.lifts[i].read = request.resolves[i].read = record_read;
        request.lifts[i].read_user = request.resolves[i].read_user = &r;
    }
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    succeeded(context, gcnspv_recompile(context, &request.info, &result));
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
}
