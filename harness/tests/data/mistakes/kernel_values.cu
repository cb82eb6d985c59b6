// Values that nothing set, NaNs, and loops that cannot end; and right programs that look like them.
#include <math.h>

#include "../device_arrays.h"
#include "../scenarios.h"

#define ME threadIdx.x
#define GLOBAL (blockIdx.x * blockDim.x + threadIdx.x)
#define FULL 0xffffffffu

template <class T> static void fetch(const T *array, size_t count) {
    static T host[4096];
    cudaMemcpy(host, array, count * sizeof(T), cudaMemcpyDeviceToHost);
}

__global__ void sum_columns(const float *x, float *y, int rows) {
    float sum;
    for (int row = 0; row < rows; row++) sum += x[row * 32 + ME]; // expect: uninitialized "most likely `sum`"
    y[ME] = sum;
}

SCENARIO(sum_with_no_start) {
    sum_columns<<<1, 32>>>(zeroed<float>(320), zeroed<float>(32), 10);
}

__global__ void count_down(int *y, int rounds) {
    int place;
    for (int i = 0; i < rounds; i++) place = place * 3 + y[i]; // expect: uninitialized
    y[place & 7] = 1; // expect: uninitialized
}

SCENARIO(unset_variable_in_an_address) {
    count_down<<<1, 1>>>(zeroed(8), 5);
}

__global__ void set_only_when_needed(const int *x, int *y, int rounds) {
    int last;
    for (int i = 0; i < rounds; i++) {
        if (i) y[i] = x[i] - last;
        last = x[i];
    }
}

SCENARIO(ok_variable_that_is_set_before_its_use) {
    set_only_when_needed<<<1, 1>>>(zeroed(9), zeroed(9), 9);
}

__global__ void scan_four(int *y, int stored) {
    __shared__ int slots[32];
    if (ME < 4) slots[ME] = 1;
    __syncwarp();
    int total = slots[ME]; // expect: uninitialized "thread 4 of block 0 reads element 4"
    for (int step = 1; step < 32; step *= 2) {
        int below = __shfl_up_sync(FULL, total, step);
        if (ME >= step) total += below;
    }
    if (ME < stored) y[ME] = total;
}

SCENARIO(spare_lane_that_is_stored) {
    scan_four<<<1, 32>>>(zeroed(32), 5);
}

SCENARIO(ok_spare_lanes_that_are_not_stored) {
    scan_four<<<1, 32>>>(zeroed(32), 4);
}

__device__ __noinline__ float doubled(float x, float unused) {
    return 2 * x;
}

__global__ void through_a_tile_and_a_call(const float *x, float *y, bool swapped) {
    __shared__ float tile[64];
    tile[ME] = x[ME]; // expect: uninitialized "cudaMalloc does not clear"
    __syncthreads();
    y[ME] = swapped ? doubled(1, tile[63 - ME]) : doubled(tile[63 - ME], 1);
}

SCENARIO(unwritten_input_by_way_of_shared_memory) {
    through_a_tile_and_a_call<<<1, 64>>>(unwritten<float>(64), zeroed<float>(64), false);
}

SCENARIO(ok_unwritten_input_that_is_dropped) {
    through_a_tile_and_a_call<<<1, 64>>>(unwritten<float>(64), zeroed<float>(64), true);
}

__global__ void copy(const int *x, int *y) {
    y[ME] = x[ME]; // expect: uninitialized "element 0"
}

SCENARIO(copy_of_nothing_that_the_host_fetches) {
    int *y = zeroed(32);
    copy<<<1, 32>>>(unwritten(32), y);
    fetch(y, 32);
}

SCENARIO(ok_copy_of_a_spare_tail_that_nobody_fetches) {
    int *x = unwritten(32), *y = zeroed(32);
    cudaMemset(x, 0, 8 * sizeof(int));
    copy<<<1, 32>>>(x, y);
    fetch(y, 8);
}

