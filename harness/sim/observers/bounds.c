// Says why an access has missed its memory.
#include "os/mapping.h"
#include "sim/memory/handle.h"
#include "sim/observers/describe.h"

enum { NULL_PAGE = 1 << 24 };

static Finding *place_finding(Likeness likeness, FindingKind kind, const Fault *fault) {
    Request request = {(Warp *)fault->warp, fault->site, .region = fault->region};
    return access_finding_like(likeness, kind, &request, fault->lane,
                               (int64_t)(fault->address - fault->region->start));
}

// Arguments, counting from 1, that give the number of elements: one alone, or two multiplied.
typedef struct {
    size_t first, second;
    uint64_t elements;
} Extent;

// Those for which the allocation has one byte for each element, or the size of a smaller type.
static Extent extent_with_too_few_bytes(const Launch *launch, const Region *region) {
    const Allocation *allocation = region->allocation;
    if (!allocation || allocation->name || allocation->pitch || allocation->element_bytes < 2)
        return (Extent){0};
    for (size_t second = 0; second <= launch->kernel->parameter_count; second++) {
        for (size_t first = 1; first <= (second ? second : launch->kernel->parameter_count);
             first++) {
            uint64_t elements = count_in_argument(launch, first - 1) *
                                (second ? count_in_argument(launch, second - 1) : 1);
            size_t each =
                elements > WARP_SIZE && region->size % elements == 0 ? region->size / elements : 0;
            if (each == 1 || (each && each % sizeof(int) == 0 && each < allocation->element_bytes))
                return (Extent){first, second, elements};
        }
    }
    return (Extent){0};
}

static void explain_extent(Text *cause, Extent extent, const Allocation *allocation) {
    if (extent.second)
        text_add(cause, "Argument %zu times argument %zu", extent.first, extent.second);
    else
        text_add(cause, "Argument %zu", extent.first);
    text_add(cause, " is %s, ", grouped((int64_t)extent.elements).chars);
    if (extent.elements == allocation->size)
        text_add(cause,
                 "which is the allocation's size in bytes, but the kernel counts elements of %zu "
                 "bytes. Either cudaMalloc was given the count without * sizeof, or the launch was "
                 "given bytes in place of the count.",
                 allocation->element_bytes);
    else
        text_add(cause,
                 "and the allocation has only %zu bytes for each of so many elements. Its size "
                 "needs sizeof(%s), which is %zu.",
                 (size_t)(allocation->size / extent.elements), allocation->element,
                 allocation->element_bytes);
}

static const char *cause_of_overrun(const Worker *worker, const Fault *fault) {
    int64_t byte = (int64_t)(fault->address - fault->region->start);
    const Region *region = fault->region;
    const Allocation *allocation = region->allocation;
    if (allocation && is_librarys_code(fault->site->in))
        return "This is inside Thrust or CUB. Check the ranges that the call is given: that each "
               "length is in elements, and that the output has room for all the results.";
    if (byte < -(int64_t)fault->site->width && allocation)
        return "The index is negative. Either a thread at the edge reaches for a neighbour that is "
               "not there, or a product has overflowed an int, which ends at 2,147,483,647.";
    if (byte < 0)
        return "The index is negative. Usually a thread at the edge reaches for a neighbour that "
               "is not there.";
    if (fault->site->in->flags & FLAG_MATRIX && !(region->array && region->array->extern_bit))
        return "A fragment is loaded and stored whole, and no guard can cut it short. Check its "
               "pointer and its stride, in elements. At a matrix's edge, pad the matrix to whole "
               "tiles, or go through a tile of shared memory that is filled up with zeros.";
    if (region->array && region->array->extern_bit)
        return region->size ? "The third number in <<<...>>> is the size of dynamic shared memory "
                              "in bytes, not in elements."
                            : "An extern __shared__ array has no size until the launch gives one, "
                              "in bytes, as the third number in <<<...>>>.";
    if (region->array)
        return "Index a shared array by the thread's place in its block, not in the grid, and size "
               "it for the whole block and any halo.";
    if (!allocation) return "The index is past the end of an array that this function declares.";
    if (allocation->pitch)
        return "The pitch is in bytes: a row starts at (char *)base + row * pitch. Also check the "
               "row and the column against their limits.";
    if (!allocation->name && fault->site->width == sizeof(float) && region->size % sizeof(float))
        return "The allocation is no whole number of elements. cudaMalloc takes bytes: multiply "
               "the count by sizeof.";
    if ((uint64_t)byte < region->size && allocation->element_bytes &&
        fault->site->width > allocation->element_bytes)
        return "This access is a vector of several elements, and only its start is in bounds. Test "
               "that its last element is too, and take the ones at the end singly.";
    if (worker->threads_per_block > 1 &&
        (uint64_t)byte == fault->warp->block->number * fault->site->width)
        return "The index is the block's number, and the grid has more blocks than the array has "
               "elements. Size the array from the grid, or limit the grid and give the kernel a "
               "loop.";
    uint64_t threads = block_count(worker->launch) * worker->threads_per_block;
    bool one_byte_each = allocation->element_bytes > 1 && region->size <= threads &&
                         threads < region->size + worker->threads_per_block;
    if (one_byte_each && region->size > worker->threads_per_block)
        return "There are about as many threads as the allocation has bytes. Either "
               "cudaMalloc was given the count without * sizeof, or the grid was sized from bytes "
               "in place of the count.";
    if ((uint64_t)byte >=
        2 * region->size + (uint64_t)worker->threads_per_block * fault->site->width)
        return "The index is far past the end. Check how it is worked out, and that the size given "
               "to cudaMalloc is in bytes.";
    bool is_first_thread = !fault->warp->block->number && !fault->warp->index && !fault->lane;
    if (threads * fault->site->width <= region->size || is_first_thread)
        return "The index runs past the end. Check a neighbour at the edge, a tile that is only "
               "partly filled, and the last round of a loop, which may look ahead. A guard must "
               "test the very index that is used.";
    return "The grid is rounded up to whole blocks, so it usually has more threads than there are "
           "elements. Guard the access: if (i < n). If there is a guard, check that it tests the "
           "very index that is used.";
}

