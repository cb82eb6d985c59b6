// nvcc gives each compiled file a constructor. It hands us a "fat binary", which holds the PTX, and
// then names each kernel and variable beside the host address by which the program refers to it.
// These entry points are declared in the toolkit's crt/host_runtime.h, which is C++.
#include "sim/runtime/registry.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/card.h"
#include "os/malloc_blocks.h"
#include "sim/control.h"
#include "sim/observers/debugger/debugger.h"
#include "sim/runtime/ptxas_log.h"
#include "sim/runtime/steering.h"

enum { WRAPPER_OF_LINKED_FILES = 2, ENTRY_PTX = 1, UNREPORTED_REGISTERS = 32 };
#define FATBIN_MAGIC 0xBA55ED50U

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t compressed_size;
} FatbinEntry;

typedef struct {
    int magic, version;
    const FatbinHeader *fatbin;
    const FatbinHeader *const *linked; // with -rdc=true, one for each file, and then NULL
} FatbinWrapper;

typedef struct {
    LIST(Module *) modules;
    bool asks_for_async_copies;
} Binary;

static LIST(Function *) functions;

static void report_unreadable(const char *error) {
    Finding *finding =
        finding_raise(FINDING_UNSUPPORTED, SEVERITY_ERROR, (SourceLine){0}, (SourceLine){0});
    if (!finding) return;
    text_add(&finding->message, "the simulator cannot read this program's device code: %s", error);
    text_add(&finding->cause, "The program may well be right. It needs a GPU to run.");
}

// The device is the one that the program was compiled for.
static void choose_device(const char *ptx) {
    static const char mark[] = "\n.target sm_";
    const char *target = strstr(ptx, mark);
    if (!target) return;
    const Device *device = device_for((int)strtol(target + strlen(mark), NULL, 10));
    steering.device = MAX(steering.device, device);
}

// By the headers that its lines come from, since before 8.0 they leave no other trace.
static bool asks_for_async_copies(const char *ptx) {
    return strstr(ptx, "/cuda_pipeline_helpers.h\"") || strstr(ptx, "/details/async.h\"") ||
           strstr(ptx, "/memcpy_async.h\"");
}

static void load_ptx(Binary *binary, const FatbinHeader *fatbin) {
    if (!fatbin || fatbin->magic != FATBIN_MAGIC) return;
    const char *at = (const char *)fatbin + fatbin->header_size;
    for (const char *end = at + fatbin->size; at < end;) {
        FatbinEntry entry;
        memcpy(&entry, at, sizeof entry);
        const char *contents = at + entry.header_size;
        at = contents + entry.size;
        if (entry.kind != ENTRY_PTX || entry.compressed_size) continue;
        char *ptx = copy_chars(contents, strnlen(contents, entry.size));
        choose_device(ptx);
        binary->asks_for_async_copies |= asks_for_async_copies(ptx);
        char *error = NULL;
        Module *module = module_load(ptx, &error);
        if (error) report_unreadable(error);
        free(error);
        free(ptx);
        if (module) LIST_PUSH(binary->modules, module);
        return;
    }
}

static void reset_attributes(Function *function) {
    size_t fixed = function->kernel ? function->kernel->static_shared_bytes : 0;
    function->max_dynamic_shared_bytes = SHARED_PER_BLOCK - MIN(fixed, (size_t)SHARED_PER_BLOCK);
    function->shared_carveout = cudaSharedmemCarveoutDefault;
}

static void apply_ptxas_report(Function *function) {
    Kernel *kernel = function->kernel;
    KernelResources resources = ptxas_log_find(ptxas_log(), kernel->symbol);
    function->stack_bytes = resources.stack_bytes;
    kernel->registers = resources.found ? resources.registers : UNREPORTED_REGISTERS;
    kernel->stack_bytes = resources.found ? resources.stack_bytes : 1; // so local arrays count
    KernelResources modelled =
        ptxas_log_find_for(ptxas_log(), kernel->symbol, (int)modelled_card()->architecture);
    function->modelled_registers = modelled.found ? modelled.registers : kernel->registers;
    function->modelled_spills = (modelled.found ? modelled : resources).spilled_bytes;
}

static Allocation *find_variable(const Binary *binary, const char *symbol) {
    Allocation *variable = NULL;
    for (size_t i = 0; !variable && i < binary->modules.count; i++)
        variable = module_variable(binary->modules.items[i], symbol);
    return variable;
}

// The names are nvcc's. Parameters after the last one that we need are left off.
// NOLINTBEGIN(bugprone-reserved-identifier)
SIM_EXPORT Binary *__cudaRegisterFatBinary(const FatbinWrapper *wrapper) {
    LOCKED_CALL();
    Binary *binary = alloc_zeroed(1, sizeof *binary);
    bool is_linked = wrapper->version == WRAPPER_OF_LINKED_FILES;
    if (!is_linked) load_ptx(binary, wrapper->fatbin);
    for (size_t i = 0; is_linked && wrapper->linked[i]; i++) load_ptx(binary, wrapper->linked[i]);
    modules_link(binary->modules.items, binary->modules.count);
    debugger_meet_file();
    return binary;
}

