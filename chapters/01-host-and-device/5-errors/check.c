// 01.5 Errors. A case makes each step of one kind fail in turn, and then lets a call succeed.
// Nothing can be made to fail on a GPU, so there only that last call is made.
#include "check.h"

enum { HEALTHY, ALLOCATIONS, COPIES, LAUNCHING, NEARLY_FULL };
// cudaSuccess, and what a failed copy, allocation and launch give.
enum { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, OUT_OF_RESOURCES = 701 };

typedef struct {
    float *a, *b, *c;
    size_t *free_bytes;
    int n;
} Arguments;

static int try_multiply(Arguments with) {
    return (int)CALL("try_multiply", with.a, with.b, with.c, with.n, with.free_bytes).integer;
}

static void require_success(int error) {
    require(error == SUCCESS,
            "Nothing failed in this call, but try_multiply returned error %d. "
            "Did cudaGetLastError() find one left over from an earlier call?",
            error);
}

static double steps_done(void) {
    return count(LAUNCHES) + count(DOWNLOADS);
}

static double done_of_kind(Injection what) {
    if (what == FAIL_ALLOCATION) return count(DEVICE_ALLOCATIONS);
    return what == FAIL_COPY ? count(UPLOADS) + count(DOWNLOADS) : count(LAUNCHES);
}

// The simulated device has 4 GiB, which is more than 32 bits can count.
static void require_empty_device(size_t free_bytes) {
    require(free_bytes > INT32_MAX && free_bytes <= 1ULL << 32,
            "The checker made an allocation fail on a device with about 4 GiB free, but "
            "*free_bytes is %zu. Set it with cudaMemGetInfo whichever allocation fails, and keep "
            "it in a size_t.",
            free_bytes);
}

static void fail_each(Injection what, const char *step, int wanted, Arguments with) {
    for (int nth = 1; inject(what, nth); nth++) {
        double steps = steps_done(), downloads = count(DOWNLOADS), alike = done_of_kind(what);
        int error = try_multiply(with);
        if (!injection_happened()) {
            require(nth > 1, "try_multiply made no %s. The device must do the work.", step);
            require_success(error);
            return;
        }
        require(error != SUCCESS,
                "The checker made %s number %d fail, but try_multiply returned cudaSuccess.%s",
                step, nth,
                what == FAIL_LAUNCH ? " A launch returns nothing: ask cudaGetLastError()." : "");
        require(error == wanted,
                "The checker made %s number %d fail with error %d, but try_multiply returned "
                "error %d. Return the first error.",
                step, nth, wanted, error);
        require(nth > 1 ||
                    (what == FAIL_LAUNCH ? count(DOWNLOADS) == downloads : steps_done() == steps),
                "The checker made the first %s fail, and try_multiply still went on to the later "
                "steps. Go no further after an error.",
                step);
        require(done_of_kind(what) - alike < nth,
                "The checker made %s number %d fail, and try_multiply still made another. Go no "
                "further after an error.",
                step, nth);
        if (what == FAIL_ALLOCATION) require_empty_device(*with.free_bytes);
        require_success(try_multiply(with));
    }
}

static void leave_free(size_t bytes, Arguments with) {
    if (!inject(FREE_MEMORY, (int64_t)bytes)) return;
    int error = try_multiply(with);
    if (bytes >= 8 * (size_t)with.n && !injection_happened()) return; // Two arrays can be enough.
    require(error == OUT_OF_MEMORY,
            "With only %zu bytes free, try_multiply should return "
            "cudaErrorMemoryAllocation (2), but it returned %d.",
            bytes, error);
    require(*with.free_bytes == bytes,
            "The device has %zu bytes free, but *free_bytes is %zu. "
            "Set it with cudaMemGetInfo, after freeing your own arrays.",
            bytes, *with.free_bytes);
}

static void run(Case c) {
    work(12.0 * c.n, c.n);
    Arguments with = {.n = c.n};
    with.a = INPUT(float, "a", .count = c.n, .place = ON_HOST);
    with.b = INPUT(float, "b", .count = c.n, .place = ON_HOST);
    with.c = OUTPUT(float, "c", .count = c.n, .place = ON_HOST);
    with.free_bytes = OUTPUT(size_t, "free_bytes", .count = 1, .place = ON_HOST);
    float *want = expected(with.c);
    REFERENCE(for (int i = 0; i < c.n; i++) want[i] = with.a[i] * with.b[i]);

    if (c.variant == ALLOCATIONS) fail_each(FAIL_ALLOCATION, "allocation", OUT_OF_MEMORY, with);
    if (c.variant == COPIES) fail_each(FAIL_COPY, "copy", INVALID_VALUE, with);
    if (c.variant == LAUNCHING) fail_each(FAIL_LAUNCH, "launch", OUT_OF_RESOURCES, with);
    // Room for half an array, for one and a half, and for two and a half.
    for (size_t halves = 1; halves <= 5 && c.variant == NEARLY_FULL; halves += 2)
        leave_free(halves * 2 * c.n, with);

    require_success(try_multiply(with));
    COMPARE(with.c);
}

const Exercise exercise = {
    .functions = {"cudaError_t try_multiply(const float *a, const float *b, float *c, int n, "
                  "size_t *free_bytes)"},
    .run = run,
    .range = {.most = {.n = 1 << 24}},
    .cases = {{.n = 1},
              {.n = 257},
              {.n = 1000, .variant = ALLOCATIONS, .note = "each allocation fails in turn"},
              {.n = 1000, .variant = COPIES, .note = "each copy fails in turn"},
              {.n = 1000, .variant = LAUNCHING, .note = "the launch is refused"},
              {.n = 16384, .variant = NEARLY_FULL, .note = "the device is nearly full"}},
    .technique_case = {.n = 1 << 16},
    .may_download = true,
};
