// What the runner does for each message. All of it goes through the CUDA runtime API, so the same
// code serves the simulator and a GPU.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "include/check.h"
#include "os/mapping.h"
#include "runner/runner.h"
#include "sim/control.h"

// Linked with NVIDIA's runtime, these are null.
#pragma weak warpwise_sim_harness_mode
#pragma weak warpwise_sim_describe
#pragma weak warpwise_sim_mark_unwritten
#pragma weak warpwise_sim_inject
#pragma weak warpwise_sim_end_injections
#pragma weak warpwise_sim_report_leaks
#pragma weak warpwise_sim_take_result
#pragma weak warpwise_sim_caller_expects
#pragma weak warpwise_sim_caller_reads
#pragma weak warpwise_sim_count_technique
#pragma weak warpwise_sim_set_profiling
#pragma weak warpwise_sim_list_few_launches
#pragma weak warpwise_sim_skip_copies
#pragma weak warpwise_sim_repeat
#pragma weak warpwise_sim_set_order
#pragma weak warpwise_sim_set_sampling
#pragma weak warpwise_sim_track_writers
#pragma weak warpwise_sim_last_writer
#pragma weak warpwise_sim_written_elements

enum { HOST_ALIGNMENT = 256 };

unsigned char *runner_window;
static int window_file;
static const Trampoline *functions;
static int function_count;
static Call call;
static CallResult result;
static bool tracks_writers;

static bool simulated(void) {
    return warpwise_sim_harness_mode != NULL;
}

void runner_prepare(int window_descriptor, const Trampoline *trampolines, int count) {
    window_file = window_descriptor;
    runner_window = os_map_file(window_file, WINDOW_BYTES);
    if (!runner_window) {
        perror("the runner cannot map its window");
        _exit(2);
    }
    functions = trampolines;
    function_count = count;
    if (simulated()) warpwise_sim_harness_mode(1);
}

double runner_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

long long runner_integer(int index) {
    return call.arguments[index].integer;
}

double runner_real(int index) {
    return call.arguments[index].real;
}

void runner_struct(int index, void *to, unsigned long bytes) {
    bool fits = bytes == call.arguments[index].struct_bytes;
    if (fits) memcpy(to, call.arguments[index].bytes, bytes);
    if (!fits) result.struct_differs = true;
}

bool runner_arguments_fit(void) {
    return !result.struct_differs;
}

void runner_return(long long integer, double real) {
    result.integer = integer;
    result.real = real;
}

static cudaError_t allocate(void **address, size_t bytes, Place place) {
    if (place == ON_DEVICE) return cudaMalloc(address, bytes);
    if (place == PINNED) return cudaHostAlloc(address, bytes, cudaHostAllocMapped);
    return posix_memalign(address, HOST_ALIGNMENT, bytes) ? cudaErrorMemoryAllocation : cudaSuccess;
}

static cudaError_t release(void *address, Place place) {
    if (place == ON_DEVICE) return cudaFree(address);
    if (place == PINNED) return cudaFreeHost(address);
    free(address);
    return cudaSuccess;
}

static enum cudaMemoryType memory_type(const void *address) {
    struct cudaPointerAttributes attributes;
    bool known = cudaPointerGetAttributes(&attributes, address) == cudaSuccess;
    return known ? attributes.type : cudaMemoryTypeUnregistered;
}

static cudaError_t copy(void *to, const void *from, size_t bytes) {
    cudaError_t error = cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    return error ? error : cudaDeviceSynchronize();
}