struct __align__(8) Tagged {
    float value;
    char tag;
};

__global__ void move_structs(Tagged *y, float *z) {
    __shared__ Tagged tile[32];
    tile[ME].value = ME, tile[ME].tag = 1;
    __syncwarp();
    Tagged mine = y[ME] = tile[31 - ME];
    if (mine.tag) z[ME] = mine.value + 1;
}

SCENARIO(ok_structs_with_padding) {
    Tagged *y = unwritten<Tagged>(32);
    move_structs<<<1, 32>>>(y, zeroed<float>(32));
    fetch(y, 32);
}

__global__ void print_unset(const int *x) {
    int value = x[0]; // expect: uninitialized
    printf("%d\n", value + 1); // expect: uninitialized
}

SCENARIO(unwritten_value_that_is_printed) {
    print_unset<<<1, 1>>>(unwritten(1));
    cudaDeviceSynchronize();
}

__global__ void sum_of_some(int *y, bool checks) {
    unsigned mask = __ballot_sync(FULL, ME < 11);
    if (ME >= 11) return;
    int sum = 1;
    for (int step = 8; step; step /= 2) {
        int other = __shfl_down_sync(mask, sum, step); // expect: inactive-lane "not in the mask"
        if (!checks || ME + step < 11) sum += other;
    }
    if (ME == 0) *y = sum;
}

SCENARIO(shuffle_from_outside_the_mask) {
    int *y = zeroed(1);
    sum_of_some<<<1, 32>>>(y, false);
    CHECK(first_of(y) == 11);
}

SCENARIO(ok_shuffle_from_outside_the_mask_that_is_dropped) {
    sum_of_some<<<1, 32>>>(zeroed(1), true);
}

__global__ void columns_of_a_tile(int *y, int rows_in_last_block) {
    __shared__ int tile[32][33];
    for (int row = 0; row < (blockIdx.x == 2 ? rows_in_last_block : 32); row++) tile[row][ME] = 1;
    __syncthreads();
    y[GLOBAL] = tile[ME][0] + 1; // expect: uninitialized "thread 31 of block 2"
}

SCENARIO(once_gap_where_earlier_blocks_had_none) {
    columns_of_a_tile<<<3, 32>>>(zeroed(96), 31);
}

__global__ void wave(const float *x, float *y, int n, int stored) {
    __shared__ float tile[32];
    if (ME < n) tile[ME] = x[ME];
    __syncwarp();
    float value = sinf(tile[ME]) + powf(tile[ME], 1.5f) + cos((double)tile[ME]); // expect: uninitialized "element 9"
    while (value > 1) value /= 2;
    value += __shfl_up_sync(FULL, value, 1);
    if (ME < stored) y[ME] = value;
}

SCENARIO(once_branches_on_garbage_whose_result_is_stored) {
    wave<<<1, 32>>>(zeroed<float>(9), zeroed<float>(32), 9, 10);
}

SCENARIO(ok_branches_on_garbage_in_spare_lanes) {
    wave<<<1, 32>>>(zeroed<float>(9), zeroed<float>(32), 9, 9);
}

__global__ void count_large(const int *x, int *count) {
    if (x[ME] > 3) atomicAdd(count, 1); // expect: uninitialized "multiply by sizeof(int)"
}

SCENARIO(once_branch_on_what_a_short_copy_left_out) {
    int *x = unwritten(32), host[32] = {0};
    cudaMemcpy(x, host, 32, cudaMemcpyHostToDevice); // expect: uninitialized
    count_large<<<1, 32>>>(x, zeroed(1));
}

SCENARIO(once_refused_launch_and_what_follows) {
    int *x = unwritten(32);
    copy<<<1, 2048>>>(zeroed(32), x); // expect: bad-launch
    count_large<<<1, 32>>>(x, zeroed(1));
}

