// A case's buffers.
#ifndef JUDGE_API_BUFFERS_H
#define JUDGE_API_BUFFERS_H

#include "judge/session.h"

// buffers.c
Buffer *buffer_named(Session *session, const char *name);      // or NULL
Buffer *buffer_holding(Session *session, const void *pointer); // or NULL
// The buffer that starts there. It is the check's mistake, in `function`, if there is none.
Buffer *buffer_at(Session *session, const void *pointer, const char *function);
bool is_absent_value(const Session *session, uint64_t address); // see real_bytes
Digits element_subscript(const Buffer *buffer, size_t index);   // "[12]" or "[3][4]"
void buffer_remember_values(Session *session, Buffer *buffer);
void buffer_forget_evidence(Buffer *buffer); // `before` and the mistakes
void buffers_forget(Session *session);

// runner_copies.c
uint64_t runner_address(Session *session, Buffer *buffer, const void *pointer);
double buffers_send(Session *session);    // returns the ms that copies to the device took
double buffers_receive(Session *session); // and from it; fails the case if an input has changed
bool buffer_end_is_untouched(Session *session, const Buffer *buffer); // of an output
void buffers_back_up(Session *session);
void buffers_restore(Session *session); // as they were before the call
void buffers_release(Session *session);

#endif
