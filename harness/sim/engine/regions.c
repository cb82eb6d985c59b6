// Where an address lands: in which allocation, shared array or stack frame. As on a GPU, an access
// that just misses goes on, and a wild one stops the kernel.
#include "sim/engine/worker.h"

// A GPU maps its memory in pages of 2 MB, and faults only outside them.
enum { NEAR_BYTES = 2 << 20, NEAR_SHARED_BYTES = 64 << 10 };

Space space_of_generic(uint64_t *address) {
    uint64_t window = *address >> 32 << 32;
    if (window != SHARED_WINDOW && window != LOCAL_WINDOW) return SPACE_GLOBAL;
    *address -= window;
    return window == SHARED_WINDOW ? SPACE_SHARED : SPACE_LOCAL;
}

static bool locate_allocation(Allocation **last, Space space, uint64_t address, Region *region) {
    Allocation *allocation = *last;
    if (!allocation || allocation->freed || address - allocation->address >= allocation->size)
        allocation = *last = allocation_near(address);
    if (!allocation) return false;
    *region = (Region){.space = space,
                       .start = allocation->address,
                       .size = allocation->freed ? 0 : allocation->size,
                       .bytes = allocation->bytes,
                       .written = allocation->written,
                       .allocation = allocation};
    return true;
}

static bool locate_shared(const Block *block, uint64_t address, Region *region) {
    const Worker *worker = block->worker;
    uint64_t index = (address >> SHARED_SLOT_BITS) - 1;
    if (index >= worker->code->shared_arrays.count) return false;
    const SharedArray *array = &worker->code->shared_arrays.items[index];
    *region = (Region){.space = SPACE_SHARED,
                       .start = (index + 1) << SHARED_SLOT_BITS | SHARED_SLOT_START,
                       .size = array->extern_bit ? worker->launch->dynamic_shared_bytes
                                                 : array->variable->size,
                       .offset = array->offset,
                       .bytes = block->shared,
                       .written = block->shared_written,
                       .array = array};
    return true;
}

// A function may be handed the address of an array in any frame above its own.
static bool locate_in_stack(const Warp *warp, uint64_t address, Region *region) {
    uint64_t slot = address >> FRAME_SLOT_BITS, start = slot << FRAME_SLOT_BITS;
    if (start == PARAMETERS_START) {
        const Launch *launch = warp->worker->launch;
        *region = (Region){SPACE_PARAM, start, launch->kernel->parameter_bytes,
                           .bytes = (uint8_t *)launch->parameters};
        return true;
    }
    const Frame *frame = warp->frame;
    while (frame && frame->depth % FRAME_SLOTS + 1 != slot) frame = frame->caller;
    if (!frame) return false;
    const Function *function = frame->routine->function;
    if (address - start < function->argument_bytes)
        *region =
            (Region){SPACE_ARGUMENT, start, function->argument_bytes, .offset = frame->stack_start};
    else
        *region = (Region){SPACE_LOCAL, start + LOCALS_START, function->local_bytes,
                           .offset = locals_start(frame), .written = warp->stack_written};
    region->bytes = warp->stack;
    region->lane_stride = warp->stack_stride;
    return true;
}

bool locate(Warp *warp, const Site *site, Space space, uint64_t address, Region *region) {
    if (space == SPACE_SHARED) return locate_shared(warp->block, address, region);
    if (space != SPACE_GLOBAL && space != SPACE_CONST)
        return locate_in_stack(warp, address, region);
    SiteCache *cache = &warp->worker->sites[site->number];
    cache->turn = warp->block->turn;
    return locate_allocation(&cache->allocation, space, address, region);
}

// An unsigned index of -1 is 2^32 - 1, which lands gigabytes past the allocation that was meant.
// That may be just before another, so the launch's arguments decide.
static bool has_wrapped(const Launch *launch, uint64_t address, uint64_t width, Region *region) {
    uint64_t meant = address - (width << 32);
    Allocation *allocation = allocation_near(meant);
    if (region->allocation && is_given_to(launch, region->allocation) &&
        !is_given_to(launch, allocation))
        return false;
    return allocation && !allocation->freed && allocation->address - meant - 1 < NEAR_BYTES &&
           locate_allocation(&allocation, SPACE_GLOBAL, meant, region);
}

static bool is_near(const Region *region, uint64_t address) {
    uint64_t near = region->allocation ? NEAR_BYTES : NEAR_SHARED_BYTES,
             size = region->allocation ? region->allocation->size : region->size;
    return address - region->start + near < size + 2 * near;
}

bool locate_checked(Warp *warp, const Site *site, Space space, int lane, uint64_t address,
                    Region *region) {
    *region = (Region){.space = space};
    bool located = locate(warp, site, space, address, region),
         is_aligned = !(address & (site->width - 1));
    if (located && is_aligned && region_holds(region, address, site->width)) return true;
    Fault fault = {FAULT_MISALIGNED,  warp, lane, .at = site->at, .site = site, .region = region,
                   .address = address};
    if (located && !is_aligned) stop_at_fault(KERNEL_MISALIGNED, fault);
    fault.kind = located ? FAULT_OVERRUN : FAULT_WILD;
    if (space == SPACE_GLOBAL && has_wrapped(warp->worker->launch, address, site->width, region))
        fault.kind = FAULT_WRAPPED;
    if (fault.kind != FAULT_OVERRUN || !is_near(region, address))
        stop_at_fault(KERNEL_ILLEGAL_ADDRESS, fault);
    raise_fault(fault);
    return false;
}

const uint8_t *peek(Warp *warp, int lane, uint64_t generic_address, size_t size) {
    Space space = space_of_generic(&generic_address);
    Region region;
    bool located = space == SPACE_GLOBAL
                       ? locate_allocation(&(Allocation *){NULL}, space, generic_address, &region)
                       : locate(warp, NULL, space, generic_address, &region);
    if (!located || !region_holds(&region, generic_address, size)) return NULL;
    return region.bytes + region_offset(&region, lane, generic_address);
}
