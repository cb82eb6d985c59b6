// Results that no thread wrote, as the host uses them; and gaps that it leaves alone.
#include <atomic>
#include <thread>
#include <vector>

#include "../device_arrays.h"
#include "../scenarios.h"

#define GLOBAL (blockIdx.x * blockDim.x + threadIdx.x)

template <class T> static std::vector<T> fetched(const T *array, size_t count) {
    std::vector<T> host(count);
    cudaMemcpy(host.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost);
    return host;
}

static int *managed(size_t count) {
    static int *array;
    cudaMallocManaged(&array, count * sizeof(int));
    atexit([] { cudaFree(array); });
    return array;
}

__global__ void fill(int *y, int n, int stride) {
    if (GLOBAL * stride < n) y[GLOBAL * stride] = 1;
}

SCENARIO(once_grid_that_is_rounded_down) {
    int *y = unwritten(1000);
    fill<<<1000 / 256, 256>>>(y, 1000, 1); // expect: uninitialized "last 232 elements"
    CHECK(fetched(y, 1000)[999] == 0);
}

SCENARIO(once_grid_that_is_rounded_down_over_cleared_memory) {
    fill<<<1000 / 256, 256>>>(zeroed(1000), 1000, 1); // expect: uninitialized "Round up"
}

SCENARIO(once_one_block_for_everything) {
    fill<<<1, 256>>>(zeroed(1000), 1000, 1); // expect: uninitialized "at least n"
}

SCENARIO(ok_chunks) {
    int *y = zeroed(1000);
    for (int done = 0; done < 1000; done += 384) fill<<<3, 128>>>(y + done, 1000 - done, 1);
}

SCENARIO(ok_second_launch_for_the_rest) {
    int *y = zeroed(1000);
    fill<<<1000 / 256, 256>>>(y, 1000, 1);
    fill<<<1, 232>>>(y + 768, 232, 1);
}

SCENARIO(once_guard_that_is_one_short) {
    int *y = unwritten(1000), host[1000];
    fill<<<4, 256>>>(y, 999, 1); // expect: uninitialized "guard's limit"
    cudaMemcpy(host, y, sizeof host, cudaMemcpyDeviceToHost); // expect: uninitialized
    CHECK(host[999] == 0); // expect: uninitialized "the host uses element 999"
}

SCENARIO(once_every_other_element) {
    int *y = unwritten(64), sum = 0;
    fill<<<1, 32>>>(y, 64, 2); // expect: uninitialized "32 of the 64 ints"
    for (int value : fetched(y, 64)) sum += value;
    CHECK(sum == 32);
}

static int sum_of(const std::vector<int> &values) {
    int sum = 0;
    for (int value : values) sum += value; // expect: uninitialized
    return sum;
}

SCENARIO(once_gap_in_code_that_has_long_run_without_any) {
    int *y = unwritten(64);
    CHECK(sum_of(std::vector<int>(1000000, 1)) == 1000000);
    fill<<<1, 32>>>(y, 64, 2);
    CHECK(sum_of(fetched(y, 64)) == 32);
}

SCENARIO(once_gaps_that_are_compared) {
    int *y = unwritten(64), want[64] = {1, 0, 1};
    fill<<<1, 2>>>(y, 64, 2);
    CHECK(memcmp(fetched(y, 64).data(), want, sizeof want) == 0); // expect: uninitialized
}

SCENARIO(ok_gaps_that_are_not_read_or_are_filled_first) {
    int *y = unwritten(2000);
    fill<<<4, 256>>>(y, 2000, 2);
    std::vector<int> host = fetched(y, 2000);
    host[1] = 7;
    memset(&host[1000], 0, 1000 * sizeof(int));
    CHECK(host[0] + host[1] + host[1001] == 8);
}

__global__ void inner_pixels(unsigned char *image, size_t pitch, int width) {
    if (threadIdx.x > 0 && threadIdx.x < width) image[threadIdx.y * pitch + threadIdx.x] = 9;
}

static std::vector<unsigned char> image_with_no_left_edge() {
    unsigned char *image = unwritten<unsigned char>(64 * 16);
    std::vector<unsigned char> host(30 * 16);
    inner_pixels<<<1, dim3(32, 16)>>>(image, 64, 30); // expect: uninitialized "A border"
    cudaMemcpy2D(host.data(), 30, image, 64, 30, 16, cudaMemcpyDeviceToHost);
    return host;
}

