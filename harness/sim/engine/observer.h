// The engine only runs a kernel. Whatever checks, counts or explains is an observer: a set of
// hooks, any of which may be NULL, with a state of its own for each worker of a launch.
#ifndef SIM_ENGINE_OBSERVER_H
#define SIM_ENGINE_OBSERVER_H

#include "sim/engine/fault_kinds.h"
#include "sim/engine/request.h"

typedef struct Worker Worker;
typedef struct Block Block;

enum { MAX_WARPS = 32, NAMED_BARRIERS = 16, MAX_OBSERVERS = 23 };

// The engine says what went wrong and where; an observer words it.
typedef struct {
    FaultKind kind;
    const Warp *warp;
    int lane;
    SourceLine at, other_at;
    uint32_t other;
    uint64_t number, address;
    const char *name;
    const Instruction *in; // may be NULL
    const Site *site;
    const Region *region;
    const Allocation *allocation;
} Fault;

// workers.c. After the first, the kernel goes on.
void raise_fault(Fault fault);
_Noreturn void stop_at_fault(KernelEnd end, Fault fault);

// A barrier that opens.
typedef struct {
    Block *block;
    uint32_t id;
    bool is_whole_block;
    const Step *step;       // in the kernel's own routine, if all wait at that one; else NULL
    Lanes lanes[MAX_WARPS]; // that wait, unless it is the whole block
} Opening;

// Results that are no proper values, the worst first.
typedef enum {
    ODD_UNWRITTEN, // which only an observer can tell
    ODD_VARIABLE,  // that nothing has set
    ODD_EXITED_SOURCE,
    ODD_MISSING_SOURCE,
    ODD_SOURCE_OUTSIDE_MASK,
    ODD_NEW_NAN
} OddValue;

struct Frame;

typedef struct Observer {
    // Returns the state that every other hook is given, or NULL to take no part in this launch.
    void *(*begin)(Worker *worker);
    void (*report)(void *state, LaunchResult *result);
    void (*release)(void *state);
    // Takes in another worker's state, before `report`. The result must not depend on which worker
    // ran which blocks; each runs its own in the order of their turns. Without this hook, a launch
    // that the observer takes part in has one worker. So it has if `can_merge` says no.
    void (*merge)(void *state, void *other);
    bool (*can_merge)(void *state, void *other);

    void (*on_block_start)(void *state, Block *block);
    void (*on_block_end)(void *state, Block *block);
    // The blocks from here on are a sample: in `report`, what they add is to be multiplied by the
    // worker's `scale`. If this never came, that goes for all blocks.
    void (*on_sampling)(void *state, Worker *worker);
    // Before each instruction, with the lanes of its path, whatever its predicate says.
    void (*on_step)(void *state, Warp *warp, const Step *step, Lanes lanes);
    // The same, but only in a warp that has `followers`, from the instruction after they came.
    void (*on_followed_step)(void *state, Warp *warp, const Step *step, Lanes lanes);
    void (*on_odd_value)(void *state, Warp *warp, const struct Frame *frame, const Step *step,
                         Lanes lanes, OddValue kind);
    // Every few milliseconds.
    void (*on_tick)(void *state, Warp *warp, const Step *step);
    void (*on_fault)(void *state, const Fault *fault);

    // Once for each request, with all of its lanes.
    void (*on_request)(void *state, const Request *request);
    // With those that are in bounds, once for each region that they point into. A load or a store
    // has yet to move its bytes; an atomic has, but they are not yet marked as written.
    void (*on_transfer)(void *state, const Request *request);
    // A texture request, with the memory behind each active lane's texture.
    void (*on_fetch)(void *state, Warp *warp, const Site *site, Allocation *const *memories,
                     Lanes lanes);

    void (*on_barrier)(void *state, const Opening *opening);
    void (*on_arrive)(void *state, Warp *warp, uint32_t id); // at a barrier, without waiting
    // These lanes jump over a barrier, to code that leads to another.
    void (*on_skip)(void *state, Warp *warp, const Step *from, const Step *to, Lanes lanes);
    void (*on_syncwarp)(void *state, Warp *warp, Lanes lanes);
    void (*on_fence)(void *state, Warp *warp, const Instruction *in, Lanes lanes);
    // A commit of asynchronous copies, or a wait for them.
    void (*on_copy_group)(void *state, Warp *warp, const Instruction *in, Lanes lanes);
    void (*on_product)(void *state, Warp *warp, const Step *step); // on the tensor cores
} Observer;

// For an observer that only raises findings.
void merge_nothing(void *state, void *other);

// A worker lists, for each hook, the observers that have it, so one that none has costs nothing.
typedef struct {
    void (*hook)(void);
    void *state;
} Listener;

enum { HOOK_COUNT = sizeof(Observer) / sizeof(void (*)(void)) };
#define LISTENERS(worker, name)                                                                    \
    ((worker)->listeners[offsetof(Observer, name) / sizeof(void (*)(void))])
#define NOTIFY(worker, name, ...)                                                                  \
    for (const Listener *listener = LISTENERS(worker, name); listener->hook; listener++)           \
    ((__typeof__((Observer){0}.name))listener->hook)(listener->state, __VA_ARGS__)

#endif
