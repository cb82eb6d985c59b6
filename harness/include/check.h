/// @file
/// All that a `check.c` may use. A check reads as its exercise's specification:
///
/// @code
/// static void scale_on_cpu(const float *x, float *y, int n) { ... }
///
/// static void run(Case c) {
///     float *x = INPUT(float, "x", .count = c.n);
///     float *y = OUTPUT(float, "y", .count = c.n);
///     float *want = expected(y);
///     REFERENCE(scale_on_cpu(x, want, c.n));
///     CALL("scale", x, y, c.n);
///     COMPARE(y, .roundings = 1);
///     work(8.0 * c.n, c.n);
/// }
///
/// static void budgets(Case c) {
///     BUDGET("bytes loaded per element", GLOBAL_LOAD_BYTES, .per = c.n, .at_most = 4,
///            .advice = "Each element of x is needed once.");
/// }
///
/// const Exercise exercise = {
///     .functions = {"void scale(const float *x, float *y, int n)"},
///     .run = run,
///     .range = {.most = {.n = 1 << 26}},
///     .cases = {{.n = 1}, {.n = 31}, {.n = 257}, {.n = 10007}},
///     .budgets = budgets,
///     .technique_case = {.n = 65536},
///     .timed_cases = {{.n = 1 << 26}},
///     .speedup = 6,
/// };
/// @endcode
///
/// The check runs in the judge and the answer in another process. Every pointer here is the
/// judge's own copy of a buffer: read and write it freely, and CALL() carries it across.
/// A case stops at its first failure, so no function here returns an error.
#ifndef WARPWISE_CHECK_H
#define WARPWISE_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "counters.h"
#include "injection.h"

/// @name The exercise
/// @{

/// The shape of one case. Use the fields that fit; reports show those that are not zero.
typedef struct {
    int n;            ///< Elements, or items of any kind.
    int rows;         ///< Rows of a matrix, height of an image.
    int cols;         ///< Columns of a matrix, width of an image.
    int inner;        ///< The shared side of a product, a segment's length, a radius.
    int depth;        ///< Slices of a volume.
    int steps;        ///< Rounds or repeats.
    int offset;       ///< Elements by which the buffers are misaligned.
    int variant;      ///< Anything else that `run` switches on. Reports show `note` in its place.
    const char *note; ///< A few words on what is special here, such as "whole numbers".
} Case;

/// What reports call the fields of a @ref Case.
typedef struct {
    const char *n, *rows, *cols, *inner, *depth, *steps; ///< The field's own name unless given.
} CaseNames;

/// The sizes of a @ref Case, for naming a product: `BY_ROWS | BY_COLS`.
enum { BY_N = 1, BY_ROWS = 2, BY_COLS = 4, BY_INNER = 8, BY_DEPTH = 16, BY_STEPS = 32 };

/// Sizes of the lists in @ref Range and @ref Exercise.
enum { MAX_FUNCTIONS = 8, MAX_CASES = 32, MAX_TIMED_CASES = 4 };

/// The sizes that the task's contract allows. The judge derives more cases from it: thin ones,
/// one with the blocks in another order, some with extreme values, and large ones.
typedef struct {
    /// The top of each size. A field that is left out keeps its value from the technique case.
    /// Any `note`, even an empty one, replaces that case's `variant` too.
    Case most;
    Case least;       ///< The bottom of each size: 1, or `multiple_of`, unless given.
    Case multiple_of; ///< Where a size must be a multiple of something.
    /// Limits on products of sizes: `{{BY_ROWS | BY_COLS, 1 << 26}}`.
    struct {
        int sizes;      ///< Which are multiplied.
        double at_most; ///< The limit.
    } products[4];      ///< See `sizes`.
    /// One large case is compared in full. It is as large as the simulator can run the answer in
    /// about half a second, or as near to this size as three times that allows.
    Case exact;
    /// Large cases of the check's own, such as a very deep graph. They are compared in full, last
    /// of all. One that takes the simulator too long is left out, and fails nothing.
    Case cases[MAX_CASES];
    /// A probe of the check's own, for buffers that are too large to fill, such as a few rows with
    /// a huge pitch.
    Case probe;
} Range;

