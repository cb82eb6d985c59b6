// What host code calls when gcc compiles it with -fsanitize=thread. We do not link that sanitizer:
// its calls are only a way to see the host's loads. Atomics become calls too, and must still work.
#include <pthread.h>
#include <string.h>

#include "os/call_sites.h"
#include "os/symbols.h"
#include "sim/control.h"
#include "sim/runtime/call.h"
#include "sim/runtime/watch/host_reads.h"

// The assembler's name keeps reserved names out of the C.
#define HOOK(type, name, parameters)                                                               \
    SIM_EXPORT type hook_##name parameters __asm__("__tsan_" #name);                               \
    type hook_##name parameters

// The calls treble the time of a loop over vectors. So while there are no gaps, busy ones are
// switched off.
enum { CALLS_BEFORE_SKIPPING = 500000 };
static bool may_skip = true;
static uint32_t idle_calls;

void host_hooks_wake(void) {
    os_restore_calls();
    idle_calls = 0;
}

__attribute__((always_inline)) static inline void
look(uintptr_t hook, HostAccess how, const volatile uint8_t *address, size_t size) {
    if (host_has_gaps) {
        if (size && *address == gap_pattern_at((uintptr_t)address))
            host_accesses(how, (uintptr_t)address, size);
    } else if (may_skip && ++idle_calls > CALLS_BEFORE_SKIPPING) {
        may_skip = os_skip_call(__builtin_return_address(0), hook);
    }
}

// A store of four bytes or more shows by itself, since the pattern is gone afterwards.
#define ACCESSES(size)                                                                             \
    HOOK(void, read##size, (void *address)) {                                                      \
        look((uintptr_t)hook_read##size, HOST_LOADS, address, size);                               \
    }                                                                                              \
    HOOK(void, write##size, (void *address)) {                                                     \
        look((uintptr_t)hook_write##size, HOST_REPLACES, address, (size) < 4 ? (size) : 0);        \
    }

#define UPDATE(bits, name)                                                                         \
    HOOK(uint##bits##_t, atomic##bits##_fetch_##name,                                              \
         (uint##bits##_t * at, uint##bits##_t value)) {                                            \
        return __atomic_fetch_##name(at, value, __ATOMIC_SEQ_CST);                                 \
    }

#define SWAP(bits, name)                                                                           \
    HOOK(int, atomic##bits##_compare_exchange_##name,                                              \
         (uint##bits##_t * at, uint##bits##_t * expected, uint##bits##_t value)) {                 \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,           \
                                           __ATOMIC_SEQ_CST);                                      \
    }

// Each is also given a memory order, for which the strongest will do.
#define ATOMICS(bits)                                                                              \
    HOOK(uint##bits##_t, atomic##bits##_load, (const uint##bits##_t *at)) {                        \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                              \
    }                                                                                              \
    HOOK(void, atomic##bits##_store, (uint##bits##_t * at, uint##bits##_t value)) {                \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                             \
    }                                                                                              \
    HOOK(uint##bits##_t, atomic##bits##_exchange, (uint##bits##_t * at, uint##bits##_t value)) {   \
        return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST);                                   \
    }                                                                                              \
    UPDATE(bits, add)                                                                              \
    UPDATE(bits, sub)                                                                              \
    UPDATE(bits, and)                                                                              \
    UPDATE(bits, or) UPDATE(bits, xor) UPDATE(bits, nand) SWAP(bits, strong) SWAP(bits, weak)

// clang-format off
// NOLINTBEGIN(readability-non-const-parameter)
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
// NOLINTEND(readability-non-const-parameter)

HOOK(void, init, (void)) { host_has_hooks = true; }
HOOK(void, read_range, (void *address, size_t size)) {
    look((uintptr_t)hook_read_range, HOST_LOADS, address, size);
}
HOOK(void, write_range, (void)) {}
HOOK(void, vptr_update, (void)) {}
HOOK(void, atomic_thread_fence, (void)) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
HOOK(void, atomic_signal_fence, (void)) {}
// clang-format on

// The program is linked with --wrap=memcmp. That is also how two vectors are compared.
SIM_EXPORT int wrapped_memcmp(const void *a, const void *b, size_t size) __asm__("__wrap_memcmp");
int wrapped_memcmp(const void *a, const void *b, size_t size) {
    host_accesses(HOST_PASSES_ON, (uintptr_t)a, size);
    host_accesses(HOST_PASSES_ON, (uintptr_t)b, size);
    return memcmp(a, b, size);
}

SIM_EXPORT int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                      void *(*start)(void *), void *data) __asm__("pthread_create");
int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*start)(void *), void *data) {
    static __typeof__(wrapped_pthread_create) *real;
    if (!real) *(void **)&real = os_hidden_symbol("pthread_create");
    if (host_has_hooks && !call_name()) { // our own threads start within a launch
        LOCKED_CALL();
        managed_stop_watching();
        may_skip = false;
        host_hooks_wake();
    }
    return real(thread, attributes, start, data);
}
