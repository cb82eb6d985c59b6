// 03.1: time an upload, a kernel and a download with events. The simulator knows how long each
// stage took on its timeline. A GPU does not say, so there the times need only be possible.
#include "check.h"

// What recording an event and starting a stage may add to the stage's own time.
static const double SLACK_MS = 0.03;

static void require_covers(const char *stage, double reported) {
    require(reported > 0,
            "%s_ms is %g, which is no time at all. Record one event before the %s and one after "
            "it, and pass them to cudaEventElapsedTime in that order",
            stage, reported, stage);
    double actual = busy_milliseconds(stage); // 0 on a GPU
    require(reported >= 0.99 * actual,
            "%s_ms is %.4f, but the %s took %.4f ms: not all of it is between its two events",
            stage, reported, stage, actual);
    if (!on_simulator()) return;
    require(reported <= 1.01 * actual + SLACK_MS,
            "%s_ms is %.4f, but the %s took only %.4f ms: something else lies between its two "
            "events too",
            stage, reported, stage, actual);
}

static void run(Case c) {
    work(8.0 * c.n, c.n);
    float *in = INPUT(float, "in", .count = c.n, .place = ON_HOST);
    float *out = OUTPUT(float, "out", .count = c.n, .place = ON_HOST);
    float *upload_ms = OUTPUT(float, "upload_ms", .count = 1, .place = ON_HOST);
    float *kernel_ms = OUTPUT(float, "kernel_ms", .count = 1, .place = ON_HOST);
    float *download_ms = OUTPUT(float, "download_ms", .count = 1, .place = ON_HOST);
    float *want = expected(out);
    REFERENCE(for (int i = 0; i < c.n; i++) want[i] = in[i] * in[i]);
    CALL("time_stages", in, out, c.n, upload_ms, kernel_ms, download_ms);
    COMPARE(out, .roundings = 1);

    require(!on_simulator() || count(EVENT_RECORDS) > 0,
            "no event was recorded. Time each stage with cudaEventRecord: a host clock sees a "
            "launch being queued, not the kernel running");
    require_covers("upload", *upload_ms);
    require_covers("kernel", *kernel_ms);
    require_covers("download", *download_ms);
    double total = *upload_ms + *kernel_ms + *download_ms;
    require(total <= call_milliseconds() + SLACK_MS,
            "the three times add up to %.4f ms, but the whole call took %.4f ms", total,
            call_milliseconds());
}

const Exercise exercise = {
    .functions = {"void time_stages(const float *in, float *out, int n, float *upload_ms, "
                  "float *kernel_ms, float *download_ms)"},
    .run = run,
    .range = {.most = {.n = 1 << 24}, .exact = {.n = 5000011}},
    .cases = {{.n = 1}, {.n = 257}, {.n = 300007}},
};
