/* Captures a pipeline for a bug report, as a case that shaderdump replays. docs/cases.md gives the
 * format. */
#ifndef GCNSPV_CAPTURE_H
#define GCNSPV_CAPTURE_H

#include <gcnspv/cache.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes one JSON file with all that gcnspv_recompile would be given, and the guest memory that
 * lift and resolve read. It emits nothing, and a shader that fails to lift is captured too. The
 * stages must have one ISA. The file is replaced as by gcnspv_cache_save. */
GCNSPV_API gcnspv_status gcnspv_capture(gcnspv_context *context, const gcnspv_recompile_info *info,
                                        const char *path);

/* The same text, for a caller with its own storage. */
GCNSPV_API gcnspv_status gcnspv_capture_write(gcnspv_context *context,
                                              const gcnspv_recompile_info *info,
                                              gcnspv_write_fn write, void *user);

#ifdef __cplusplus
}
#endif

#endif
