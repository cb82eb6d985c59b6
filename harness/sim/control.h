// How the harness steers the simulator from inside the answer's process. Apart from the CUDA
// runtime API, these functions are all that the simulator's library exports.
//
// It also reads these environment variables when it starts:
//   WARPWISE_RESULT             at exit or on a crash, write the result to this file
//   WARPWISE_PTXAS_LOG          a file with the output of `ptxas -v`, for registers and stack sizes
//   WARPWISE_INSTRUCTION_LIMIT  warp instructions that one launch may take
//   WARPWISE_JOBS               threads that one launch may use; by default, one for each core
//   WARPWISE_ORDER              the seed of warpwise_sim_set_order
//   WARPWISE_SAMPLE             the budget of warpwise_sim_set_sampling
//   WARPWISE_SAMPLE_MOST        and its `most`
//   WARPWISE_PROFILE            if set, large launches are sampled, with budgets of its own choice
//   WARPWISE_CARD               a file with the time model's constants, instead of an H100's
//   WARPWISE_PROGRESS           if set, long launches show a progress line on stderr
#ifndef SIM_CONTROL_H
#define SIM_CONTROL_H

#include <stddef.h>
#include <stdint.h>

#define SIM_EXPORT __attribute__((visibility("default")))

// While this is on, calls of the runtime are the harness's own: they are not counted, raise no
// finding, meet no injected failure, and what they allocate is never a leak.
SIM_EXPORT void warpwise_sim_harness_mode(int on);

// Tells messages to call an allocation `name`, made of `element`s ("float") of that many bytes.
// Only the `bytes` bytes from `address` on are in bounds, so a buffer can start misaligned.
SIM_EXPORT void warpwise_sim_describe(const void *address, size_t bytes, const char *name,
                                      const char *element, size_t element_bytes);

// Keeps the bytes, and counts them as never written.
SIM_EXPORT void warpwise_sim_mark_unwritten(const void *address, size_t bytes);

// The allocation that holds `address` counts as written from now on. A new one holds zeros, and
// its pages cost nothing until they are touched.
SIM_EXPORT void warpwise_sim_assume_written(const void *address);

// Runs blocks and warps in another order that a GPU allows: by number for a seed of 0, backwards
// for 1, and shuffled for any other.
SIM_EXPORT void warpwise_sim_set_order(uint64_t seed);

// A launch that would take more than `budget` warp instructions runs only a sample of its blocks.
// One that is still running after `most` is cut short. Either is 0 for no limit. If they are equal,
// the sample is as small as can be, for a caller that has no use for one. The result says whether
// any launch was `sampled`, and then what the kernels wrote is not to be used. Call this before
// allocating, and again between one run and the next.
SIM_EXPORT void warpwise_sim_set_sampling(uint64_t budget, uint64_t most);

// While this is on, as it is at first, the time model looks closely at each launch and advises.
// If the time is all that matters, large buffers are not watched for races.
SIM_EXPORT void warpwise_sim_set_profiling(int on, int only_time_matters);

// While on, a result lists only its first launches, its last, and each that is longer than all
// before it. It adds up the rest, which is much quicker.
SIM_EXPORT void warpwise_sim_list_few_launches(int on);

// For a run whose results are not to be used. A copy to or from an allocation of at least `bytes`
// is checked, counted and timed, but moves only its last bytes, so it takes no memory. What it was
// to write counts as left out by a sample. 0 for none.
SIM_EXPORT void warpwise_sim_skip_copies(size_t bytes);

typedef struct {
    uint32_t thread[3], block[3];
    char who[96];              // "thread 37 of block 1"
    const char *kernel, *file; // these live as long as the process; `file` may be NULL
    int line, is_atomic;
} SimWriter;

// Forgets who wrote what, and while `on`, keeps track of it. That takes two bytes for each byte
// written, and keeps launches on one core.
SIM_EXPORT void warpwise_sim_track_writers(int on);
// Returns 0 if no kernel has written that byte, or a copy or a memset has since.
SIM_EXPORT int warpwise_sim_last_writer(const void *address, SimWriter *writer);

typedef struct {
    uint64_t index;
    unsigned char bytes[8];
} SimElement;

// While writers are tracked: lists the elements of an aligned array that kernels have written, from
// the last one back. Returns how many, up to `most`.
SIM_EXPORT size_t warpwise_sim_written_elements(const void *array, size_t bytes,
                                                size_t element_bytes, SimElement *found,
                                                size_t most);

// Counts what counters.h marks "only in checks", and charges a copy of a described buffer to that
// buffer.
SIM_EXPORT void warpwise_sim_count_technique(int on);

// Fills a whole buffer, in any memory, with `pattern` over and over. It takes no memory until it
// is touched. `period` is a whole number of pages. Returns 0 if that cannot be done.
SIM_EXPORT int warpwise_sim_repeat(void *address, size_t bytes, const void *pattern, size_t period);

// `what` is an Injection. It holds until warpwise_sim_end_injections, which returns whether
// a failure came to pass.
SIM_EXPORT void warpwise_sim_inject(int what, int64_t n);
SIM_EXPORT int warpwise_sim_end_injections(void);

// The answer is about to be called, and is to leave a result in these host bytes.
SIM_EXPORT void warpwise_sim_caller_expects(const void *address, size_t bytes);
// The answer has returned, and its caller will now read these host bytes. Reports any work that
// writes them and that nothing has waited for.
SIM_EXPORT void warpwise_sim_caller_reads(const void *address, size_t bytes);

// Reports, once each, what the answer has allocated or created and not released.
SIM_EXPORT void warpwise_sim_report_leaks(void);

// Call it while the program exits, to report the line that called exit().
SIM_EXPORT void warpwise_sim_report_exit(int status);

// All that happened since the last call, as JSON (see docs/results.md). The caller frees it.
SIM_EXPORT char *warpwise_sim_take_result(void);

#endif
