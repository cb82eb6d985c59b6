// Findings and counters live in sim/record, and the timeline in timeline.c. This file adds the
// list of launches, joins the parts, and writes them when the program ends.
#include "sim/runtime/result.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/record/findings.h"
#include "sim/record/line_counts.h"
#include "sim/runtime/steering.h"
#include "sim/runtime/timeline.h"

enum { LAUNCHES_IN_HASTE = 100 };

static char *result_path;
static pid_t owner; // a forked child must not write over its parent's result
static Profile profile;
static size_t launch_count;
static bool any_sampled;
static Counts records;   // the most that one launch has counted
static bool last_can_go; // from the list, once there is a later one

static bool sets_a_record(const Counts *counts) {
    static const Counter telling[] = {WARP_INSTRUCTIONS, BUSIEST_WARP_INSTRUCTIONS};
    bool sets = false;
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        sets |= counts->of[telling[i]] > records.of[telling[i]];
        records.of[telling[i]] = MAX(records.of[telling[i]], counts->of[telling[i]]);
    }
    return sets;
}

static void leave_out(LaunchRecord *record) {
    schema_free(&analysis_schema, &record->analysis);
    launch_add_to_sum(&profile.later_launches, record);
}

void result_add_launch(const Launch *launch, const LaunchResult *result, Duration duration,
                       Analysis analysis) {
    any_sampled |= result->sampled;
    if (steering.harness_mode) {
        schema_free(&analysis_schema, &analysis);
        return;
    }
    const uint32_t *grid = launch->grid, *block = launch->block;
    LaunchRecord record = {
        .kernel = launch->kernel->name,
        .at = launch->origin,
        .grid = {grid[0], grid[1], grid[2]},
        .block = {block[0], block[1], block[2]},
        .estimate = {duration.total_ms, duration.fixed_ms, duration.throughput_ms},
        .analysis = analysis,
        .sampled = result->sampled,
        .cut_short = result->cut_short,
        .counts = result->counts};
    if (last_can_go) leave_out(&profile.launches.items[--profile.launches.count]);
    launch_count++;
    last_can_go = false;
    if (profile.launches.count == MOST_LAUNCH_RECORDS) {
        leave_out(&record);
        return;
    }
    LIST_PUSH(profile.launches, record);
    last_can_go = !sets_a_record(&result->counts) && steering.lists_few_launches &&
                  launch_count > LAUNCHES_IN_HASTE;
}

bool result_has_a_file(void) {
    return result_path != NULL;
}

bool result_has_seen_a_launch(void) {
    return launch_count > 0;
}

// Buffers of one name are added up: each case of a check has an `a` of its own.
static void take_buffers(void) {
    Allocation *allocation;
    for (size_t i = 0; (allocation = allocation_at(i)); i++) {
        if (!allocation->counts) continue;
        counts_add(profile_buffer(&profile, allocation->name), allocation->counts);
        *allocation->counts = (Counts){{0}};
        if (!allocation->freed) continue;
        free(allocation->counts);
        allocation->counts = NULL;
    }
}

static RunResult result_take(void) {
    RunResult result = {RESULT_FORMAT, .launches_left_out = launch_count - profile.launches.count};
    result.findings = findings_take();
    result.sampled = any_sampled;
    result.in_doubt = findings_are_doubted();
    any_sampled = false;
    profile_take(&profile);
    take_buffers();
    result.compute_capability = steering.device->capability / 10.0;
    Moment passed = timeline_take(&profile.timeline);
    result.estimate = (EstimatedTime){passed.ms, passed.fixed_ms, passed.throughput_ms};
    result.profile = profile;
    result.profile.estimated_for = modelled_card()->name;
    result.profile.peaks = card_peaks(modelled_card());
    profile = (Profile){0};
    launch_count = 0;
    records = (Counts){{0}};
    last_can_go = false;
    return result;
}

char *result_take_text(void) {
    RunResult result = result_take();
    char *text = schema_print(&run_result_schema, &result);
    run_result_free(&result);
    return text;
}

static void print_errors(const RunResult *result) {
    LIST_EACH(finding, result->findings) {
        if (finding->severity != SEVERITY_ERROR) continue;
        SourceLine at = finding_line(finding, 0);
        if (at.file) fprintf(stderr, "%s:%d: ", at.file, at.line);
        fprintf(stderr, "%s: %s\n", kind_names[finding->kind], text_string(&finding->message));
    }
}

static void write_result(const RunResult *result) {
    char *text = schema_print(&run_result_schema, result);
    FILE *file = fopen(result_path, "we");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) != 0) written = false;
    if (!written) perror(result_path);
    free(text);
}

bool result_is_open(void) {
    return getpid() == owner;
}

void result_finish(int exit_status) {
    if (!result_is_open()) return;
    owner = 0;
    RunResult result = result_take();
    result.exit_status = exit_status;
    // Thousands of launches take a second to write, which a program that is out of time lacks.
    while (exit_status == 128 + SIGXCPU && result.profile.launches.count > LAUNCHES_IN_HASTE) {
        schema_free(&analysis_schema, &LIST_LAST(result.profile.launches).analysis);
        result.profile.launches.count--;
        result.launches_left_out++;
    }
    if (result_path)
        write_result(&result);
    else
        print_errors(&result);
    run_result_free(&result);
}

void result_start(const char *path) {
    owner = getpid();
    if (!path || !*path) return;
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0); // the program may change folder
    result_path = folder ? format_string("%s/%s", folder, path) : copy_string(path);
    free(folder);
}
