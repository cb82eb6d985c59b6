// A kernel, ready to run. Nothing here changes once it is linked, so workers can share it.
#ifndef SIM_ENGINE_CODE_H
#define SIM_ENGINE_CODE_H

#include "sim/engine/kernel.h"
#include "sim/passes/merge.h"

typedef struct Step Step;
typedef struct Warp Warp;
typedef void Handler(const Step *step, uint8_t *registers, Lanes lanes, Warp *warp);

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } AccessKind;

// An instruction that touches memory.
typedef struct {
    const Instruction *in;
    SourceLine at;
    uint32_t number, step, width;
    AccessKind kind;
    MergedAccess merged;
    bool is_one_word;  // for a load: into a register of that size
    bool steers;       // an address or a branch may depend on what it loads
    bool feeds_printf; // whose values go through local memory, which is not counted
} Site;

// An instruction, with its handler.
struct Step {
    Handler *run; // NULL for one that may park or split the warp
    // The slots of its result and first sources. For a branch, b and c are its targets; for a load
    // or a store, the slot of its base and its offset.
    uint32_t d, a, b, c;
    const Instruction *in;
    const Site *site;
    uint32_t number;          // through all of the kernel's routines
    uint32_t barriers_before; // of the whole block, in the kernel's own routine
    bool leads_to_barrier;
    bool only_reads_follow; // in shared memory, up to the next barrier; known in the same routine
    uint8_t invariants, invariants_next; // how many such follow, from here and from the next step
    union {
        Handler *unpredicated;
        const struct Routine *callee;
    };
};

// A function as one kernel uses it.
typedef struct Routine {
    const Function *function;
    Step *steps;
    SourceLine called_at; // stands in for the lines of a library function, which has none
    Handler *builtin;     // instead of steps, for printf and its like
    uint64_t address;     // if it is pointed to
} Routine;

// Each array has addresses of its own, far from the others', so an overrun cannot hide in the next.
enum { SHARED_SLOT_BITS = 20, SHARED_SLOT_START = 1 << 19, MAX_SHARED_ARRAYS = 4000 };

typedef struct {
    const Variable *variable;
    uint32_t offset;    // in the block's real, packed memory, which decides the banks
    uint8_t extern_bit; // which of several `extern __shared__` arrays it is; else 0
} SharedArray;

typedef struct KernelCode {
    const Function *function;
    const char *signature;      // "fill(float*, int)"
    LIST(Routine *) routines;   // the kernel first
    LIST(Routine *) pointed_to; // those that a call through a pointer may reach
    bool calls_by_pointer;
    LIST(Site *) sites;
    LIST(SharedArray) shared_arrays;
    uint32_t step_count, extern_offset, extern_count, barrier_count;
    LIST(const Step *) invariants;
    LIST(const Value *) block_presets; // those that differ from block to block
    // The pointers that its stores may go through: parameters, by offset, and variables.
    LIST(uint32_t) stored_parameters;
    LIST(const Variable *) stored_variables;
    bool stores_anywhere; // through others too, such as pointers that it loads
} KernelCode;

static inline SourceLine line_of(const Routine *routine, const Instruction *in) {
    return in->at.file ? in->at : routine->called_at;
}

static inline bool is_whole_block_barrier(const Instruction *in) {
    return (in->opcode == OP_BAR && in->source_count == 1) ||
           (in->opcode == OP_BAR_RED && in->source_count == 2);
}

// modules.c and link.c
const PtxModule *module_ptx_at(size_t index); // in the order of loading; NULL past the last
Function *find_definition(const Function *declared);
typedef LIST(const Function *) Functions;
Functions functions_pointed_to(const Function *caller); // that its pointers may lead to
Allocation *allocation_of(const Variable *variable);
void link_kernel(Kernel *kernel, KernelCode *code);
uint64_t shared_address(const KernelCode *code, const Variable *variable);

// effects.c
void find_effects(KernelCode *code);
bool reads_special(const Function *function, Special special); // in the learner's own code
bool may_write(const Launch *launch, const Allocation *allocation);

// names.c
char *demangle(const char *symbol);
char *plain_name(const char *symbol); // without scope or parameters
void name_elements(const Launch *launch);
uint64_t count_in_argument(const Launch *launch, size_t index); // 0 if it cannot be a count
const Allocation *allocation_in_argument(const Launch *launch, size_t index); // or NULL
bool is_given_to(const Launch *launch, const Allocation *allocation);

// fast.c's tables, each ending in a zeroed entry. Comparisons are listed by their type alone.
typedef struct {
    const char *mnemonics;
    Handler *run;
    uint8_t result_bytes, source_bytes[4];
} FastForm;
extern const FastForm fast_arithmetic[], fast_comparisons[];

// The handlers, by file.
Handler *fast_handler(const Instruction *in);
Handler *tensor_handler(const Instruction *in);
Handler *general_handler(const Instruction *in);
Handler *memory_handler(const Function *function, const Instruction *in);
void move_fragments(const Step *step, uint8_t *registers); // all that tensor_handler's do to values
bool multiply_quickly(const Instruction *in, uint8_t *registers); // a quicker form, if it applies
// For an instruction of floats or doubles whose result is a NaN in these lanes.
void announce_nans(const Step *step, const uint8_t *registers, Lanes lanes, Warp *warp);
Handler *builtin_named(const char *symbol);
Handler run_texture, run_texel_address;

#endif
