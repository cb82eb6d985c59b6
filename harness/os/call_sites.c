#include "os/call_sites.h"

#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "os/mapping.h"

enum { CALL_BYTES = 6 };

typedef struct {
    uint8_t *place, bytes[CALL_BYTES];
} SkippedCall;

static LIST(SkippedCall) skipped;

static bool rewrite(uint8_t *place, const uint8_t bytes[CALL_BYTES]) {
    uint8_t *page = place - (uintptr_t)place % os_page_size();
    size_t size = (size_t)(place + CALL_BYTES - page);
    if (mprotect(page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
    memcpy(place, bytes, CALL_BYTES);
    mprotect(page, size, PROT_READ | PROT_EXEC);
    return true;
}

bool os_skip_call(void *return_address, uintptr_t callee) {
#ifdef __x86_64__
    static const uint8_t INDIRECT_CALL[] = {0xFF, 0x15}, NOTHING[] = {0x66, 0x0F, 0x1F, 0x44, 0, 0};
    SkippedCall call = {.place = (uint8_t *)return_address - CALL_BYTES};
    memcpy(call.bytes, call.place, CALL_BYTES);
    if (memcmp(call.bytes, INDIRECT_CALL, sizeof INDIRECT_CALL) != 0) return false;
    int32_t distance;
    memcpy(&distance, call.bytes + sizeof INDIRECT_CALL, sizeof distance);
    // After a tail call, the return address is that of some other call.
    uintptr_t target;
    memcpy(&target, (uint8_t *)return_address + distance, sizeof target);
    if (target != callee || !rewrite(call.place, NOTHING)) return false;
    LIST_PUSH(skipped, call);
    return true;
#else
    (void)return_address, (void)callee;
    return false;
#endif
}

void os_restore_calls(void) {
    LIST_EACH(call, skipped) rewrite(call->place, call->bytes);
    skipped.count = 0;
}
