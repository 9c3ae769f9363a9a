/* Gives each lone PS5 header its code block, which may lie in another file. */
#include "tools/shaderdump/catalog.h"

#include "tools/shaderdump/support.h"

#include <stdlib.h>

typedef struct blocks {
    shader **items; /* by hash, then in the catalog's order */
    size_t count;
} blocks;

static int by_hash(const void *left, const void *right)
{
    const shader *a = *(shader *const *)left, *b = *(shader *const *)right;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : (a > b) - (a < b);
}

static size_t first_with_hash(const blocks *all, uint64_t hash)
{
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all->items[middle]->hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool fits(const shader *header, const shader *block)
{
    return block->code_size <= header->block_size &&
           header->block_size <= block->offset + block->size;
}

/* Several headers may share a block, and a block may be there several times. */
static shader *block_by_hash(const blocks *all, const shader *header)
{
    shader *best = NULL;
    int best_score = -1;
    size_t i = first_with_hash(all, header->hash);
    for (; i < all->count && all->items[i]->hash == header->hash; i++) {
        shader *block = all->items[i];
        int score = 4 * (block->block_size == header->block_size) +
                    2 * (block->input == header->input) + !block->is_half;
        if (fits(header, block) && score > best_score) {
            best = block;
            best_score = score;
        }
    }
    return best;
}

/* How well a block suits a header that holds no hash: by its size, by its file, and by touching. */
static int likeness(const shader *header, const shader *block)
{
    enum { MAX_PADDING = 256 };
    bool is_same_file = block->input == header->input;
    bool touches =
        header->offset - (block->offset + block->size) < MAX_PADDING ||
        block->offset + block->size - header->block_size - (header->offset + header->size) <
            MAX_PADDING;
    return 4 * (block->block_size == header->block_size) + 2 * is_same_file +
           (is_same_file && touches);
}

/* The wrong code would give a wrong module, so a tie between different blocks is an error. */
static shader *block_by_likeness(const blocks *all, shader *header)
{
    shader *best = NULL;
    bool is_tied = false;
    for (size_t i = 0; i < all->count; i++) {
        shader *block = all->items[i];
        if (block->is_half || !fits(header, block) || likeness(header, block) < 2)
            continue;
        int gain = best ? likeness(header, block) - likeness(header, best) : 1;
        if (gain >= 0)
            is_tied = !gain && (is_tied || !block->hash || block->hash != best->hash);
        if (gain > 0)
            best = block;
    }
    if (!is_tied)
        return best;
    fail_shader(header, GCNSPV_ERROR_INVALID_CODE,
                formatted("the PS5 header holds no hash, and several code blocks fit it"));
    return NULL;
}

static void pair_headers(catalog *c, const blocks *all, bool with_hash)
{
    for (shader *s = c->shaders; s < c->shaders + c->shader_count; s++) {
        if (s->kind != GCNSPV_CONTAINER_PS5_HEADER || (s->hash != 0) != with_hash)
            continue;
        shader *block = with_hash ? block_by_hash(all, s) : block_by_likeness(all, s);
        if (block) {
            block->is_half = true;
            s->code_half = block;
        } else {
            fail_shader(s, GCNSPV_ERROR_INVALID_CODE,
                        formatted("the PS5 header's code block is in none of the files"));
        }
    }
}

void catalog_pair(catalog *c)
{
    blocks all = {checked(calloc(c->shader_count + 1, sizeof(shader *))), 0};
    for (shader *s = c->shaders; s < c->shaders + c->shader_count; s++)
        if (s->kind == GCNSPV_CONTAINER_PS5_CODE)
            all.items[all.count++] = s;
    qsort(all.items, all.count, sizeof(shader *), by_hash);
    pair_headers(c, &all, true);
    pair_headers(c, &all, false);
    /* A further copy of a block that has a header is no shader without one. */
    for (size_t i = 1; i < all.count; i++)
        if (all.items[i]->hash && all.items[i]->hash == all.items[i - 1]->hash)
            all.items[i]->is_half |= all.items[i - 1]->is_half;
    for (size_t i = all.count; i-- > 1;)
        if (all.items[i]->hash && all.items[i]->hash == all.items[i - 1]->hash)
            all.items[i - 1]->is_half |= all.items[i]->is_half;
    free(all.items);
}
