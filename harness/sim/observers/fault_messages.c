// Words the engine's faults. Those of an address are in bounds.c.
#include <stdlib.h>

#include "sim/observers/describe.h"
#include "sim/ptx/mbarrier.h"

#define NEEDS_A_GPU "The program may well be right. It needs a GPU to run this part."
#define COPY_ALL_OF_IT "Copy the whole string to the device: strlen(s) + 1 bytes."

// `what` follows "thread 3 of block 0 ". Where it is NULL, add_details has the words.
static const struct {
    FindingKind kind;
    const char *what, *cause;
} wordings[] = {
    [FAULT_SPLIT_BARRIER] =
        {FINDING_BARRIER, NULL,
         "All threads of a block must reach the same __syncthreads(). Move it out of the if, and "
         "give loops that hold one the same number of rounds in every thread."},
    [FAULT_BARRIER_NEVER_FULL] =
        {FINDING_BARRIER, "waits at a barrier for more threads than will ever come",
         "A barrier with a count opens only when that many threads have arrived."},
    [FAULT_LANE_NOT_IN_MASK] =
        {FINDING_BARRIER, NULL,
         "The mask has a bit for each lane that takes part: 0xffffffff for a whole warp."},
    [FAULT_LANE_NEVER_COMES] = {FINDING_BARRIER, NULL,
                                "Every lane in the mask must make the same call. Move it out of "
                                "the if, or name only the lanes that enter."},
    [FAULT_PART_OF_WARP] =
        {FINDING_BARRIER, NULL,
         "All 32 lanes of a warp make such a call together. Let the condition depend on the warp, "
         "not on the thread, and give the block a multiple of 32 threads."},
    [FAULT_SUMS_NOT_FILLED] =
        {FINDING_UNINITIALIZED, "adds a product to an accumulator that nothing has set",
         "A fragment starts with garbage, like any variable. Before the first product, call "
         "wmma::fill_fragment(sums, 0), or set the accumulator's registers to 0."},
    [FAULT_FRAGMENT_DIFFERS] =
        {FINDING_MISALIGNED,
         "gives another pointer or stride for a fragment than lane 0 of its warp",
         "A warp loads or stores one tile together, so all of its lanes pass the tile's first "
         "element. Work that out from the warp's number, threadIdx.x / 32, not from the thread's."},
    [FAULT_FRAGMENT_STRIDE] =
        {FINDING_MISALIGNED, NULL,
         "Pad the rows to a multiple of 16 bytes: 8 halves, 4 floats or 16 chars."},
    [FAULT_FRAGMENT_MISALIGNED] =
        {FINDING_MISALIGNED, NULL,
         "A fragment's first element must lie at a multiple of 32 bytes. Start each tile at a "
         "multiple of 16 elements."},
    [FAULT_FRAGMENT_OVERLAPS] =
        {FINDING_MISALIGNED, NULL,
         "The stride is the number of elements from one row of the whole matrix to the next, or "
         "for col_major from one column to the next."},
    [FAULT_DEADLOCK] = {FINDING_TIMEOUT,
                        "waits for a value that no running thread is going to write", NULL},
    [FAULT_PHASE_NEVER_ENDS] = {FINDING_BARRIER, "waits for ever at a barrier in shared memory",
                                "Give init() the number of threads that arrive in each phase. A "
                                "thread that leaves early must call arrive_and_drop(). In a "
                                "pipeline, commit each stage that is waited for, and release it."},
    [FAULT_NO_CONDITION] = {FINDING_API_ERROR, "sets a condition that does not exist",
                            "Give the kernel the handle from cudaGraphConditionalHandleCreate."},
    [FAULT_LOOP_HAS_NO_WAY_OUT] =
        {FINDING_TIMEOUT, "is in a loop that has no way out",
         "The compiler saw that the loop's test can never change, and dropped it. Usually a "
         "counter that does not advance, or s >= 0 on a number that is unsigned or halved. A flag "
         "that another "
         "thread sets must be volatile, or be read with an atomic."},
    [FAULT_LOOP_STANDS_STILL] =
        {FINDING_TIMEOUT,
         "is in a loop that will never end: all that it tests stays the same, or comes round again",
         "Usually a step of 0, or a counter that does not advance or whose type is too small. A "
         "flag that another thread sets "
         "must be volatile."},
    [FAULT_OVER_LIMIT] = {FINDING_TIMEOUT, NULL, NULL},
    [FAULT_HUGE_GRID] = {FINDING_TIMEOUT, NULL,
                         "Check the number of blocks: it is the number of elements divided by the "
                         "size of a block, rounded up."},
    [FAULT_STACK_OVERFLOW] = {FINDING_STACK_OVERFLOW, NULL,
                              "Usually recursion that does not end. If it does end, raise "
                              "cudaLimitStackSize with cudaDeviceSetLimit, or use a loop."},
    [FAULT_UNKNOWN_INSTRUCTION] = {FINDING_UNSUPPORTED, NULL, NULL},
    [FAULT_UNKNOWN_FUNCTION] = {FINDING_UNSUPPORTED, NULL, NULL},
    [FAULT_NULL_FUNCTION] =
        {FINDING_CRASH, "calls through a null pointer",
         "The function pointer was never set, or the virtual function is pure."},
    [FAULT_NO_FUNCTION] =
        {FINDING_HOST_POINTER, "calls through a pointer that leads to no __device__ function",
         "Host code cannot take the address of a __device__ function. Store it in a __device__ "
         "variable and fetch that with cudaMemcpyFromSymbol. An object with virtual functions "
         "has to be constructed in a kernel."},
    [FAULT_NO_SURFACE] = {FINDING_USE_AFTER_FREE,
                          "uses a surface object that does not exist, or whose array was freed",
                          "Create it with cudaCreateSurfaceObject, and keep it and its array until "
                          "the last kernel has ended."},
    [FAULT_OUTSIDE_SURFACE] =
        {FINDING_OUT_OF_BOUNDS, "reaches outside its surface",
         "x is in bytes, and y and z are in texels. Guard the threads at the edges, or pass "
         "cudaBoundaryModeZero or cudaBoundaryModeClamp."},
    [FAULT_SURFACE_MISALIGNED] =
        {FINDING_MISALIGNED, "gives a surface an x that is not a multiple of the size of its value",
         "A surface takes x in bytes, unlike a texture: pass x * sizeof(float)."},
    [FAULT_TEXTURE_OF_OTHER_SHAPE] =
        {FINDING_API_ERROR, "fetches from a texture with the function for another kind of array",
         "A 3D array is read with tex3D, a layered one with tex1DLayered or tex2DLayered, "
         "and a cubemap with texCubemap."},
    [FAULT_TRAP] = {FINDING_ASSERTION, "stops the kernel with a trap",
                    "Either the code calls __trap(), or the compiler saw that this line must "
                    "fail, as with a store through a null pointer."},
    [FAULT_NOT_COOPERATIVE] =
        {FINDING_BAD_LAUNCH, "reaches grid.sync() in a launch that is not cooperative",
         "With <<<...>>> some blocks may start only when others have ended, so they cannot "
         "wait for each other. Launch the kernel with cudaLaunchCooperativeKernel."},
    [FAULT_ASSERTION] = {FINDING_ASSERTION, NULL, NULL},
    [FAULT_ENDLESS_STRING] = {FINDING_OUT_OF_BOUNDS,
                              "prints a string that has no zero byte at its end", COPY_ALL_OF_IT},
    [FAULT_HOST_STRING] = {FINDING_HOST_POINTER, "prints a string that is not in device memory",
                           COPY_ALL_OF_IT},
    [FAULT_ADDRESS_AS_NUMBER] = {FINDING_API_ERROR,
                                 "gives printf an address where the format asks for a number",
                                 "Unlike scanf, printf takes the value: leave out the &, or index "
                                 "the pointer. To print an address, use %p."},
    [FAULT_TOO_MUCH_PRINTED] =
        {FINDING_LOST_OUTPUT, NULL,
         "Every thread runs the printf. Let only a few print: if (i < 4) printf(...)."},
    [FAULT_SECOND_FREE] = {FINDING_USE_AFTER_FREE, NULL,
                           "If threads share a pointer, only one of them frees it."},
    [FAULT_FOREIGN_FREE] = {FINDING_API_ERROR,
                            "frees a pointer that no malloc in a kernel returned",
                            "Memory from cudaMalloc is freed by the host, with cudaFree."},
    [FAULT_NO_TEXTURE] = {FINDING_USE_AFTER_FREE,
                          "reads through a texture object that does not exist",
                          "Either cudaCreateTextureObject failed or was never called, or the "
                          "object has been destroyed."},
    [FAULT_TEXTURE_FREED] =
        {FINDING_USE_AFTER_FREE, "fetches from a texture whose memory was freed",
         "A texture object is only a view of its memory. Free that after the last kernel."},
    [FAULT_TEXEL_UNWRITTEN] =
        {FINDING_UNINITIALIZED, "fetches a texel that nothing has written",
         "Was all of the image copied? The width of a 2D copy is in bytes, not in texels."},
    [FAULT_TEXEL_PAST_END] =
        {FINDING_OUT_OF_BOUNDS, "fetches a texel past the end of the texture's memory",
         "The texture was described as larger than what was allocated for it."},
    [FAULT_TEXTURE_NEEDS_INDEX] = {FINDING_API_ERROR,
                                   "uses tex1D or tex2D on a texture over linear memory",
                                   "Read cudaResourceTypeLinear with tex1Dfetch. Coordinates need "
                                   "an array or pitched memory."},
    [FAULT_TEXTURE_NEEDS_COORDINATES] =
        {FINDING_API_ERROR, "uses tex1Dfetch on a texture that is not over linear memory",
         "Read an array or pitched memory with tex1D or tex2D."},
    [FAULT_TEXTURE_GIVES_INTEGERS] =
        {FINDING_API_ERROR, "reads a texture of integers as float, and gets their raw bits",
         "Fetch the texel's own type, as in tex2D<unsigned char>, or create the texture with "
         "cudaReadModeNormalizedFloat."},
    [FAULT_TEXTURE_GIVES_FLOATS] =
        {FINDING_API_ERROR,
         "reads a texture that gives floats as an integer, and gets their raw bits",
         "Use tex2D<float> for float texels, and whenever the mode is "
         "cudaReadModeNormalizedFloat."},
};