/// What the speedup is measured against.
typedef enum {
    AGAINST_CPU,     ///< The statement in REFERENCE().
    AGAINST_SKELETON ///< The exercise's own skeleton, which is then a correct, slow form.
} Baseline;

/// Each `check.c` defines one of these, named `exercise`. A list ends at its first empty entry.
typedef struct {
    /// Prototypes of the `extern "C"` functions that the answer defines. The first is the one
    /// that is timed. They may name types that the skeleton defines, but return no struct.
    const char *functions[MAX_FUNCTIONS];
    void (*run)(Case);     ///< Makes one case's buffers, calls the answer and compares.
    Range range;           ///< What the contract allows. If absent, the timed case is the top.
    Case cases[MAX_CASES]; ///< For the `correct` gate, smallest first, all in one process.
    CaseNames names;       ///< Where the task has its own words: `{.rows = "frames"}`.

    void (*budgets)(Case); ///< States the `technique` gate with BUDGET(). May be absent.
    Case technique_case;   ///< Aligned and of many blocks. It is checked for correctness too.
    /// Two ground rules apply beside the budgets: the work is spread over many threads, and buffers
    /// given on the device are not carried to the host. An answer that misses one earns nothing.
    /// These lift them, where that is the task.
    bool may_be_serial, may_download; ///< See `may_be_serial`.

    Case timed_cases[MAX_TIMED_CASES]; ///< Largest first. The first that fits the GPU is timed.
    double speedup;                    ///< The threshold of the `speed` gate; 0 for no such gate.
    Baseline baseline;                 ///< What `speedup` is against.
    bool on_tensor_cores;              ///< Then an answer may beat the peak of FP32 arithmetic.
    /// What REFERENCE takes on the first timed case, as `speedup.baseline_ms` of a check on a GPU
    /// has it. Only the estimate without a GPU uses it. If it is left out, work() stands in.
    double cpu_ms;

    bool skeleton_is_correct;   ///< Then `correct` is a prerequisite and earns no points.
    const char *simulator_only; ///< If set, why answers are never sent to a GPU.
    /// The least device that the task needs, such as 80 for compute capability 8.0. The simulator
    /// becomes that device, and checks the answers of a learner whose GPU is older. 0 for any.
    int capability;
    /// One of `cases`, less round or longer than the technique case. Budgets that have a
    /// `second_limit` are counted there too, so that an answer cannot keep the technique for easy
    /// sizes alone.
    Case second_case;
} Exercise;

/// The exercise that this `check.c` describes.
extern const Exercise exercise;

/// @}
/// @name Buffers
/// They last until the case ends. A `type` is `float`, `double`, @ref Half, `char`, or an integer
/// type of any size. Describe an array of structs by its fields' type, with a row per struct.
/// @{

/// What the answer knows as `__half`. C has no arithmetic on it.
typedef struct {
    uint16_t bits; ///< IEEE 754 binary16.
} Half;
/// Rounds to the nearest, as `__float2half` does.
Half to_half(double value);
/// Exact.
float from_half(Half value);

/// Where the answer finds a buffer.
typedef enum {
    ON_DEVICE, ///< From `cudaMalloc`.
    ON_HOST,   ///< Ordinary, pageable memory.
    PINNED     ///< From `cudaHostAlloc`, mapped.
} Place;

/// The options of INPUT(), OUTPUT() and IN_OUT(). Give `count`, or `rows` and `cols`.
typedef struct {
    const char *name; ///< What messages call it: the parameter's name.
    size_t count;     ///< Elements of a flat buffer.
    size_t rows;      ///< Rows of a row-major 2D buffer; wrong output is then drawn as a map.
    size_t cols;      ///< Elements in a row.
    size_t stride;    ///< Elements from one row to the next, if more than `cols`.
    size_t offset;    ///< Start this many elements past an aligned address.
    Place place;      ///< On the device unless given.
    double low;       ///< Random values lie in [low, high). Without either: [-1, 1) for floating
    double high;      ///< types, and [0, 100) for integers.
    bool whole;       ///< Non-zero whole numbers only, whose sums are exact in any order.
    bool may_race;    ///< Threads may race on it, as on the levels of a breadth-first search.
} BufferOptions;