static void report_freed(const Fault *fault) {
    const Allocation *allocation = fault->region->allocation;
    Finding *finding =
        place_finding((Likeness){.memory = allocation}, FINDING_USE_AFTER_FREE, fault);
    if (!finding) return;
    text_add(&finding->message, ", which has been freed");
    text_add(&finding->cause, "Free memory only after the last kernel that uses it.");
    finding_point_at(finding, allocation->freed_at, "freed here");
}

static void report_overrun(const Worker *worker, const Fault *fault) {
    const Region *region = fault->region;
    const Allocation *allocation = region->allocation;
    bool is_past_end = fault->address >= region->start;
    const char *cause = cause_of_overrun(worker, fault);
    Likeness likeness = {worker->code, is_past_end ? allocation : NULL, cause};
    Finding *finding = place_finding(likeness, FINDING_OUT_OF_BOUNDS, fault);
    if (!finding) return;
    Extent extent = is_past_end ? extent_with_too_few_bytes(worker->launch, region) : (Extent){0};
    if (allocation && extent.first)
        explain_extent(&finding->cause, extent, allocation);
    else
        text_add(&finding->cause, "%s", cause);
    if (allocation) finding_point_at(finding, allocation->allocated_at, "allocated here");
    if (extent.first || (region->array && region->array->extern_bit))
        finding_point_at(finding, worker->launch->origin, "launched here");
}

// The argument of the launch that `address` was most likely worked out from, counting from 1; or 0.
static size_t argument_near(const Worker *worker, uint64_t address) {
    const Kernel *kernel = worker->launch->kernel;
    size_t nearest = 0;
    uint64_t least = UINT32_MAX;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        KernelParameter parameter = kernel->parameters[i];
        for (size_t at = 0; at + 8 <= parameter.size; at += 8) {
            uint64_t pointer = load_bits(worker->launch->parameters + parameter.offset + at, 8);
            if (address - pointer >= least) continue;
            least = address - pointer;
            nearest = i + 1;
        }
    }
    return nearest;
}

static void explain_host_pointer(Finding *finding, const Worker *worker, uint64_t address) {
    const Allocation *variable = variable_behind_host_address(address);
    size_t argument = argument_near(worker, address);
    text_add(&finding->message, "ordinary host memory, which a kernel cannot reach");
    if (variable)
        text_add(&finding->cause,
                 "In host code, `%s` is only a stand-in for the variable on the device. Name it "
                 "directly in the kernel, or get its address with cudaGetSymbolAddress.",
                 variable->name);
    else if (!argument)
        text_add(&finding->cause,
                 "The pointer came out of device memory. Copying a struct copies its pointers, not "
                 "what they point at, and so does copying a table of rows. Allocate and copy that "
                 "too, and store the device pointer.");
    else if (worker->launch->kernel->parameters[argument - 1].size > 8)
        text_add(&finding->cause,
                 "Argument %zu is a struct that holds a host pointer. Allocate and copy what it "
                 "points at, and store the device pointer in the struct.",
                 argument);
    else if (strchr(worker->code->signature, '&'))
        text_add(&finding->cause,
                 "A reference parameter passes the address of a host variable. Pass argument %zu "
                 "by value, or as a pointer to device memory.",
                 argument);
    else
        text_add(
            &finding->cause,
            "Argument %zu of the launch is a host pointer. Allocate with cudaMalloc, copy "
            "with cudaMemcpy, and pass the device pointer, without &; or use cudaMallocManaged.",
            argument);
    finding_point_at(finding, worker->launch->origin, "launched here");
}

static bool is_from_array(const Worker *worker, uint64_t address) {
    const Launch *launch = worker->launch;
    size_t argument = argument_near(worker, address);
    if (!argument) return false;
    const uint8_t *pointer = launch->parameters + launch->kernel->parameters[argument - 1].offset;
    return handle_find(HANDLE_ARRAY, load_bits(pointer, 8)) != NULL;
}

