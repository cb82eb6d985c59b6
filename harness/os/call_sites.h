// Switches calls in the program's own code off and on again, for hooks that are mostly idle.
// Only x86-64 has this, and only one thread may be running that code.
#ifndef OS_CALL_SITES_H
#define OS_CALL_SITES_H

#include <stdbool.h>
#include <stdint.h>

// The call must go to `callee` through the global offset table. Returns false if it does not, or
// if no call can be switched off.
bool os_skip_call(void *return_address, uintptr_t callee);
void os_restore_calls(void);

#endif
