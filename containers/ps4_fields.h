/* The offsets of the fields in a .sb file's outer header, and in a Shdr. */
#ifndef GCNSPV_CONTAINERS_PS4_FIELDS_H
#define GCNSPV_CONTAINERS_PS4_FIELDS_H

enum {
    SB_MINOR_VERSION = 0x01,
    SB_HASH = 0x04,
    SB_SOURCE_STAGE = 0x0c,
    SB_CODE_KIND = 0x0d,
    SB_PRODUCER = 0x0f,
    SB_INNER_SIZE = 0x10, /* from the Shdr to the trailer's end */
    SB_GROUP_SIZE = 0x18
};
enum { SOURCE_STAGE_DOMAIN = 5, PRODUCER_OPENGL_ES = 2 };

enum {
    SHDR_MAJOR_VERSION = 0x04,
    SHDR_MINOR_VERSION = 0x06,
    SHDR_STAGE = 0x08,
    SHDR_BLOCK_WORDS = 0x09,
    SHDR_TARGET = 0x0b,
    SHDR_RESERVED = 0x0c,
    SHDR_SIZE = 0x10 /* the stage block follows */
};
enum { TARGET_PRO = 2 };

#endif