static void explain_deadlock(Finding *finding, const Worker *worker) {
    uint64_t total = block_count(worker->launch);
    if (worker->started < total)
        text_add(&finding->cause,
                 "Only %s of the %s blocks fit the device at once, and the rest start only when "
                 "these end. Blocks cannot wait for each other: end the kernel and launch another.",
                 grouped((int64_t)worker->running).chars, grouped((int64_t)total).chars);
    else
        text_add(&finding->cause,
                 "Usually a lock that is never released, a flag that is never set, or a barrier "
                 "that some of its threads never reach.");
}

static void explain_phase(Text *out, const Warp *warp) {
    if (!warp) return;
    uint64_t barrier = warp->barrier_seen;
    uint64_t expected = barrier % ONE_BYTE_EXPECTED / ONE_EXPECTED,
             pending = barrier % ONE_EXPECTED / ONE_PENDING;
    bool is_unset = expected == (1 << COUNT_BITS) - 1;
    if (!is_unset && pending && pending <= expected)
        text_add(out, ": it expects %s arrivals, and has had %s", grouped((int64_t)expected).chars,
                 grouped((int64_t)(expected - pending)).chars);
}

static void explain_limit(Finding *finding, const Worker *worker, const Warp *warp) {
    text_add(&finding->message,
             "is still running here after `%s` has taken %s warp instructions, the limit for one "
             "launch",
             worker->launch->kernel->name,
             grouped((int64_t)worker->launch->instruction_limit).chars);
    bool one_warp_took_most =
        warp && warp->instructions > worker->instructions / 2 / worker->warps_per_block;
    text_add(&finding->cause,
             one_warp_took_most
                 ? "Usually a loop that never ends: a counter that does not advance, a step of 0, "
                   "or an unsigned index that is tested against 0."
                 : "The kernel is making progress, but does far more work than the simulator "
                   "allows. Check the size of the grid, and that each thread does only its share.");
}

