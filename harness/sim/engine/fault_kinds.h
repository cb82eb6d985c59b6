// What can go wrong while a kernel runs. The comments name the fields of its Fault.
#ifndef SIM_ENGINE_FAULT_KINDS_H
#define SIM_ENGINE_FAULT_KINDS_H

typedef enum {
    NO_FAULT,
    // These have a site, a region and an address.
    FAULT_OVERRUN, // near the region, or in one that is freed
    FAULT_WRAPPED, // 2^32 elements past a place just before the region
    FAULT_WILD,    // near nothing
    FAULT_MISALIGNED,

    FAULT_SPLIT_BARRIER, // thread `other` waits at `other_at`; `number` is 1 if no warp is split
    FAULT_BARRIER_NEVER_FULL,
    FAULT_LANE_NOT_IN_MASK, // `number` is the mask
    FAULT_LANE_NEVER_COMES, // lane `other` of the mask `number` waits at `other_at`

    FAULT_PART_OF_WARP, // only the lanes `number` reach a tensor core's instruction
    FAULT_SUMS_NOT_FILLED,
    // A fragment at `address`, of elements of `other` bytes, with a stride of `number`.
    FAULT_FRAGMENT_DIFFERS,
    FAULT_FRAGMENT_STRIDE,
    FAULT_FRAGMENT_MISALIGNED,
    FAULT_FRAGMENT_OVERLAPS,

    FAULT_DEADLOCK,
    FAULT_PHASE_NEVER_ENDS, // the warp's `barrier_seen` says why
    FAULT_LOOP_HAS_NO_WAY_OUT,
    FAULT_LOOP_STANDS_STILL,
    FAULT_OVER_LIMIT,
    FAULT_HUGE_GRID,           // has no warp
    FAULT_STACK_OVERFLOW,      // `number` calls deep
    FAULT_UNKNOWN_INSTRUCTION, // `name`
    FAULT_UNKNOWN_FUNCTION,    // `name`, as a symbol
    FAULT_NULL_FUNCTION,
    FAULT_NO_FUNCTION,
    FAULT_TRAP,
    FAULT_NOT_COOPERATIVE,
    FAULT_ASSERTION, // `name` is the condition

    FAULT_ENDLESS_STRING,
    FAULT_HOST_STRING,
    FAULT_ADDRESS_AS_NUMBER,
    FAULT_TOO_MUCH_PRINTED, // more than `number` bytes
    FAULT_SECOND_FREE,      // of `allocation`
    FAULT_FOREIGN_FREE,
    FAULT_NO_CONDITION,

    FAULT_NO_SURFACE,
    FAULT_OUTSIDE_SURFACE,
    FAULT_SURFACE_MISALIGNED,
    FAULT_TEXTURE_OF_OTHER_SHAPE,
    FAULT_NO_TEXTURE,
    FAULT_TEXTURE_FREED,
    FAULT_TEXEL_UNWRITTEN,
    FAULT_TEXEL_PAST_END,
    FAULT_TEXTURE_NEEDS_INDEX,
    FAULT_TEXTURE_NEEDS_COORDINATES,
    FAULT_TEXTURE_GIVES_INTEGERS,
    FAULT_TEXTURE_GIVES_FLOATS
} FaultKind;

#endif
