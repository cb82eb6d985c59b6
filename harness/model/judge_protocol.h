// What the command line and an exercise's judge tell each other, as JSON:
//
//   judge describe          prints a Specification
//   judge run REQUEST.json  reads a JudgeRequest, and prints a Verdict, whatever it is
#ifndef MODEL_JUDGE_PROTOCOL_H
#define MODEL_JUDGE_PROTOCOL_H

#include "model/verdict.h"

typedef struct {
    const char *name, *prototype;
} RequiredFunction;

typedef struct {
    LIST(RequiredFunction) functions;
    LIST(Gate) gates;     // those that the exercise has
    const char *baseline; // "cpu" or "skeleton"
    double speedup;
    int cases;                  // how many
    const char *simulator_only; // the reason, or NULL
    int capability;             // the least that the exercise needs, or 0
    bool skeleton_is_correct, has_range;
} Specification;

// There must be a `simulator_runner` or `compile_errors`. All else may be missing.
typedef struct {
    const char *id, *name, *file; // copied to the verdict
    Names folders;           // the exercise's, where its data is; the first that has a file wins
    bool todo;               // the answer equals its skeleton
    Findings compile_errors; // if it did not build; nothing is run

    const char *simulator_runner;
    const char *ptxas_log;
    bool gpu_too_old;
    const char *gpu_runner; // given only if there is a usable GPU
    // Where the baseline is the skeleton: its runner for the GPU if there is a `gpu_runner`, and
    // else for the simulator, which only the estimate needs.
    const char *baseline_runner, *baseline_ptxas_log;
    Names runner_prefix, gpu_runner_prefix; // words to put before a runner

    uint64_t seed;
    OptionalNumber speedup_scale; // 1 if not given
    bool images;                  // draw wrong 2D output as an `image`, not only as a `map`
    bool profile_only;            // judge nothing: sample the timed case for `make profile`
    bool serial;                  // use one core, because other checks have the rest
    bool quick;                   // leave out the large exact case
    bool omits_launches;          // from the profile: thousands take long to hand on
    int cpu_seconds;              // for each runner on the simulator; 0 for the usual limit
    double gpu_seconds;           // for each call on a GPU; likewise
    const char *gpu_lock;         // a file to lock while the GPU is in use

    // Runs only this case, from 1, and adds the answer's `output` to the verdict. With a
    // `replay_file` the case is recorded there, and `RUNNER FILE` then runs it with no judge, such
    // as under cuda-gdb or ncu. The verdict's `replay` is that command, as words.
    int only_case;
    const char *replay_file;
} JudgeRequest;

extern const Schema specification_schema, judge_request_schema;

#endif