static void explain_split(Finding *finding, const Worker *worker, const Fault *fault) {
    text_add(&finding->message, "waits at the barrier on line %d, while ", fault->at.line);
    describe_thread(&finding->message, worker, fault->other);
    text_add(&finding->message, " waits at another, on line %d", fault->other_at.line);
    finding_label(finding, "some wait here", "others wait here");
    if (fault->number)
        text_add(&finding->cause,
                 "A GPU may let whole warps through, but CUDA leaves it undefined. ");
}

static void explain_missing(Finding *finding, const Fault *fault) {
    bool is_call = fault->kind == FAULT_UNKNOWN_FUNCTION;
    bool is_the_programs = is_call && starts_with(fault->name, "_Z");
    const char *feature = is_the_programs ? NULL : missing_feature(fault->name);
    char *name = is_call ? plain_name(fault->name) : copy_string(fault->name);
    if (is_the_programs)
        text_add(&finding->message, "calls `%s`, which none of the program's files defines", name);
    else if (feature)
        text_add(&finding->message, "uses %s, which the simulator does not have", feature);
    else
        text_add(&finding->message, "reaches %s `%s`, which the simulator does not have",
                 is_call ? "a call of the function" : "the PTX instruction", name);
    text_add(&finding->cause, is_the_programs ? "Name every .cu file in FILE." : NEEDS_A_GPU);
    free(name);
}

