// The child hands its report back in a file that has no name.
#include "judge/stage_process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "judge/diagnosis/root_causes.h"
#include "os/mapping.h"
#include "os/process.h"
#include "os/self.h"

enum { CHECK_CPU_SECONDS = 60 };

// clang-format off
static const Schema costs_schema = STRUCT_OF(CaseCosts,
    FIELD(CaseCosts, estimate.ms, double_schema),
    FIELD(CaseCosts, estimate.fixed_ms, double_schema),
    FIELD(CaseCosts, estimate.throughput_ms, double_schema),
    FIELD(CaseCosts, operations, double_schema),
    FIELD(CaseCosts, host_bytes, double_schema),
    FIELD(CaseCosts, cut_short, bool_schema),
    FIELD(CaseCosts, blocks, double_schema),
    FIELD(CaseCosts, longest_block, double_schema),
    FIELD(CaseCosts, in_doubt, bool_schema),
    FIELD(CaseCosts, bytes, double_schema),
    FIELD(CaseCosts, flops, double_schema));

static const Schema report_schema = STRUCT_OF(StageReport,
    FIELD(StageReport, failures, findings_schema),
    FIELD(StageReport, warnings, findings_schema),
    FIELD(StageReport, profile, profile_pointer_schema),
    FIELD(StageReport, costs, costs_schema),
    FIELD(StageReport, cases_passed, int_schema),
    FIELD(StageReport, has_budgets, bool_schema),
    FIELD(StageReport, budgets, budgets_schema),
    FIELD(StageReport, missed_budgets, findings_schema),
    FIELD(StageReport, speed.state, (const Schema)ENUM_OF(gate_state_names)),
    FIELD(StageReport, speed.summary, string_schema, OMIT_IF_EMPTY),
    FIELD(StageReport, speed.speedup, speedup_pointer_schema),
    FIELD(StageReport, speed.findings, findings_schema),
    FIELD(StageReport, recorded, bool_schema),
    FIELD(StageReport, output, text_schema));
// clang-format on

static _Noreturn void work_on(Stage stage, const JudgeRequest *request, int report_file) {
    dup2(STDERR_FILENO, STDOUT_FILENO); // a check's printf must not end up in the result
    os_leave_no_core();
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {CHECK_CPU_SECONDS, 0}}, NULL);
    Session session = {.request = request};
    StageReport report = {0};
    stage(&session, &report);
    connection_stop(&session.connection);
    const char *text = schema_print(&report_schema, &report);
    fflush(NULL);
    _exit(write_all(report_file, text, strlen(text)) ? 0 : 1);
}

static StageProcess stage_start(Stage stage, const JudgeRequest *request) {
    StageProcess process = {.report_file = os_memory_file("report", 0)};
    process.id = process.report_file < 0 ? -1 : process_fork();
    if (process.id == 0) work_on(stage, request, process.report_file);
    if (process.id < 0) {
        fprintf(stderr, "The check cannot start a process: %s\n", strerror(errno));
        exit(2);
    }
    return process;
}

static Finding crash_finding(int status) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGKILL || signal == SIGTERM) {
        return finding_make(FINDING_HARNESS_ERROR, "The machine may have run out of memory.",
                            "the check was killed");
    }
    const char *how = !signal ? "it called exit" : signal == SIGPROF ? "it ran too long" : NULL;
    Finding finding = author_finding("the check did not finish: ");
    text_add(&finding.message, "%s", how ? how : strsignal(signal));
    return finding;
}

static StageReport stage_finish(StageProcess process) {
    int status = 0;
    waitpid(process.id, &status, 0);
    size_t length = (size_t)MAX(0, lseek(process.report_file, 0, SEEK_END));
    char *text = alloc_zeroed(length + 1, 1);
    StageReport report = {0};
    if (pread(process.report_file, text, length, 0) <= 0 ||
        !schema_parse(&report_schema, &report, text))
        LIST_PUSH(report.failures, crash_finding(status));
    free(text);
    close(process.report_file);
    return report;
}

StageReport stage_run(Stage stage, const JudgeRequest *request) {
    return stage_finish(stage_start(stage, request));
}

void stage_start_early(EarlyStage *early) {
    if (!early->request->serial && processor_count() > 1)
        early->process = stage_start(early->stage, early->request);
}

StageReport stage_collect(EarlyStage *early) {
    StageProcess process = early->process;
    early->process = (StageProcess){0};
    return process.id ? stage_finish(process) : stage_run(early->stage, early->request);
}

void stage_abandon(EarlyStage *early) {
    if (!early->process.id) return;
    kill(early->process.id, SIGKILL);
    waitpid(early->process.id, NULL, 0);
    close(early->process.report_file);
    early->process = (StageProcess){0};
}