/// Seeded random values, which the check may overwrite. The answer must leave them unchanged.
/// With a @ref Range, some cases hold only the two ends of a stated `low` and `high`.
#define INPUT(type, ...) WARPWISE_BUFFER(type, ROLE_INPUT, __VA_ARGS__)
/// Holds garbage before each call that is given it, and the answer's result afterwards.
#define OUTPUT(type, ...) WARPWISE_BUFFER(type, ROLE_OUTPUT, __VA_ARGS__)
/// Random like an input; after a call it holds what the answer made of it.
#define IN_OUT(type, ...) WARPWISE_BUFFER(type, ROLE_IN_OUT, __VA_ARGS__)
/// Zeroed memory that the answer never sees. It can be filled by fetch() and compared.
#define SCRATCH(type, ...) WARPWISE_BUFFER(type, ROLE_SCRATCH, __VA_ARGS__)

/// The array that COMPARE() holds this buffer against: same type and shape, zeroed at first.
void *expected(const void *values);

/// Opens a file of the exercise's folder for reading. It is closed when the case ends. A file of
/// the same name in `private/`, which handouts leave out, is taken in its place.
FILE *open_data(const char *name);

/// A seeded random integer in [0, bound).
int random_below(int bound);
/// A seeded random number in [low, high).
double random_between(double low, double high);
/// Fills `order` with 0 .. length - 1 in a seeded random order.
void random_permutation(int *order, int length);

/// @}
/// @name Calling the answer
/// @{

/// What a function returned. Read the member that fits its prototype.
typedef struct {
    int64_t integer; ///< Any integer or enum, such as a `cudaError_t`.
    double real;     ///< A `float` or `double`.
    void *pointer;   ///< An address in the answer's process: pass it on, never dereference it.
} Returned;

/// Calls the answer's function of that name with up to 12 arguments, and waits for the device.
/// Results in host memory must be complete when the function returns, before that wait.
/// Numbers are converted to the prototype's types. A pointer into a buffer becomes the answer's
/// address for it; any other pointer, such as a handle, is passed as it is.
#define CALL(...) call_answer(WARPWISE_ARGUMENTS(__VA_ARGS__))

/// A struct as an argument of CALL(). Set its pointers with answer_address().
#define BY_VALUE(object)                                                                           \
    ((Argument){.type = ARGUMENT_BYTES, .pointer = &(object), .size = sizeof(object)})

/// The address at which the answer sees `pointer`, which points into a buffer.
void *answer_address(const void *pointer);
/// Copies from host, device or managed memory in the answer's process. Fails the case if the
/// address is bad.
void fetch(void *to, const void *answer_pointer, size_t bytes);
/// The opposite of fetch().
void deposit(void *answer_pointer, const void *from, size_t bytes);
/// Says that the next CALL() leaves a result in this host or managed memory of the answer's own.
/// Like a buffer on the host, it must then be complete when the function returns.
void due_on_return(const void *answer_pointer, size_t bytes);

/// Runs the CPU reference, and times it when the case is timed. Put it before CALL(). The
/// statement may run several times, so it must not read what it writes.
#define REFERENCE(...)                                                                             \
    for (reference_begin(); reference_again();) __VA_ARGS__

/// The least traffic and arithmetic that the timed call needs, for GB/s and GFLOP/s.
/// State it first in `run`: without a GPU, the timed case is run only this far.
void work(double bytes, double flops);
/// The bytes that the timed call must carry over the bus from and to host memory of its own.
/// Buffers that the check places on the host are counted without this.
void bus_work(double upload_bytes, double download_bytes);

