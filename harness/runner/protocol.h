// What the judge and the runner say to each other.
//
// The judge sends a Message on a socket and waits for the Reply. Bulk data goes through the
// window, a piece of memory that both have mapped. Addresses are the runner's own.
#ifndef RUNNER_PROTOCOL_H
#define RUNNER_PROTOCOL_H

#include <stdint.h>

// The descriptors that a runner starts with. The simulator writes to the last if it crashes.
enum { SOCKET_DESCRIPTOR = 3, WINDOW_DESCRIPTOR, CRASH_REPORT_DESCRIPTOR, FIRST_FREE_DESCRIPTOR };
enum { WINDOW_BYTES = 4 << 20, MAX_ARGUMENTS = 12, MAX_ARGUMENT_BYTES = 256, NAME_BYTES = 64 };
enum { PROTOCOL_MAGIC = 0x57570002 };
enum { REPEATED_BYTES = 17 << 16 };  // no power of two, or an index that wraps round would not show
enum { UNCOPIED_BYTES = 128 << 20 }; // a probe skips the copies of an allocation that has this many
enum { ERROR_WATCHDOG = 702 }; // cudaErrorLaunchTimeout, for the judge, which has no CUDA headers

typedef enum {
    OP_HELLO,
    OP_ALLOCATE,    // `bytes` in the Place `detail`; the reply's value is the address
    OP_RELEASE,     // `address` in the Place `detail`
    OP_DESCRIBE,    // `bytes` at `address`, by the Description in the window
    OP_WRITE,       // `bytes` from the window to `address`
    OP_READ,        // and back
    OP_POISON,      // marks `bytes` at `address` unwritten; `detail` is Place * 256 + the filling
    OP_COPY,        // `bytes` from the address `detail` to `address`
    OP_CALL,        // the function numbered `detail`; the window has a Call, and then a CallResult
    OP_RESULT,      // the simulator's JSON, with leaks if `detail`, is `bytes` long at `value`
    OP_GPU_FACTS,   // GpuFacts in the window
    OP_CEILING,     // measures the Ceiling `detail`; the value is bytes or flops a second
    OP_REPEAT,      // fills `bytes` at `address` with the window's first REPEATED_BYTES, lazily
    OP_LAST_WRITER, // of `address`; if the value is 1, the window has a LastWriter
    OP_BEGIN_CASE,  // on the simulator, with the CaseSettings in the window
    OP_WRITTEN, // the elements of size `detail`, in `bytes` at `address`, that kernels wrote: as
    // many WrittenElements as the value says
} Operation;

typedef struct {
    uint64_t operation, address, bytes, detail;
    uint64_t window_bytes; // how much of the window belongs to this message
} Message;

typedef struct {
    uint32_t magic;
    uint32_t failed; // a cudaError_t, whose text is then in the window
    uint64_t value, bytes;
    double milliseconds; // of a call, a write or a read
} Reply;

typedef struct {
    char name[NAME_BYTES], element[NAME_BYTES];
    uint64_t element_bytes;
} Description;

// A number has both forms, and the answer's prototype picks one.
typedef struct {
    int64_t integer; // or an address
    double real;
    uint64_t struct_bytes;
    unsigned char bytes[MAX_ARGUMENT_BYTES];
} Value;

// As in sim/control.h.
typedef struct {
    uint64_t order, sample_budget, sample_most, count_technique, profiling, only_time_matters;
    uint64_t lists_few_launches, uncopied_bytes;
} CaseSettings;

enum { NO_INJECTION = -1 };
typedef struct {
    int64_t injection, injection_n;
    uint64_t track_writers;
    Value arguments[MAX_ARGUMENTS];
    struct {
        uint64_t address, bytes;
    } host_results[MAX_ARGUMENTS]; // what the caller may read as soon as the function returns
} Call;

typedef struct {
    int64_t integer; // or an address
    double real;
    uint32_t injection_happened;
    uint32_t struct_differs;      // a struct of the answer's is not the size of the check's
    char last_error[NAME_BYTES];  // what cudaGetLastError would say, unless it is success
    char stale_error[NAME_BYTES]; // the same, before the call
} CallResult;

typedef struct {
    char who[2 * NAME_BYTES], file[4096];
    int line;
} LastWriter;

// As SimElement in sim/control.h.
typedef struct {
    uint64_t index;
    unsigned char bytes[8];
} WrittenElement;

typedef struct {
    char name[256];
    double free_bytes, cache_bytes, copy_engines;
    double peak_bytes_per_second, peak_flops_per_second; // on paper; 0 if unknown
} GpuFacts;

typedef enum { CEILING_MEMORY, CEILING_ARITHMETIC, CEILING_BUS, CEILING_COUNT } Ceiling;

// A replay file is PROTOCOL_MAGIC in 8 bytes, and then for each message: a Record, the window's
// bytes that belong to the message, and `answer_bytes` of the window after the reply.
enum { MAX_ANSWER_BYTES = 4096 };
typedef struct {
    Message message;
    uint64_t value, answer_bytes;
} Record;

#endif