SCENARIO(once_edge_that_is_written_to_a_file) {
    fwrite(image_with_no_left_edge().data(), 30, 16, tmpfile()); // expect: uninitialized
}

SCENARIO(ok_edge_that_the_host_sets_to_any_byte) {
    for (int value = 0; value < 256; value++) {
        static unsigned char *image = unwritten<unsigned char>(32), host[32];
        inner_pixels<<<1, 32>>>(image, 32, 32);
        cudaMemcpy(host, image, 32, cudaMemcpyDeviceToHost);
        host[0] = value;
        CHECK(host[0] == value);
    }
}

struct Hit {
    int found, at;
};

__global__ void find_and_reverse(Hit *hits, Hit *reversed) {
    hits[GLOBAL].found = GLOBAL % 2;
    if (GLOBAL % 2) hits[GLOBAL].at = 1;
    __syncthreads();
    reversed[GLOBAL] = hits[31 - GLOBAL]; // expect: uninitialized "it is copied"
}

static std::vector<Hit> reversed_hits() {
    Hit *reversed = unwritten<Hit>(32);
    find_and_reverse<<<1, 32>>>(unwritten<Hit>(32), reversed);
    return fetched(reversed, 32);
}

SCENARIO(once_copied_member_that_is_used) {
    CHECK(reversed_hits()[1].at == 0); // expect: uninitialized
}

SCENARIO(ok_copied_members_that_are_used_only_where_set) {
    for (Hit hit : reversed_hits()) CHECK(!hit.found || hit.at == 1);
}

__global__ void add_up(int *total) {
    atomicAdd(total, 1); // expect: uninitialized "cudaMallocManaged does not promise"
}

SCENARIO(once_managed_total_that_is_never_set) {
    int *total = managed(1);
    add_up<<<1, 32>>>(total);
    cudaDeviceSynchronize();
    CHECK(*total == 32);
}

SCENARIO(once_gap_in_managed_memory) {
    int *y = managed(64);
    fill<<<1, 32>>>(y, 64, 2); // expect: uninitialized "stride"
    cudaDeviceSynchronize();
    CHECK(y[4] + y[5] == 1); // expect: uninitialized "element 5"
}

SCENARIO(ok_managed_memory_that_is_set_unseen) {
    int *y = managed(64);
    memset(y, 0, sizeof(int));
    cudaMemset(y + 1, 0, sizeof(int));
    add_up<<<1, 32>>>(y);
    add_up<<<1, 32>>>(y + 1);
    cudaDeviceSynchronize();
    std::atomic<int> sum{0};
    std::thread([&] { sum += y[2] = y[0] + y[1]; }).join();
    CHECK(sum == 64 && fetched(y, 3)[2] == 64);
}

SCENARIO(download_in_elements) {
    int *y = unwritten(1000), host[1000];
    fill<<<4, 256>>>(y, 1000, 1);
    cudaMemcpy(host, y, 1000, cudaMemcpyDeviceToHost); // expect: api-error "multiply by sizeof(int)"
}

__global__ void answer_then_signal(volatile int *mailbox) {
    mailbox[1] = 42;
    __threadfence_system();
    mailbox[0] = 1;
}

SCENARIO(ok_host_that_polls_a_flag) {
    volatile int *mailbox = managed(2);
    mailbox[0] = 0;
    answer_then_signal<<<1, 1>>>(mailbox);
    while (!mailbox[0]) {}
    CHECK(mailbox[1] == 42);
}

SCENARIO(once_host_that_waits_before_the_record) {
    int *y = managed(32);
    cudaEvent_t done;
    cudaEventCreate(&done);
    fill<<<1, 32>>>(y, 32, 1);
    cudaEventSynchronize(done); // expect: unsynchronized "has not been recorded"
    CHECK(y[0] == 1);
}

SCENARIO(once_record_before_the_work) {
    int *y = zeroed(32);
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&done);
    cudaEventRecord(done, first); // expect: unsynchronized "after the work"
    fill<<<1, 32, 0, first>>>(y, 32, 1);
    cudaStreamWaitEvent(second, done);
    add_up<<<1, 32, 0, second>>>(y);
}

SCENARIO(once_reader_that_is_queued_before_its_writer) {
    int *y = unwritten(32);
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&done);
    cudaStreamWaitEvent(second, done); // expect: unsynchronized "Call cudaEventRecord first"
    add_up<<<1, 32, 0, second>>>(y);
    fill<<<1, 32, 0, first>>>(y, 32, 1);
    cudaEventRecord(done, first);
}
