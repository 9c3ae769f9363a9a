#ifndef GCNSPV_STORED_HASH_H
#define GCNSPV_STORED_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64. Stored checksums are made with it, so it may never change. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* The checksum of a record of that kind. Thawing can't afford XXH64 for this one. */
enum { QUICKLY_HASHED_KIND = 130 };
uint64_t hash_record_body(const void *bytes, size_t size, uint8_t kind);

#endif