// With -rdc=true each of `count` files comes here instead: see toolchain/device_link.c.
SIM_EXPORT void warpwise_sim_link(void (*name_all)(Binary *), const FatbinWrapper *code,
                                  int count) {
    LOCKED_CALL();
    static Binary *whole;
    static LIST(__typeof__(name_all)) waiting;
    if (!whole) whole = alloc_zeroed(1, sizeof *whole);
    load_ptx(whole, code->fatbin);
    LIST_PUSH(waiting, name_all);
    if (waiting.count < (size_t)count) return;
    modules_link(whole->modules.items, whole->modules.count);
    LIST_EACH(file, waiting) (*file)(whole);
    waiting.count = 0;
    whole = NULL;
}

SIM_EXPORT void __cudaRegisterFunction(Binary *binary, const void *host_stub, const char *symbol) {
    LOCKED_CALL();
    Function *function = alloc_zeroed(1, sizeof *function);
    function->host_stub = host_stub;
    function->file_has_async_copies = binary->asks_for_async_copies;
    for (size_t i = 0; !function->kernel && i < binary->modules.count; i++)
        function->kernel = module_kernel(binary->modules.items[i], symbol);
    if (function->kernel) apply_ptxas_report(function);
    reset_attributes(function);
    LIST_PUSH(functions, function);
}

SIM_EXPORT void __cudaRegisterVar(Binary *binary, const void *stand_in, const char *symbol) {
    LOCKED_CALL();
    Allocation *variable = find_variable(binary, symbol);
    if (variable) variable_set_stand_in(variable, (uintptr_t)stand_in);
}

// Host code reaches a __managed__ variable through a pointer, which is ours to set.
SIM_EXPORT void __cudaRegisterManagedVar(Binary *binary, void **pointer, const char *symbol) {
    LOCKED_CALL();
    Allocation *variable = find_variable(binary, symbol);
    if (variable) *pointer = as_pointer(variable->address);
}

SIM_EXPORT char __cudaInitModule(void) {
    return 1;
}

SIM_EXPORT void __cudaRegisterFatBinaryEnd(void) {}

// Findings refer to the modules until the very end, so they are never unloaded.
SIM_EXPORT void __cudaUnregisterFatBinary(void) {}
// NOLINTEND(bugprone-reserved-identifier)

// The newest comes first: a library that was unloaded may have left the same address behind.
cudaError_t function_resolve(const void *host_stub, Function **function) {
    for (size_t i = functions.count; i--;) {
        *function = functions.items[i];
        if ((*function)->host_stub != host_stub) continue;
        if ((*function)->kernel) return cudaSuccess;
        refuse((Mistake){cudaErrorNoKernelImageForDevice, .kind = FINDING_UNSUPPORTED,
                         .cause = "The simulator runs uncompressed PTX, as `make run` builds it."},
               "needs a kernel whose code the simulator could not load");
        return cudaErrorNoKernelImageForDevice;
    }
    refuse((Mistake){cudaErrorInvalidResourceHandle,
                     .cause = "Give the name of a __global__ function, without quotes."},
           "is given something that is not a kernel");
    return cudaErrorInvalidResourceHandle;
}

static const char *why_no_symbol(const void *symbol) {
    uint64_t held = host_pointer_at((uintptr_t)symbol);
    if (variable_behind_host_address(held))
        return "Pass the variable itself, without & or a cast. In C++ the function takes it by "
               "reference, so &x names a temporary that holds the address.";
    if (allocation_near((uintptr_t)symbol) || allocation_near(held))
        return "Memory from cudaMalloc is not a symbol: copy to and from it with cudaMemcpy.";
    if (variable_behind_host_address((uintptr_t)symbol))
        return "Pass the whole variable, and reach a part of it with the offset parameter.";
    return "Pass a variable that is declared __device__ or __constant__, and not its name in "
           "quotes.";
}

cudaError_t symbol_resolve(const void *symbol, Allocation **variable) {
    *variable = variable_behind_host_address((uintptr_t)symbol);
    if (*variable && (*variable)->stand_in == (uintptr_t)symbol) return cudaSuccess;
    *variable = allocation_near((uintptr_t)symbol);
    if (*variable && (*variable)->kind == MEMORY_MANAGED && (*variable)->name &&
        (*variable)->address == (uintptr_t)symbol)
        return cudaSuccess;
    refuse((Mistake){cudaErrorInvalidSymbol, .cause = why_no_symbol(symbol)},
           "is given something that is not a __device__ or __constant__ variable");
    return cudaErrorInvalidSymbol;
}

uint32_t blocks_per_multiprocessor(const Function *function, uint32_t threads,
                                   size_t dynamic_bytes) {
    if (dynamic_bytes > function->max_dynamic_shared_bytes) return 0;
    const Kernel *kernel = function->kernel;
    BlockNeeds needs = {threads, kernel->registers,
                        .shared_bytes = kernel->static_shared_bytes + dynamic_bytes};
    return device_residency(steering.device, needs).blocks;
}

void registry_reset(void) {
    for (size_t i = 0; i < functions.count; i++) reset_attributes(functions.items[i]);
    modules_reset_variables();
}

cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol) {
    API_CALL();
    REQUIRE_POINTER(devPtr);
    Allocation *variable;
    TRY(symbol_resolve(symbol, &variable));
    *devPtr = as_pointer(variable->address);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    API_CALL();
    REQUIRE_POINTER(size);
    Allocation *variable;
    TRY(symbol_resolve(symbol, &variable));
    *size = variable->size;
    return cudaSuccess;
}