__global__ void unguarded(const int *a, const int *b, int *c) {
    int first = a[GLOBAL]; // expect: out-of-bounds "(likewise on line"
    int second = b[GLOBAL]; // expect: out-of-bounds
    c[GLOBAL] = first + second; // expect: out-of-bounds
    c[GLOBAL] *= a[GLOBAL];
}

SCENARIO(once_missing_guard_on_four_lines) {
    unguarded<<<1, 128>>>(zeroed(100), zeroed(100), zeroed(100));
}

__global__ void sum_without_barriers(int *y) {
    __shared__ int tile[128];
    tile[ME] = 1; // expect: race
    if (ME < 64) tile[ME] += tile[ME + 64]; // expect: race
    if (ME < 32) tile[ME] += tile[ME + 32];
    if (ME == 0) *y = tile[0] + tile[1];
}

SCENARIO(once_missing_barriers) {
    sum_without_barriers<<<1, 128>>>(zeroed(1));
}

__device__ int next_of(const int *x) {
    return x[ME + 1]; // expect: out-of-bounds "a neighbour at the edge"
}

__global__ void shift_left(const int *x, int *y) {
    y[ME] = next_of(x); // expect: out-of-bounds
}

SCENARIO(once_overrun_in_an_inlined_helper) {
    shift_left<<<1, 32>>>(zeroed(32), zeroed(32));
}

__global__ void normalise(const float *x, float *y, bool keeps) {
    __shared__ float tile[64];
    float dropped = sqrtf(x[ME] - 1);
    float ratio = x[ME] / x[63 - ME]; // expect: nan "thread 63 of block 0 makes a NaN"
    tile[ME] = fmaxf(dropped, 0) + expf(ratio);
    __syncthreads();
    float mirrored = tile[63 - ME];
    y[ME] = keeps || !isnan(mirrored) ? mirrored : 0;
}

SCENARIO(first_nan_that_reaches_an_output) {
    normalise<<<1, 64>>>(zeroed<float>(64), zeroed<float>(64), true);
}

SCENARIO(ok_nans_that_are_dropped) {
    normalise<<<1, 64>>>(zeroed<float>(64), zeroed<float>(64), false);
}

SCENARIO(ok_nans_that_are_given) {
    float *x = zeroed<float>(64);
    cudaMemset(x, 0xFF, 64 * sizeof(float));
    normalise<<<1, 64>>>(x, zeroed<float>(64), true);
}

__global__ void plain_flag(int *y) {
    __shared__ int ready;
    if (ME == 0) ready = 0;
    __syncthreads();
    if (ME == 32) ready = 1;
    if (ME == 0) {
        while (ready == 0) {} // expect: timeout "volatile"
        *y = 1;
    }
}

SCENARIO(spin_on_a_flag_that_is_not_volatile) {
    plain_flag<<<1, 64>>>(zeroed(1));
}

__global__ void stride_of_zero(float *y, int n, int stride) {
    for (int i = ME; i < n; i += stride) y[i] += 1; // expect: timeout "stays the same"
}

SCENARIO(loop_that_stores_and_stands_still) {
    stride_of_zero<<<1, 64>>>(zeroed<float>(100), 100, 0);
}

__global__ void halving_to_zero(int *y, int first) {
    __shared__ int tile[64];
    tile[ME] = 1;
    for (int half = first; half >= 0; half /= 2) {
        __syncthreads(); // expect: timeout "halved"
        if (ME < half) tile[ME] += tile[ME + half];
    }
    y[ME] = tile[ME];
}

SCENARIO(loop_with_a_barrier_and_no_way_out) {
    halving_to_zero<<<1, 64>>>(zeroed(64), 32);
}

__global__ void count_down_unsigned(int *y, unsigned n) {
    for (unsigned i = n - 1; i >= 0; i--) y[i % n]++; // expect: timeout "no way out"
}

SCENARIO(loop_that_moves_and_has_no_way_out) {
    count_down_unsigned<<<1, 1>>>(zeroed(9), 9);
}

