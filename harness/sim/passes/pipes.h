// Which of a multiprocessor's pipes an instruction takes, and what ptxas makes of it.
#ifndef SIM_PASSES_PIPES_H
#define SIM_PASSES_PIPES_H

#include "sim/ptx/ptx.h"

typedef enum {
    WORK_OF_ISSUE, // moves and integer additions, which go to whichever pipe is idle
    WORK_OF_FLOAT,
    WORK_OF_HALF,
    WORK_OF_INTEGER, // logic, shifts, comparisons and selections
    WORK_OF_MULTIPLY,
    WORK_OF_SPECIAL, // fast functions, bit counts and conversions from float
    WORK_OF_DOUBLE,
    WORK_OF_DOUBLE_CONVERSION,
    // No pipe divides. Each of these becomes ten instructions or more.
    WORK_OF_DOUBLE_DIVISION,
    WORK_OF_DOUBLE_ROOT,
    WORK_OF_FLOAT_DIVISION,
    WORK_OF_FLOAT_ROOT,
    WORK_OF_INTEGER_DIVISION,
    WORK_OF_REPEATED_DIVISION, // in a loop, by a divisor that does not change
    WORK_OF_LONG_DIVISION,
    WORK_OF_TENSOR,
    WORK_OF_SHUFFLE,
    WORK_OF_BARRIER,
    WORK_OF_BRANCH,
    WORK_OF_MEMORY,
    WORK_KINDS
} WorkKind;

WorkKind work_kind(const Function *function, const Instruction *in);

static inline bool is_double_work(WorkKind kind) {
    return kind >= WORK_OF_DOUBLE && kind <= WORK_OF_DOUBLE_ROOT;
}

static inline bool is_division(WorkKind kind) {
    return kind >= WORK_OF_DOUBLE_DIVISION && kind <= WORK_OF_LONG_DIVISION;
}

// One PTX instruction in the machine code.
typedef struct {
    WorkKind kind;
    float slots;         // how many instructions it becomes; 0 if it is folded into another
    uint32_t issued_as;  // the branch that would skip it, where ptxas predicates it; else itself
    uint32_t loop_top;   // on the jump back of a loop that ptxas unrolls,
    uint8_t copies;      // and how many rounds it then does at once; else 0
    float share;         // of the card's price for a division or a special function
    uint8_t unpacking;   // integer instructions that take a vector's bytes or halves apart
    uint8_t extra;       // instructions that only take a turn to issue
    bool is_uniform;     // an access whose address is provably the same in every lane
    bool is_wide;        // a product of 64 bits, which takes its pipe twice
    bool is_term;        // of a polynomial: an FMA that adds a constant
    bool spins;          // in a loop that goes round until another thread has done something
    bool result_is_used; // so that something waits for it
} Lowered;

// One for each instruction. The caller frees them.
Lowered *lower(const Function *function);

#endif