static void add_details(Finding *finding, const Worker *worker, const Fault *fault) {
    Text *out = &finding->message;
    const Launch *launch = worker->launch;
    switch (fault->kind) {
    case FAULT_SPLIT_BARRIER: explain_split(finding, worker, fault); break;
    case FAULT_NOT_COOPERATIVE: finding_point_at(finding, launch->origin, "launched here"); break;
    case FAULT_DEADLOCK: explain_deadlock(finding, worker); break;
    case FAULT_PHASE_NEVER_ENDS: explain_phase(out, fault->warp); break;
    case FAULT_OVER_LIMIT: explain_limit(finding, worker, fault->warp); break;
    case FAULT_ADDRESS_AS_NUMBER: finding->severity = SEVERITY_WARNING; break;
    case FAULT_LANE_NOT_IN_MASK:
        text_add(out, "takes part in a warp operation whose mask, 0x%08x, leaves out its lane, %d",
                 (Lanes)fault->number, fault->lane);
        break;
    case FAULT_LANE_NEVER_COMES:
        text_add(out, "waits here for the lanes of mask 0x%08x, but lane %u has gone another way",
                 (Lanes)fault->number, fault->other);
        finding_point_at(finding, fault->other_at, "it waits here");
        break;
    case FAULT_PART_OF_WARP:
        text_add(out,
                 "reaches a tensor-core operation with only %d of its warp's 32 lanes; lane %u "
                 "does not come",
                 (int)lane_count((Lanes)fault->number), fault->other);
        break;
    case FAULT_FRAGMENT_STRIDE:
        text_add(
            out,
            "gives a fragment a stride of %u elements, which is %u bytes and no multiple of 16",
            (unsigned)fault->number, (unsigned)fault->number * fault->other);
        break;
    case FAULT_FRAGMENT_MISALIGNED:
        text_add(out, "gives a fragment a pointer that lies %u bytes past a multiple of 32",
                 (unsigned)(fault->address % 32));
        // An H100 copes with that, though NVIDIA does not promise it.
        if (fault->address % 16 == 0) finding->severity = SEVERITY_WARNING;
        break;
    case FAULT_FRAGMENT_OVERLAPS:
        text_add(out, "gives a fragment a stride of %u elements, so that its rows overlap",
                 (unsigned)fault->number);
        finding->severity = SEVERITY_WARNING;
        break;
    case FAULT_HUGE_GRID:
        text_add(out,
                 "`%s` is launched with %s blocks of %u threads, more than the simulator can run",
                 launch->kernel->name, grouped((int64_t)block_count(launch)).chars,
                 worker->threads_per_block);
        break;
    case FAULT_STACK_OVERFLOW:
        text_add(out, "is %s calls deep, more than its stack of %s bytes can hold",
                 grouped((int64_t)fault->number).chars,
                 grouped((int64_t)launch->stack_limit).chars);
        break;
    case FAULT_UNKNOWN_INSTRUCTION:
    case FAULT_UNKNOWN_FUNCTION: explain_missing(finding, fault); break;
    case FAULT_ASSERTION:
        text_add(out, "finds that `%s` is false, which stops the kernel", fault->name);
        break;
    case FAULT_TOO_MUCH_PRINTED:
        text_add(out, "prints after the launch has printed %d MB; the rest is dropped",
                 (int)(fault->number >> 20));
        break;
    case FAULT_SECOND_FREE:
        text_add(out, "frees %s a second time", described(fault->allocation).chars);
        finding_point_at(finding, fault->allocation->freed_at, "first freed here");
        break;
    default: break;
    }
}

static void on_fault(void *state, const Fault *fault) {
    if (fault->region) return;
    FindingKind kind = wordings[fault->kind].kind;
    SourceLine other = fault->kind == FAULT_SPLIT_BARRIER ? fault->other_at : (SourceLine){0};
    Finding *finding = finding_raise(kind, usual_severity(kind), fault->at, other);
    if (!finding) return;
    if (fault->warp) {
        describe_thread(&finding->message, state,
                        fault->warp->first_thread + (uint32_t)fault->lane);
        text_add(&finding->message, " ");
    }
    if (wordings[fault->kind].what) text_add(&finding->message, "%s", wordings[fault->kind].what);
    add_details(finding, state, fault);
    if (fault->in) point_at_call(finding, fault->in);
    if (wordings[fault->kind].cause) text_add(&finding->cause, "%s", wordings[fault->kind].cause);
}

const Observer fault_observer = {begin_with_worker, .merge = merge_nothing, .on_fault = on_fault};