__global__ void stuck_around_a_long_loop(int *y, int n, int stride) {
    for (int i = 0; i < n; i += stride) // expect: timeout "comes round again"
#pragma unroll 1
        for (int j = 0; j < n; j++) y[j] += i;
}

SCENARIO(outer_loop_that_stands_still) {
    stuck_around_a_long_loop<<<1, 1>>>(zeroed(1000), 1000, 0);
}

__global__ void long_but_finite(int *counter, int rounds) {
    while (atomicAdd(counter, 1) < rounds) {}
    for (long long start = clock64(); clock64() - start < 20000000;) {}
    __shared__ int shared_count;
    shared_count = 0;
    do __syncthreads();
    while (++shared_count < rounds);
}

SCENARIO(ok_long_loops_that_count_in_memory_or_watch_the_clock) {
    long_but_finite<<<1, 1>>>(zeroed(1), 200000);
}

__device__ __noinline__ void clear(volatile int *tile, int n) {
#pragma unroll 1
    for (int i = 0; i < n; i++) tile[i] = 0;
}

__global__ void same_call_again(int *y, int n, int rounds) {
    for (int round = 0; round < rounds; round++) clear(y, n);
}

SCENARIO(ok_loop_in_a_function_that_is_called_again_and_again) {
    same_call_again<<<1, 1>>>(zeroed(3), 3, 100000);
}

__global__ void read_after_poll(int *key, volatile int *slot, int *y) {
    if (atomicCAS(key, 0, 1) == 0)
        *slot = 7;
    else
        while (*slot == 0) {}
    y[ME] = *slot;
}

SCENARIO(ok_second_read_of_a_polled_flag) {
    read_after_poll<<<1, 2>>>(zeroed(1), zeroed(1), zeroed(2));
}

__global__ void mark_rows(char *y, int cols) {
    int row = ME;
    y[row * cols] = 1; // expect: out-of-bounds "overflowed"
}

SCENARIO(index_that_overflows_an_int) {
    mark_rows<<<1, 64>>>(unwritten<char>(64 * 36000000ull), 36000000);
}

SCENARIO(size_that_overflows_an_int) {
    volatile int rows = 50000;
    char *image = unwritten<char>(64);
    cudaMemset(image, 0, (int)(rows * 50000U)); // expect: api-error "overflowed"
}

__global__ void note_blocks(int *y) {
    if (ME == 0) y[blockIdx.x] = 1; // expect: out-of-bounds "the block's number"
}

SCENARIO(fewer_partial_results_than_blocks) {
    note_blocks<<<40, 64>>>(unwritten<int>(32));
}

__global__ void ramp(double *y, int n) {
    if (GLOBAL < n) y[GLOBAL] = 1; // expect: out-of-bounds "Argument 2 is 200"
}

SCENARIO(elements_and_bytes_confused) {
    ramp<<<1, 256>>>((double *)unwritten<char>(200), 200);
}

SCENARIO(size_of_another_type) {
    ramp<<<1, 256>>>((double *)unwritten<float>(200), 200); // expect: out-of-bounds "sizeof(double)"
}

__global__ void print_address() {
    int i = ME;
    printf("%d\n", &i); // expect: api-error "leave out the &"
}

SCENARIO(printf_of_an_address) {
    print_address<<<1, 1>>>();
    cudaDeviceSynchronize();
}

__global__ void fill_square(float *y, int n) {
    int col = GLOBAL, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && col < n) y[row * n + col] = 0.3 * y[row * n + col] + 1; // expect: double-precision
}

SCENARIO(flat_launch_and_stray_doubles) {
    fill_square<<<4, 256>>>(zeroed<float>(1024), 32); // expect: flat-launch
}

SCENARIO(one_thread_for_everything) {
    stride_of_zero<<<1, 1>>>(zeroed<float>(20000), 20000, 1); // expect: idle-device
}