// Plain addresses go through the kernel, which answers a bad one with an error and not a crash.
static cudaError_t transfer(void *address, size_t bytes, bool writing) {
    if (memory_type(address) != cudaMemoryTypeUnregistered) {
        return writing ? copy(address, runner_window, bytes) : copy(runner_window, address, bytes);
    }
    ssize_t done =
        writing ? pread(window_file, address, bytes, 0) : pwrite(window_file, address, bytes, 0);
    return done == (ssize_t)bytes ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t repeat_by_copying(char *address, size_t bytes) {
    cudaError_t error = cudaSuccess;
    for (size_t done = 0; !error && done < bytes; done += REPEATED_BYTES)
        error = transfer(address + done,
                         bytes - done < REPEATED_BYTES ? bytes - done : REPEATED_BYTES, true);
    return error;
}

static cudaError_t poison(void *address, size_t bytes, int byte, Place place) {
    cudaError_t error = cudaSuccess;
    if (place == ON_DEVICE) error = cudaMemset(address, byte, bytes);
    if (place != ON_DEVICE) memset(address, byte, bytes);
    if (!error) error = cudaDeviceSynchronize();
    if (!error && simulated()) warpwise_sim_mark_unwritten(address, bytes);
    return error;
}

static void describe(const void *address, size_t bytes) {
    if (!simulated()) return;
    const Description *description = (const Description *)runner_window;
    warpwise_sim_describe(address, bytes, description->name, description->element,
                          description->element_bytes);
}

static bool find_writer(const void *address) {
    SimWriter found;
    if (!simulated() || !warpwise_sim_last_writer(address, &found) || !found.file) return false;
    LastWriter *writer = (LastWriter *)runner_window;
    snprintf(writer->who, sizeof writer->who, "%s", found.who);
    snprintf(writer->file, sizeof writer->file, "%s", found.file);
    writer->line = found.line;
    return true;
}

static void note_error(char text[NAME_BYTES]) {
    cudaError_t last = cudaPeekAtLastError(); // a real caller would not clear it for the answer
    if (last) snprintf(text, NAME_BYTES, "%s", cudaGetErrorString(last));
}

static void begin_case(void) {
    if (!simulated()) return;
    const CaseSettings *settings = (const CaseSettings *)runner_window;
    warpwise_sim_set_order(settings->order);
    warpwise_sim_set_sampling(settings->sample_budget, settings->sample_most);
    warpwise_sim_set_profiling((int)settings->profiling, (int)settings->only_time_matters);
    warpwise_sim_list_few_launches((int)settings->lists_few_launches);
    warpwise_sim_skip_copies(settings->uncopied_bytes);
    warpwise_sim_count_technique((int)settings->count_technique);
    warpwise_sim_track_writers(tracks_writers = false);
}

static void enter_answer(void) {
    if (call.injection != NO_INJECTION) warpwise_sim_inject((int)call.injection, call.injection_n);
    if (call.track_writers != tracks_writers) warpwise_sim_track_writers((int)call.track_writers);
    tracks_writers = call.track_writers;
    for (int i = 0; i < MAX_ARGUMENTS && call.host_results[i].bytes; i++) {
        warpwise_sim_caller_expects((void *)(uintptr_t)call.host_results[i].address,
                                    call.host_results[i].bytes);
    }
    warpwise_sim_harness_mode(0);
}

static void leave_answer(void) {
    result.injection_happened = warpwise_sim_end_injections();
    for (int i = 0; i < MAX_ARGUMENTS && call.host_results[i].bytes; i++) {
        warpwise_sim_caller_reads((void *)(uintptr_t)call.host_results[i].address,
                                  call.host_results[i].bytes);
    }
    warpwise_sim_harness_mode(1);
}

// The timer stops only when the whole device is idle, so work on a side stream is inside it.
static cudaError_t call_function(Trampoline function, Reply *reply) {
    memcpy(&call, runner_window, sizeof call);
    result = (CallResult){0};
    note_error(result.stale_error);
    if (simulated()) enter_answer();
    double start = runner_milliseconds();
    function();
    if (simulated()) leave_answer();
    cudaError_t error = cudaDeviceSynchronize();
    reply->milliseconds = runner_milliseconds() - start;
    note_error(result.last_error);
    memcpy(runner_window, &result, sizeof result);
    return error;
}

static cudaError_t take_result(bool with_leaks, Reply *reply) {
    static char *json;
    if (!simulated()) return cudaSuccess;
    if (with_leaks) warpwise_sim_report_leaks();
    free(json);
    json = warpwise_sim_take_result();
    reply->value = (uintptr_t)json;
    reply->bytes = strlen(json);
    return cudaSuccess;
}

static cudaError_t dispatch(Message message, Reply *reply) {
    void *address = (void *)(uintptr_t)message.address;
    switch ((Operation)message.operation) {
    case OP_HELLO: return simulated() ? cudaSuccess : cudaFree(NULL);
    case OP_ALLOCATE: return allocate((void **)&reply->value, message.bytes, (Place)message.detail);
    case OP_RELEASE: return release(address, (Place)message.detail);
    case OP_DESCRIBE: describe(address, message.bytes); return cudaSuccess;
    case OP_WRITE: return transfer(address, message.bytes, true);
    case OP_READ: return transfer(address, message.bytes, false);
    case OP_POISON:
        return poison(address, message.bytes, (int)(message.detail & 0xFF),
                      (Place)(message.detail >> 8));
    case OP_COPY: return copy(address, (void *)(uintptr_t)message.detail, message.bytes);
    case OP_CALL:
        if (message.detail >= (uint64_t)function_count) return cudaErrorInvalidValue;
        return call_function(functions[message.detail], reply);
    case OP_RESULT: return take_result(message.detail, reply);
    case OP_GPU_FACTS: return runner_gpu_facts((GpuFacts *)runner_window) ? 0 : cudaErrorNoDevice;
    case OP_REPEAT:
        return simulated() &&
                       warpwise_sim_repeat(address, message.bytes, runner_window, REPEATED_BYTES)
                   ? cudaSuccess
                   : repeat_by_copying(address, message.bytes);
    case OP_LAST_WRITER: reply->value = find_writer(address); return cudaSuccess;
    case OP_WRITTEN:
        if (simulated())
            reply->value = warpwise_sim_written_elements(address, message.bytes, message.detail,
                                                         (SimElement *)runner_window,
                                                         WINDOW_BYTES / sizeof(SimElement));
        return cudaSuccess;
    case OP_BEGIN_CASE: begin_case(); return cudaSuccess;
    case OP_CEILING:
        reply->value = (uint64_t)runner_measure((Ceiling)message.detail);
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

Reply runner_perform(Message message) {
    Reply reply = {.magic = PROTOCOL_MAGIC};
    double start = runner_milliseconds();
    cudaError_t error = dispatch(message, &reply);
    if (message.operation != OP_CALL) reply.milliseconds = runner_milliseconds() - start;
    reply.failed = error;
    if (error) snprintf((char *)runner_window, WINDOW_BYTES, "%s", cudaGetErrorString(error));
    return reply;
}
