#ifndef GCNSPV_STORED_HASH_H
#define GCNSPV_STORED_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64. Stored checksums are made with it, so it may never change. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

#endif
