// Most of nvcc's time on a short file goes into the megabyte of headers that it puts before every
// source, and reads five times. This writes a cuda_runtime.h to stand in for the toolkit's: the
// same text, preprocessed once, less the declarations that the source cannot reach by name.
//
// nvcc then emits the same PTX in under half the time. If it reports an error that could come
// from a missing declaration, compile.c tries again with the toolkit's own headers.
#ifndef TOOLCHAIN_PRELUDE_H
#define TOOLCHAIN_PRELUDE_H

#include "base/command.h"

// Writes the header for `source` into `folder`, and returns the flags that make nvcc use it.
// `target` is a compute capability, such as "75".
// Returns none where the source may need more than it names, or with FULL_HEADERS=1.
Words write_short_prelude(const char *folder, const char *source, const char *target);

#endif