/// Applies to the next CALL() only, and is no finding. Returns false, doing nothing, on a GPU.
bool inject(Injection what, int64_t n);
/// Ends the answer's process and starts another, as on another machine. The buffers carry over.
void restart_answer(void);
/// Whether the failure injected into the last CALL() came to pass.
bool injection_happened(void);
/// False on a GPU, for estimates and in large cases, where nothing is counted or injected.
bool on_simulator(void);
/// True in a *probe*: a case at the top of the range, of which only a sample of blocks runs.
/// REFERENCE() is skipped there, and COMPARE() and require() decide nothing. A probe is quickest,
/// and can be largest, if `run` touches no more than the start of a large buffer.
bool in_probe(void);
/// How long the last CALL() took in ms: by the clock on a GPU, by the time model otherwise.
double call_milliseconds(void);
/// How much of the last CALL() the time model gives to `what`: "upload", "download", "copy",
/// "memset" or "kernel". 0 on a GPU.
double busy_milliseconds(const char *what);

/// @}
/// @name Correctness
/// @{

/// How far a value may be from the expected one. With nothing set, it must be equal. NaN fails.
typedef struct {
    const void *buffer; ///< What is compared.
    /// Allow this many rounding errors of the buffer's type, each relative to the larger of the
    /// expected value and `magnitude`.
    double roundings;
    double magnitude; ///< How large the intermediate sums get, where terms cancel.
    double absolute;  ///< Allowed on top, for arithmetic such as a texture's 8-bit weights.
} Comparison;

/// Fails the case unless the buffer equals expected() of it, and explains the pattern.
#define COMPARE(...) compare_buffer((Comparison){.buffer = __VA_ARGS__})

/// A probe compares the values that its blocks stored only where REFERENCE() is quick. To have
/// them compared at every size, work out just those, between CALL() and COMPARE():
/// `FOR_EACH_PROBED(i, out) want[i] = ...;`. It may read all INPUT()s. In other cases it does
/// nothing.
#define FOR_EACH_PROBED(index, output)                                                             \
    for (size_t index, index##_nth = 0; probed_element(output, index##_nth++, &index);)

/// A known mistake: if the next COMPARE() of `values` fails and the output equals the array
/// returned here, the learner is told `explanation`. Fill the array as the mistake would.
void *mistaken(const void *values, const char *pattern, const char *explanation);

/// For a total that every block adds to, such as a count: `found` would be about `about` if all
/// blocks ran. A probe then fails if its blocks add far less than their share, as when a count
/// overflows, where those of a smaller probe added theirs. It does nothing in other cases.
void expect_total(const char *name, double found, double about);

/// Fails the case with this message to the learner unless `condition` holds.
void require(bool condition, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// @}
/// @name Technique
/// @{

/// One budget: `counter / per` must lie within the limits given.
typedef struct {
    const char *what;   ///< The quotient in words, such as "global loads per output".
    Counter counter;    ///< What is counted. The line that has most of it is blamed.
    Counter plus;       ///< A second counter, added to the first.
    double per;         ///< The divisor; 1 unless given.
    bool over_minimum;  ///< Divide sectors or wavefronts by their `MIN` counter instead.
    double at_most;     ///< The upper limit. With neither limit, the count must be 0.
    double at_least;    ///< The lower limit, which shows that the technique was used at all.
    const char *buffer; ///< Count only kernels' accesses to this buffer, or to a copy of it.
    const char *during; ///< Count only within calls of this function.
    bool prerequisite;  ///< Earns nothing, and no budget earns anything unless this one is met.
    const char *advice; ///< One or two sentences, shown when the budget is missed.
    double minus;       ///< Taken off the count, such as what count() gave before the last call.
    /// The limit in the exercise's `second_case`, in place of `at_most`, or else of `at_least`.
    /// Leave room for tiles that are not full.
    double second_limit;
} Budget;

/// States a budget: `BUDGET("what", COUNTER, .per = n, .at_most = 2, .advice = "...")`.
#define BUDGET(description, ...) WARPWISE_BUDGET(.what = description, .counter = __VA_ARGS__)

/// How many elements this case's buffer of that name has, for a size that `run` generated.
double elements_in(const char *name);
/// A counter's total over the calls of this case so far; 0 on a GPU.
double count(Counter counter);
/// The same, within calls of one function.
double count_during(const char *function, Counter counter);

/// @}

#include "check_internals.h"

#endif
