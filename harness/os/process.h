// Running other programs, with no shell in between, within limits, and leaving none behind.
//
// A child whose output is captured leads a process group of its own, so that a limit ends all
// that it started. If this process is interrupted or terminated, it ends those groups first.
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <sys/types.h>

#include "base/text.h"

// A limit of 0 is no limit.
typedef struct {
    const char *const *arguments;   // ends with NULL; the first is looked up on PATH
    const char *const *environment; // "NAME=value" to set, "NAME" to unset; ends with NULL
    const char *folder;             // where it runs, if not here
    bool attached;                  // it shares our stdin, stdout and stderr; nothing is captured
    double wall_seconds;
    int cpu_seconds;     // of each process; the signal is SIGXCPU
    size_t memory_bytes; // address space of each process
    size_t file_bytes;   // the largest file that it may write
    size_t output_bytes; // it is stopped after printing this much
} Command;

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    int status; // the exit status; 128 plus the signal; 127 if it could not be started
    int signal; // the one that ended it, or 0
    bool timed_out, flooded;
    Text output; // stdout and stderr together; the caller frees it
} Outcome;

typedef struct {
    pid_t id;
    int output; // a pipe, or -1
    double deadline;
    size_t output_bytes;
} Process;

Outcome process_run(Command command);
// The same in two steps, so that two programs can work side by side.
Process process_start(Command command);
Outcome process_finish(Process process);
// Waits until the file is there. Gives up, and says so, once the process prints anything or ends.
bool process_await_file(const Process *process, const char *path);

// Like fork(), but the child is terminated when this process ends.
pid_t process_fork(void);

typedef struct {
    double cpu_seconds, resident_bytes;
    bool sleeping;
} Usage;
// All zero if there is no such process.
Usage process_usage(pid_t id);

// The processors that this process may use.
int processor_count(void);

#endif
