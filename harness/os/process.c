#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "os/self.h"

enum { NOT_STARTED = 127, POLL_MILLISECONDS = 100 };

static volatile sig_atomic_t running_groups[16];

static void end_groups_and_die(int signal_number) {
    for (size_t i = 0; i < COUNT_OF(running_groups); i++)
        if (running_groups[i]) kill(-running_groups[i], SIGKILL);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_termination(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old;
        sigaction(signals[i], NULL, &old);
        if (old.sa_handler == SIG_DFL) signal(signals[i], end_groups_and_die);
    }
}

static void replace_group(pid_t old, pid_t new) {
    for (size_t i = 0; i < COUNT_OF(running_groups); i++) {
        if (running_groups[i] != old) continue;
        running_groups[i] = new;
        return;
    }
}

pid_t process_fork(void) {
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child != 0) return child;
    for (size_t i = 0; i < COUNT_OF(running_groups); i++) running_groups[i] = 0;
    os_end_with_parent(SIGTERM);
    if (getppid() != parent) _exit(NOT_STARTED);
    return 0;
}

static void set_limit(int resource, rlim_t soft, rlim_t hard) {
    if (soft) setrlimit(resource, &(struct rlimit){soft, hard});
}

static _Noreturn void become(const Command *command, int output) {
    os_end_with_parent(SIGKILL);
    if (!command->attached) {
        setpgid(0, 0);
        int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (nothing >= 0) dup2(nothing, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    os_limit_cpu(command->cpu_seconds, 1);
    set_limit(RLIMIT_AS, command->memory_bytes, command->memory_bytes);
    set_limit(RLIMIT_FSIZE, command->file_bytes, command->file_bytes);
    os_leave_no_core();
    for (const char *const *entry = command->environment; entry && *entry; entry++) {
        if (strchr(*entry, '='))
            putenv((char *)*entry);
        else
            unsetenv(*entry);
    }
    if (!command->folder || chdir(command->folder) == 0)
        execvp(command->arguments[0], (char *const *)command->arguments);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command->arguments[0], strerror(errno));
    _exit(NOT_STARTED);
}

Process process_start(Command command) {
    Process process = {.id = -1, .output = -1, .output_bytes = command.output_bytes};
    if (command.wall_seconds > 0) process.deadline = clock_seconds() + command.wall_seconds;
    int ends[2] = {-1, -1};
    if (!command.attached && !os_pipe(ends)) return process;
    catch_termination();
    process.id = process_fork();
    if (process.id == 0) become(&command, ends[1]);
    if (command.attached) return process;
    close(ends[1]);
    process.output = ends[0];
    if (process.id > 0) {
        setpgid(process.id, process.id);
        replace_group(0, process.id);
    }
    return process;
}

static bool has_ended(pid_t id) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == id;
}

static bool is_overdue(const Process *process) {
    return process->deadline > 0 && clock_seconds() > process->deadline;
}

// Reads until the pipe closes, the child has ended, or a limit is reached.
static void collect_output(const Process *process, Outcome *outcome) {
    while (!outcome->flooded && !outcome->timed_out) {
        struct pollfd source = {.fd = process->output, .events = POLLIN};
        bool ended = has_ended(process->id);
        if (poll(&source, 1, ended ? 0 : POLL_MILLISECONDS) > 0) {
            char chunk[16384];
            ssize_t length = read(process->output, chunk, sizeof chunk);
            if (length <= 0) return;
            text_append(&outcome->output, chunk, (size_t)length);
        } else if (ended) {
            return;
        }
        outcome->flooded = process->output_bytes && outcome->output.length > process->output_bytes;
        outcome->timed_out = is_overdue(process);
    }
}

// The child is left unreaped, so that its number still names its group.
static void await_end(const Process *process, Outcome *outcome) {
    siginfo_t info;
    if (process->deadline <= 0)
        while (waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
            continue;
    while (!outcome->timed_out && !has_ended(process->id)) {
        sleep_seconds(0.001);
        outcome->timed_out = is_overdue(process);
    }
}

bool process_await_file(const Process *process, const char *path) {
    enum { LOOK_MILLISECONDS = 4 };
    struct pollfd source = {.fd = process->output, .events = POLLIN};
    while (access(path, F_OK) != 0) {
        if (process->id < 0 || is_overdue(process) || has_ended(process->id) ||
            poll(&source, 1, LOOK_MILLISECONDS) != 0)
            return false;
    }
    return true;
}

Outcome process_finish(Process process) {
    Outcome outcome = {.status = NOT_STARTED};
    bool captured = process.output >= 0;
    if (process.id < 0) {
        text_add(&outcome.output, "cannot start a process: %s\n", strerror(errno));
        if (captured) close(process.output);
        return outcome;
    }
    if (captured) collect_output(&process, &outcome);
    if (!outcome.flooded && !outcome.timed_out) await_end(&process, &outcome);
    kill(captured ? -process.id : process.id, SIGKILL);
    replace_group(process.id, 0);
    if (captured) close(process.output);
    int status = 0;
    while (waitpid(process.id, &status, 0) < 0 && errno == EINTR) continue;
    outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome.status = outcome.signal ? 128 + outcome.signal : WEXITSTATUS(status);
    return outcome;
}

Outcome process_run(Command command) {
    return process_finish(process_start(command));
}

// The field of /proc/PID/stat with this number, which must be a number itself.
static double stat_field(const char *after_name, int number) {
    const char *at = after_name;
    for (int field = 2; at && field < number; field++) at = strchr(at + 1, ' ');
    return at ? strtod(at, NULL) : 0;
}

Usage process_usage(pid_t id) {
    enum { USER_TIME = 14, SYSTEM_TIME = 15, RESIDENT_PAGES = 24 };
    char *path = format_string("/proc/%d/stat", id);
    char *stat = file_read(path);
    const char *rest = stat ? strrchr(stat, ')') : NULL;
    double ticks = stat_field(rest, USER_TIME) + stat_field(rest, SYSTEM_TIME);
    Usage usage = {ticks / (double)sysconf(_SC_CLK_TCK),
                   stat_field(rest, RESIDENT_PAGES) * getpagesize(),
                   .sleeping = rest && !starts_with(rest, ") R") && !starts_with(rest, ") D")};
    free(stat);
    free(path);
    return usage;
}

int processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
