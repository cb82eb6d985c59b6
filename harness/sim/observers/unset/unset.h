// Follows values that nothing set, and new NaNs, to where they matter.
//
// Such a value is *marked*, bit by bit and lane by lane, with its *origin*. Marks go wherever the
// value goes. Loading one is no mistake; only a use is: a branch, an address, a printf, or a store
// to global memory that is more than a copy.
//
//                                        lanes 0-3    lanes 4-31
//   if (lane < 4) slot[lane] = 1;
//   int total = slot[lane];              clean        marked: nothing has written `slot[lane]`
//   total += 2;                          clean        marked, and no longer a mere copy
//   if (lane < 4) out[lane] = total;     stored       not stored, so nothing is reported
//   out[lane] = total;                   stored       reported, on the line of the load
//
// A branch whose two ways only compute is like a select: it marks all that either way sets.
//
// A warp is followed instruction by instruction only once it holds a mark, so most never are.
#ifndef SIM_OBSERVERS_UNSET_UNSET_H
#define SIM_OBSERVERS_UNSET_UNSET_H

#include "model/finding.h"
#include "sim/engine/worker.h"

typedef struct {
    OddValue kind;
    bool is_computed; // from the value that arose, and not just a copy of it
    bool
        may_be_early; // loaded from shared memory before any barrier, so another warp may yet write
    uint16_t region;  // of unwritten memory, among the tracker's; `byte` is the place in it
    uint32_t thread;
    int64_t byte; // or the lane that a shuffle asked for
    const Site *site;
    SourceLine at; // none for a variable until it is first used
} Origin;

typedef struct {
    uint64_t bits;
    Origin origin;
} Mark;

static inline bool is_nan_mark(Mark mark) {
    return mark.origin.kind >= ODD_NEW_NAN;
}

typedef struct {
    Lanes lanes;
    Mark *marks; // for all 32, once any is marked
} SlotMarks;

// The marks of one warp's frames at one depth. Their lanes are never the same, so they can share.
typedef LIST(SlotMarks) FrameMarks;

typedef enum { USED_IN_STORE, USED_IN_BRANCH, USED_IN_ADDRESS, USED_IN_PRINTF } Use;

typedef struct {
    Origin origin;
    Use use;
    SourceLine used_at;
    uint64_t count;
    bool is_reported;
    // For a copy in global memory, which matters only if the host comes to see it:
    const Allocation *copied_to;
    size_t copied_offset;
} Misuse;

typedef struct {
    Worker *worker;
    bool has_met; // the running block, at a barrier
    LIST(Region) regions;
    LIST(Misuse) misuses; // held until the launch ends, since each may be half of a race
} Suspects;

// marks.c
enum { SLOT_BYTES = WARP_SIZE * sizeof(uint32_t) };

static inline Lanes marked_lanes(const FrameMarks *frame, const Operand *operand) {
    size_t slot = operand->slot / SLOT_BYTES;
    return operand->value && slot < frame->count ? frame->items[slot].lanes : 0;
}

Mark mark_of(const FrameMarks *frame, const Operand *operand, int lane);
void set_mark(FrameMarks *frame, const Operand *operand, int lane, Mark mark);
void clear_marks(FrameMarks *frame, const Operand *operand, Lanes lanes);

// propagation.c: marks the results of an instruction that has marked sources.
void propagate(FrameMarks *frame, const Warp *warp, const Step *step, Lanes lanes);
Mark computed(Mark mark, const Warp *warp, const Step *step); // what arithmetic makes of it

// misuses.c
Origin unwritten_origin(Suspects *suspects, const Request *request, int lane, size_t offset);
Misuse *note_misuse(Suspects *suspects, Origin origin, Use use, SourceLine at);
void report_misuses(Suspects *suspects);
void report_misuses_for_debugger(Suspects *suspects); // so far, if it is on

// detours.c
// The steps between a branch and the place where its two ways meet again.
typedef struct {
    const Frame *frame;
    const Step *first, *join;
    Origin origin; // of the value that decided it
} Detour;

typedef struct {
    Lanes lanes;
    Detour *items; // for all 32, once any has taken one
} Detours;

// Before each step. Returns the lanes that are on none, and whose step must be checked.
Lanes follow_detours(Detours *detours, FrameMarks *frame, const Warp *warp, const Step *step,
                     Lanes lanes);

#endif
