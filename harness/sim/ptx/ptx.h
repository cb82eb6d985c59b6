// PTX text, decoded once into the form that the engine runs.
//
// Every operand is a *value* of its function: a register, or a preset (a constant, a special
// register, an address) that is filled in before the function starts. So the engine never asks
// what kind of operand it has; each is 32 adjacent lanes at a known place in the frame.
#ifndef SIM_PTX_PTX_H
#define SIM_PTX_PTX_H

#include <stdbool.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/source_line.h"
#include "sim/lanes.h"
#include "sim/ptx/fragments.h"

// Only the tensor cores take more than SCALAR_SOURCES.
enum { MAX_RESULTS = 8, MAX_SOURCES = 16, SCALAR_SOURCES = 5 };

typedef struct {
    uint32_t value; // index into the function's values; 0 for no operand
    uint32_t slot;  // byte offset in the frame
    bool wide;      // 64 bits a lane; all else, predicates too, takes 32
    bool negated;
} Operand;

typedef struct {
    uint32_t offset, size;
} Span;

typedef struct {
    struct Function *callee; // as declared in this module; NULL if the first source points to it
    Span *arguments;         // in the caller's stack
    uint32_t argument_count;
    Span result;
} Call;

typedef struct {
    Opcode opcode;
    const char *mnemonic;
    const char *text; // as written; NULL for one that we added
    SourceLine at;
    SourceLine inlined_at; // if `at` is in a helper: the outermost of the learner's calls
    uint32_t location;     // the number of the `.loc` that it comes under
    uint32_t position;     // in the function's text
    bool has_own_line;     // or else `at` is a neighbour's

    Type type, source_type; // they differ only where the mnemonic names two
    Space space;
    Rounding rounding;
    Comparison comparison;
    Mode mode;
    uint8_t gathered; // for a tld4, its channel, from 1
    uint32_t flags;
    uint8_t vector;    // elements in a memory access
    uint8_t inspected; // a bit for each element of a load that is used, and not just stored again

    uint8_t result_count, source_count;
    Operand predicate, results[MAX_RESULTS], sources[MAX_SOURCES];
    Operand predicate_result; // the `p` of `d|p`
    Operand base;             // of `[base + offset]`
    int64_t offset;

    // Branches: where to go if taken and if not, or the table of a brx and then where to go if
    // its predicate is false. Label numbers at first, instruction numbers once laid out.
    uint32_t *targets;
    uint32_t target_count;
    bool starts_block;
    bool forbids_unrolling; // of the loop that it is in
    Call *call;
    const Product *product;
} Instruction;

// An address among a variable's initial bytes.
typedef struct {
    uint32_t offset, size;
    uint32_t shift;          // packed structs take an address a byte at a time
    struct Variable *target; // NULL for a function, whose address is the addend
    int64_t addend;
} Relocation;

enum { RESERVED_SHARED_BYTES = 1024 };

typedef struct Variable {
    const char *symbol;
    Space space;
    uint64_t size;
    uint32_t alignment;
    bool is_extern, is_managed;
    bool is_weak;     // several files may define it, as with a template's, and then share one
    bool is_reserved; // the driver's shared memory, which is not a part of the kernel's
    uint32_t number;  // in the order of declaration
    uint32_t offset;  // of a local variable or a parameter
    LIST(uint8_t) initial;
    LIST(Relocation) relocations;
    struct Allocation *allocation; // set by whoever loads the module
} Variable;

typedef enum {
    VALUE_REGISTER,
    VALUE_CONSTANT,
    VALUE_SPECIAL, // `constant` is a Special
    VALUE_ADDRESS  // of `variable`, plus `constant`
} ValueKind;

typedef struct {
    ValueKind kind;
    bool wide;
    uint64_t constant;
    const Variable *variable;
    uint32_t slot;
    bool is_short; // a register of 16 bits
} Value;

// A label and its position, or a register (or `count` numbered ones) and its first value.
typedef struct {
    const char *name;
    uint32_t number, count;
} DebugName;

typedef struct Function {
    const char *symbol;
    bool is_kernel, is_defined;
    bool is_pointed_to, needs_clusters;
    SourceLine at;
    uint32_t max_threads;
    LIST(Span) parameters; // in the launch's parameters for a kernel, else in the stack
    Span result;
    uint32_t parameter_bytes;
    // A thread's stack frame holds parameters and arguments, and then the local arrays.
    uint32_t argument_bytes, local_bytes;
    LIST(Value) values;
    LIST(uint32_t) presets; // the values that are not registers
    LIST(Instruction) code;
    uint32_t frame_bytes;
    LIST(DebugName) labels, registers; // only with -G
} Function;

typedef struct {
    LIST(Variable *) variables; // global, constant and shared
    LIST(Function *) functions;
    char *error;                // if set, the text could not be read and the rest is incomplete
    bool is_debug;              // compiled with -G
    const char *debug_sections; // then the text from the first section on
    LIST(Variable *) frame_variables;
    Arena arena;
} PtxModule;

PtxModule *ptx_parse(const char *text);
void ptx_free(PtxModule *module);

Function *ptx_function(const PtxModule *module, const char *symbol);
// What a pointer to the function holds, which is the same in every module.
uint64_t function_address(const char *symbol);
Variable *ptx_variable(const PtxModule *module, const char *symbol);

// Pointers to all that an instruction reads, or all that it writes. Both return how many.
enum { MAX_OPERANDS = MAX_SOURCES + 2 };
int operands_read(Instruction *instruction, Operand *operands[MAX_OPERANDS]);
int operands_written(Instruction *instruction, Operand *operands[MAX_OPERANDS]);

// Bytes that one lane moves in a load, store or atomic.
static inline uint32_t access_width(const Instruction *instruction) {
    return type_bits(instruction->type) / 8 * instruction->vector;
}

// The same for every lane, and never out of bounds.
static inline bool loads_parameter_by_name(const Function *function, const Instruction *in) {
    const Variable *variable = function->values.items[in->base.value].variable;
    return in->opcode == OP_LD && variable && variable->space == SPACE_PARAM && in->offset >= 0 &&
           (uint64_t)in->offset + access_width(in) <= variable->size;
}

static inline bool is_librarys_code(const Instruction *in) {
    return (in->flags & (FLAG_IN_LIBRARY | FLAG_CALLED_BACK)) == FLAG_IN_LIBRARY;
}

static inline bool waits_for_phase(const Instruction *in) {
    return in->opcode == OP_LD && (in->mode == MODE_MBARRIER || in->mode == MODE_TOP_BIT);
}

static inline bool may_poll(const Instruction *in) {
    return in->opcode == OP_LD && in->flags & (FLAG_VOLATILE | FLAG_STRONG);
}

#endif
