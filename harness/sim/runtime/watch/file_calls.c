// The operating system does not fault on a watched page: it fails the call. So the usual ways of
// reading and writing a file are wrapped, to judge their bytes and then lift the watch meanwhile.
#include <errno.h>
#include <sys/uio.h>

#include "os/symbols.h"
#include "sim/control.h"
#include "sim/runtime/call.h"
#include "sim/runtime/watch/host_reads.h"
#include "sim/runtime/watch/page_watch.h"

// Defines a function that calls the C library's own. The assembler's name keeps it from clashing
// with the library's headers.
#define WRAPPER(name, parameters, arguments, admission)                                            \
    SIM_EXPORT ssize_t wrapped_##name parameters __asm__(#name);                                   \
    ssize_t wrapped_##name parameters {                                                            \
        static __typeof__(wrapped_##name) *real;                                                   \
        if (!real) *(void **)&real = os_hidden_symbol(#name);                                      \
        bool lifted = admission;                                                                   \
        ssize_t result = real arguments;                                                           \
        if (lifted) close_pages();                                                                 \
        return result;                                                                             \
    }
// No function here has more than three further arguments, and each fits a register.
#define MORE long x, long y, long z
#define ON_DESCRIPTOR(name, is_store)                                                              \
    WRAPPER(name, (int file, void *buffer, size_t bytes, MORE), (file, buffer, bytes, x, y, z),    \
            admit(buffer, bytes, is_store))
#define ON_PARTS(name, is_store)                                                                   \
    WRAPPER(name, (int file, const struct iovec *parts, int count, MORE),                          \
            (file, parts, count, x, y, z), admit_parts(parts, count, is_store))
#define ON_STREAM(name, is_store)                                                                  \
    WRAPPER(name, (void *buffer, size_t size, size_t count, void *file),                           \
            (buffer, size, count, file), admit(buffer, size *count, is_store))

static bool admit(const void *buffer, size_t bytes, bool is_store) {
    if (!is_store) host_accesses(HOST_PASSES_ON, (uintptr_t)buffer, bytes);
    if (!pages_are_watched()) return false;
    runtime_lock();
    pages_judge_range((uintptr_t)buffer, bytes, is_store);
    bool lifted = pages_open((uintptr_t)buffer, bytes);
    runtime_unlock();
    return lifted;
}

static void close_pages(void) {
    int error = errno;
    {
        LOCKED_CALL(); // leaving a call puts the watches up
    }
    errno = error;
}

static bool admit_parts(const struct iovec *parts, int count, bool is_store) {
    bool lifted = false;
    for (int i = 0; i < count && (pages_are_watched() || host_has_gaps); i++)
        lifted |= admit(parts[i].iov_base, parts[i].iov_len, is_store);
    return lifted;
}

// NOLINTBEGIN(bugprone-reserved-identifier): with _FORTIFY_SOURCE a program calls the _chk forms
ON_DESCRIPTOR(read, true)
ON_DESCRIPTOR(pread, true)
ON_DESCRIPTOR(pread64, true)
ON_DESCRIPTOR(recv, true)
ON_DESCRIPTOR(recvfrom, true)
ON_DESCRIPTOR(__read_chk, true)
ON_DESCRIPTOR(__pread_chk, true)
ON_DESCRIPTOR(__pread64_chk, true)
ON_DESCRIPTOR(write, false)
ON_DESCRIPTOR(pwrite, false)
ON_DESCRIPTOR(pwrite64, false)
ON_DESCRIPTOR(send, false)
ON_DESCRIPTOR(sendto, false)
ON_PARTS(readv, true)
ON_PARTS(preadv, true)
ON_PARTS(writev, false)
ON_PARTS(pwritev, false)
ON_STREAM(fread, true)
ON_STREAM(fread_unlocked, true)
ON_STREAM(fwrite, false)
ON_STREAM(fwrite_unlocked, false)
WRAPPER(__fread_chk, (void *buffer, size_t room, size_t size, size_t count, void *file),
        (buffer, room, size, count, file), admit(buffer, size *count, true))
// NOLINTEND(bugprone-reserved-identifier)