static void report_wild(const Worker *worker, const Fault *fault) {
    uint64_t address = fault->address;
    Space space = fault->region->space;
    bool is_global = space == SPACE_GLOBAL || space == SPACE_CONST,
         is_null = is_global && address < NULL_PAGE;
    bool on_host = is_global && !is_simulated_address(address) && os_is_mapped(address);
    Finding *finding = thread_finding(on_host ? FINDING_HOST_POINTER : FINDING_OUT_OF_BOUNDS,
                                      fault->warp, fault->lane, fault->site->at);
    if (!finding) return;
    text_add(&finding->message, "%s ", verb_of(fault->site->kind));
    point_at_call(finding, fault->site->in);
    if (on_host) {
        explain_host_pointer(finding, worker, address);
    } else if (is_null) {
        text_add(&finding->message, "through a null pointer");
        text_add(&finding->cause,
                 "Either an allocation failed and nobody checked, or its result never reached this "
                 "pointer: cudaMalloc takes the pointer's address.");
        if (is_librarys_code(fault->site->in) && worker->launch->device->capability < 80)
            text_add(&finding->cause, " A tile of more than 32 threads also does this before "
                                      "sm_80, unless it is given a cg::block_tile_memory.");
    } else if (is_global && is_from_array(worker, address)) {
        text_add(&finding->message, "through a cudaArray, as if it were a pointer");
        text_add(&finding->cause, "A cudaArray has a layout of its own. A kernel reaches it only "
                                  "through a texture or a surface object.");
        finding_point_at(finding, worker->launch->origin, "launched here");
    } else if (is_global) {
        text_add(&finding->message, "address 0x%llx, which is nowhere near any allocation",
                 (unsigned long long)address);
        text_add(&finding->cause,
                 strstr(worker->code->signature, "**")
                     ? "A ** parameter needs a table of device pointers, one for each row. For a "
                       "matrix in one block, take a plain pointer: m[row * cols + col]."
                     : "Usually a pointer that was never set, or an index that has overflowed or "
                       "is garbage.");
    } else {
        text_add(&finding->message, "far outside any %s array",
                 space == SPACE_SHARED ? "shared" : "local");
        text_add(&finding->cause, "Usually an index that is meant for global memory or is garbage, "
                                  "or a pointer into a function that has returned.");
    }
}

static void report_wrapped(const Fault *fault) {
    Finding *finding = place_finding((Likeness){0}, FINDING_OUT_OF_BOUNDS, fault);
    if (finding)
        text_add(&finding->cause, "An unsigned index, such as threadIdx.x - 1, went below 0 and "
                                  "wrapped round. Test the index before subtracting from it.");
}

static void report_misaligned(const Fault *fault) {
    uint32_t width = fault->site->width;
    Finding *finding = place_finding((Likeness){0}, FINDING_MISALIGNED, fault);
    if (!finding) return;
    text_add(&finding->message, " as %u bytes at once, but the address is not a multiple of %u",
             width, width);
    text_add(&finding->cause,
             "Usually a pointer cast to a wider type, such as float4 *, after an offset was "
             "added. Handle the elements up to the next multiple of %u bytes one at a time.",
             width);
}

// An int that overflows falls 2^32 short, of a place that an int cannot reach.
static bool report_overflow(const Fault *fault) {
    uint64_t meant = fault->address + ((uint64_t)fault->site->width << 32);
    const Allocation *allocation =
        fault->region->space == SPACE_GLOBAL ? allocation_holding(meant, 1) : NULL;
    if (!allocation || (meant - allocation->address) / fault->site->width <= INT32_MAX)
        return false;
    Finding *finding =
        thread_finding(FINDING_OUT_OF_BOUNDS, fault->warp, fault->lane, fault->site->at);
    if (!finding) return true;
    text_add(&finding->message, "%s element %s of %s", verb_of(fault->site->kind),
             grouped((int64_t)(fault->address - allocation->address) / fault->site->width).chars,
             described(allocation).chars);
    text_add(&finding->cause,
             "The index has overflowed: an int ends at 2,147,483,647, and then goes negative. Work "
             "it out in size_t, and cast before multiplying: (size_t)row * cols.");
    return true;
}

static void on_fault(void *state, const Fault *fault) {
    if (!fault->region || report_overflow(fault)) return;
    bool is_freed = fault->region->allocation && fault->region->allocation->freed;
    if (fault->kind == FAULT_OVERRUN && is_freed) report_freed(fault);
    if (fault->kind == FAULT_OVERRUN && !is_freed) report_overrun(state, fault);
    if (fault->kind == FAULT_WILD) report_wild(state, fault);
    if (fault->kind == FAULT_WRAPPED) report_wrapped(fault);
    if (fault->kind == FAULT_MISALIGNED) report_misaligned(fault);
}

const Observer bounds_observer = {begin_with_worker, .merge = merge_nothing, .on_fault = on_fault};
