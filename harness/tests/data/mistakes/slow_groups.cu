// Needs -arch=sm_80. Barriers in shared memory, pipelines and groups, used rightly and wrongly.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/annotated_ptr>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda_pipeline.h>

#include "../scenarios.h"

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
typedef cuda::barrier<cuda::thread_scope_block> Barrier;
#define ME threadIdx.x
#define OPPOSITE (blockDim.x - 1 - threadIdx.x)

// Runs a kernel on in[i] = i, and returns the sum of what it leaves in `out`.
static long long total(void (*kernel)(const int *, int *), int blocks, int threads, bool together = false) {
    enum { COUNT = 1 << 16 };
    static int numbers[COUNT];
    int *in, *out;
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    cudaMalloc(&in, sizeof numbers), cudaMalloc(&out, sizeof numbers);
    cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice), cudaMemset(out, 0, sizeof numbers);
    void *arguments[] = {&in, &out};
    if (together)
        cudaLaunchCooperativeKernel((void *)kernel, blocks, threads, arguments);
    else
        cudaLaunchKernel((void *)kernel, blocks, threads, arguments);
    cudaMemcpy(numbers, out, sizeof numbers, cudaMemcpyDeviceToHost);
    cudaFree(in), cudaFree(out);
    long long sum = 0;
    for (int number : numbers) sum += number;
    return sum;
}

static long long below(long long n) { return n * (n - 1) / 2; }
#define KERNEL(name) __global__ void name(const int *in, int *out)
#define BARRIER(name, count) \
    __shared__ Barrier name; \
    if (ME == 0) init(&name, count); \
    __syncthreads()

KERNEL(full_blocks) {
    __shared__ int tile[1024];
    BARRIER(barrier, blockDim.x);
    for (int round = 0; round < 4; round++) {
        tile[ME] = in[ME];
        barrier.arrive_and_wait();
        out[blockIdx.x * 1024 + ME] += tile[OPPOSITE];
        barrier.arrive_and_wait();
        cg::this_grid().sync();
    }
}

SCENARIO(ok_barrier_of_1024_threads_in_a_cooperative_launch) {
    CHECK(total(full_blocks, 4, 1024, true) == 16 * below(1024));
}

KERNEL(completes) {
    __shared__ int tile[128], sum;
    auto add_up = [&]() noexcept { for (int i = 0; i < 128; i++) sum += tile[i]; };
    typedef cuda::barrier<cuda::thread_scope_block, decltype(add_up)> Adding;
    __shared__ __align__(16) char room[sizeof(Adding)];
    Adding *barrier = (Adding *)room;
    if (ME == 0) sum = 0, new (room) Adding(128, add_up);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        tile[ME] = in[round * 128 + ME];
        barrier->arrive_and_wait();
        if (ME == 77) out[blockIdx.x] = sum;
    }
}

SCENARIO(ok_completion_function) {
    CHECK(total(completes, 2, 128) == 2 * below(384));
}

KERNEL(specialised_warps) {
    __shared__ int buffers[2][32];
    __shared__ Barrier empty[2], filled[2];
    if (ME < 2) init(&empty[ME], blockDim.x), init(&filled[ME], blockDim.x);
    __syncthreads();
    if (ME >= 32) (void)empty[0].arrive(), (void)empty[1].arrive();
    for (int round = 0; round < 9; round++) {
        if (ME < 32) {
            empty[round % 2].arrive_and_wait();
            buffers[round % 2][ME] = in[round * 32 + ME];
            (void)filled[round % 2].arrive();
        } else {
            filled[round % 2].arrive_and_wait();
            out[ME] += buffers[round % 2][(ME + 5) % 32];
            (void)empty[round % 2].arrive();
        }
    }
}

SCENARIO(ok_one_warp_feeds_the_others) {
    CHECK(total(specialised_warps, 1, 128) == 3 * below(288));
}

KERNEL(one_arrives_for_its_warp) {
    __shared__ int tile[128];
    BARRIER(barrier, 4);
    for (int round = 0; round < 6; round++) {
        if (round % 2)
            out[ME] += tile[OPPOSITE];
        else
            tile[ME] = in[ME];
        __syncwarp();
        if (ME % 32 == 0) (void)barrier.arrive();
        barrier.wait_parity(round % 2);
    }
}

SCENARIO(ok_one_lane_arrives_for_its_warp) {
    CHECK(total(one_arrives_for_its_warp, 1, 128) == 3 * below(128));
}

KERNEL(two_barriers_take_turns) {
    __shared__ __align__(16) int turned[2][4][128], straight[2][512];
    __shared__ Barrier barriers[2];
    if (ME < 2) init(&barriers[ME], blockDim.x);
    __syncthreads();
    int sum = 0;
    for (int round = -1; round < 8; round++) {
        int next = (round + 1) % 2;
        const int *from = in + (round + 1) * 512 + 4 * ME;
        for (int i = 0; round < 7 && i < 4; i++)
            cuda::memcpy_async(&turned[next][i][ME], from + i, cuda::aligned_size_t<4>(4), barriers[next]);
        if (round < 7) cuda::memcpy_async(&straight[next][4 * ME], from, cuda::aligned_size_t<16>(16), barriers[next]);
        if (round < 0) continue;
        barriers[round % 2].arrive_and_wait();
        for (int i = 0; i < 4; i++) sum += turned[round % 2][i][OPPOSITE] + straight[round % 2][i * 128 + ME];
        __syncthreads();
    }
    out[blockIdx.x * 128 + ME] = sum;
}

SCENARIO(ok_double_buffer_with_two_barriers) {
    CHECK(total(two_barriers_take_turns, 3, 128) == 6 * below(4096));
}

KERNEL(odd_sizes) {
    __shared__ __align__(16) char bytes[1024];
    BARRIER(barrier, blockDim.x);
    auto block = cg::this_thread_block();
    cuda::memcpy_async(block, bytes + 1, (const char *)in + 1, 510, barrier);
    cuda::memcpy_async(block, out + 256, in, 40, barrier);
    barrier.arrive_and_wait();
    cg::memcpy_async(block, (short *)(bytes + 512), 100, (const short *)in, 50);
    cg::wait(block);
    if (ME > 0 && ME < 25) out[ME] = bytes[4 * ME] + bytes[512 + 4 * ME];
}

SCENARIO(ok_copies_of_any_size_and_alignment) {
    CHECK(total(odd_sizes, 1, 96) == 2 * below(25) + below(10));
}

KERNEL(copies_by_warps) {
    __shared__ int tiles[4][2][64];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int(*own)[64] = tiles[warp.meta_group_rank()];
    cg::memcpy_async(warp, own[0], in, sizeof own[0]);
    for (int round = 0; round < 5; round++) {
        cg::memcpy_async(warp, own[(round + 1) % 2], in + (round + 1) * 64, sizeof own[0]);
        cg::wait_prior<1>(warp);
        out[ME] += own[round % 2][63 - ME % 32] + own[round % 2][ME % 32];
        warp.sync();
    }
    cg::wait(warp);
}

SCENARIO(ok_each_warp_copies_for_itself) {
    CHECK(total(copies_by_warps, 1, 128) == 4 * below(320));
}

KERNEL(mixed_pipeline) {
    __shared__ int tiles[3][128];
    auto pipeline = cuda::make_pipeline();
    BARRIER(barrier, blockDim.x);
    for (int stage = 0; stage < 3; stage++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&tiles[stage][ME], in + stage * 128 + ME, sizeof(int), pipeline);
        pipeline.producer_commit();
    }
    cuda::pipeline_consumer_wait_prior<2>(pipeline);
    barrier.arrive_and_wait();
    out[ME] = tiles[0][OPPOSITE];
    cuda::pipeline_producer_commit(pipeline, barrier);
    barrier.arrive_and_wait();
    out[ME] += tiles[1][OPPOSITE] + tiles[2][OPPOSITE];
}

SCENARIO(ok_pipeline_handed_to_a_barrier) {
    CHECK(total(mixed_pipeline, 1, 128) == below(384));
}

KERNEL(counted_producers) {
    __shared__ __align__(16) int tiles[4][256];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 4> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state, 32);
    auto warp = cg::tiled_partition<32>(block);
    for (int round = 0; round < 11; round++) {
        if (ME < 32) {
            pipeline.producer_acquire();
            cuda::memcpy_async(warp, tiles[round % 4], in + round * 256, sizeof tiles[0], pipeline);
            pipeline.producer_commit();
        } else {
            while (!pipeline.consumer_wait_for(cuda::std::chrono::microseconds(1))) {}
            out[ME] += tiles[round % 4][ME - 32];
            pipeline.consumer_release();
        }
    }
    pipeline.quit();
}

SCENARIO(ok_pipeline_with_a_count_of_producers) {
    CHECK(total(counted_producers, 1, 288) == below(11 * 256));
}

KERNEL(hinted) {
    __shared__ __align__(16) int tile[256];
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("cp.async.cg.shared.global.L2::cache_hint.L2::128B [%0], [%1], 16, %2; cp.async.wait_all;"
                 :: "r"((unsigned)__cvta_generic_to_shared(tile + 4 * ME)), "l"(in + 4 * ME), "l"(policy) : "memory");
    cuda::annotated_ptr<const int, cuda::access_property::streaming> from(in);
    cuda::annotated_ptr<int, cuda::access_property::persisting> to(out);
    cuda::apply_access_property(in, 256, cuda::access_property::normal{});
    to[ME] = tile[4 * ME] + from[ME];
    atomicAdd(cuda::associate_access_property(out + 64, cuda::access_property::persisting{}), 1);
}

SCENARIO(ok_hints_for_the_cache) {
    CHECK(total(hinted, 1, 64) == 5 * below(64) + 64);
}

KERNEL(zero_fill) {
    __shared__ __align__(16) int tile[256];
    int valid = min(max(101 - 4 * (int)ME, 0), 4);
    if (valid == 4) __pipeline_memcpy_async(tile + 4 * ME, in + 4 * ME, 16);
    else __pipeline_memcpy_async(tile + 4 * ME, valid ? in + 4 * ME : in, 16, 16 - 4 * valid);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int i = 0; i < 4; i++) out[ME] += tile[i * 64 + ME];
}

SCENARIO(ok_zero_fill_at_an_edge) {
    CHECK(total(zero_fill, 1, 64) == below(101));
}

KERNEL(collectives) {
    __shared__ cg::block_tile_memory<256> scratch;
    auto block = cg::this_thread_block(scratch);
    auto wide = cg::tiled_partition<128>(block);
    auto warp = cg::tiled_partition<32>(block);
    auto alike = cg::labeled_partition(warp, ME % 3);
    int sum = cg::reduce(wide, in[ME], cg::plus<int>()), before = cg::exclusive_scan(wide, 1);
    float most = cg::reduce(alike, (float)(ME % 3), cg::greater<float>());
    int first = cg::invoke_one_broadcast(warp, [&] { return in[7]; });
    out[ME] = (before == 0 ? sum : 0) + (most != ME % 3) + first - 7 + (cg::inclusive_scan(alike, 1) != alike.thread_rank() + 1);
    cuda::atomic_ref<int, cuda::thread_scope_device> all(out[300]);
    cg::reduce_update_async(warp, all, 1, cg::plus<int>());
}

SCENARIO(ok_reductions_and_scans_of_groups) {
    CHECK(total(collectives, 1, 256) == below(256) + 256);
}

KERNEL(split_grid_barrier) {
    auto grid = cg::this_grid();
    auto block = cg::this_thread_block();
    __shared__ int tile[64];
    int i = grid.thread_rank();
    out[i] = tile[ME] = in[i];
    block.barrier_wait(block.barrier_arrive());
    int mirrored = tile[OPPOSITE];
    auto token = grid.barrier_arrive();
    grid.barrier_wait(std::move(token));
    out[1000 + i] = out[(i + 100) % 320] + mirrored;
}

SCENARIO(ok_grid_barrier_in_two_halves) {
    CHECK(total(split_grid_barrier, 5, 64, true) == 3 * below(320));
}

__device__ cuda::barrier<cuda::thread_scope_device> of_grid;
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);
KERNEL(prepare) { init(&of_grid, 256); }
KERNEL(across_blocks) {
    __shared__ __align__(8) char room[sizeof(cuda::latch<cuda::thread_scope_block>)];
    auto *latch = (cuda::latch<cuda::thread_scope_block> *)room;
    if (ME == 0) new (room) cuda::latch<cuda::thread_scope_block>(64);
    __syncthreads();
    int i = blockIdx.x * 64 + ME;
    out[i] = in[i];
    latch->arrive_and_wait();
    out[500 + i] = out[i ^ 63];
    of_grid.arrive_and_wait();
    out[1000 + i] = out[255 - i];
    lock.acquire();
    out[2000]++;
    lock.release();
}

SCENARIO(ok_latch_semaphore_and_barrier_in_global_memory) {
    total(prepare, 1, 1);
    CHECK(total(across_blocks, 4, 64) == 3 * below(256) + 256);
}

__device__ int (*chosen)(int);
__device__ int doubled(int x) { return 2 * x; }
__device__ int (*choices[])(int) = {doubled, abs};
KERNEL(all_choose_alike) {
    chosen = choices[in[0]];
    for (int round = 0; round < in[3]; round++) out[blockIdx.x * 64 + ME] += chosen(ME);
}

SCENARIO(ok_variable_that_every_thread_sets_alike) {
    CHECK(total(all_choose_alike, 2, 64) == 12 * below(64));
}

KERNEL(blocks_choose_differently) {
    chosen = choices[blockIdx.x]; // expect: race
    for (int round = 0; round < in[3]; round++) out[blockIdx.x * 64 + ME] += chosen(ME);
}

SCENARIO(variable_that_blocks_set_differently) {
    total(blocks_choose_differently, 2, 64);
}

KERNEL(writes_after_arriving) {
    __shared__ int tile[64];
    BARRIER(barrier, 64);
    auto token = barrier.arrive();
    tile[ME] = in[ME]; // expect: race
    barrier.wait(std::move(token));
    out[ME] = tile[OPPOSITE];
}

SCENARIO(write_between_arriving_and_waiting) {
    total(writes_after_arriving, 1, 64);
}

KERNEL(one_barrier_a_round) {
    __shared__ int tile[64];
    BARRIER(barrier, 64);
    for (int round = 0; round < 3; round++) {
        tile[ME] = in[round * 64 + ME]; // expect: race
        barrier.arrive_and_wait();
        out[ME] += tile[OPPOSITE];
    }
}

SCENARIO(second_barrier_of_a_round_is_missing) {
    total(one_barrier_a_round, 1, 64);
}

KERNEL(only_first_half_writes) {
    __shared__ int tile[32];
    BARRIER(barrier, 64);
    barrier.arrive_and_wait();
    if (ME >= 32) tile[ME - 32] = in[ME]; // expect: race
    if (ME < 32) out[ME] = tile[ME];
    barrier.arrive_and_wait();
}

SCENARIO(write_and_read_in_one_phase) {
    total(only_first_half_writes, 1, 64);
}

KERNEL(waits_at_the_other_barrier) {
    __shared__ __align__(16) int tile[64];
    BARRIER(first, 64);
    BARRIER(second, 64);
    cuda::memcpy_async(&tile[ME], in + ME, cuda::aligned_size_t<4>(4), first);
    second.arrive_and_wait();
    out[ME] = tile[OPPOSITE]; // expect: race "that very one"
    first.arrive_and_wait();
}

SCENARIO(copy_that_another_barrier_waits_for) {
    total(waits_at_the_other_barrier, 1, 64);
}

KERNEL(releases_too_soon) {
    __shared__ __align__(16) int tiles[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int round = -1; round < 5; round++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, tiles[(round + 1) % 2], in + (round + 1) * 64, sizeof tiles[0], pipeline);
        pipeline.producer_commit();
        if (round < 0) continue;
        pipeline.consumer_wait();
        pipeline.consumer_release();
        out[ME] += tiles[round % 2][OPPOSITE]; // expect: race "consumer_release()"
    }
}

SCENARIO(stage_read_after_its_release) {
    total(releases_too_soon, 1, 64);
}

KERNEL(reads_the_newer_stage) {
    __shared__ int tiles[2][64];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, tiles[0], in, sizeof tiles[0]);
    cg::memcpy_async(block, tiles[1], in + 64, sizeof tiles[0]);
    cg::wait_prior<1>(block);
    out[ME] = tiles[1][ME]; // expect: race "nothing has waited"
    cg::wait(block);
}

SCENARIO(stage_that_wait_prior_leaves_pending) {
    total(reads_the_newer_stage, 1, 64);
}

KERNEL(thread_pipeline_for_a_block) {
    __shared__ int tile[64];
    auto pipeline = cuda::make_pipeline();
    pipeline.producer_acquire();
    cuda::memcpy_async(&tile[ME], in + ME, sizeof(int), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    out[ME] = tile[OPPOSITE]; // expect: race "only the thread's own"
}

SCENARIO(consumer_wait_taken_for_a_barrier) {
    total(thread_pipeline_for_a_block, 1, 64);
}

KERNEL(counts_too_many) {
    BARRIER(barrier, 128);
    barrier.arrive_and_wait(); // expect: barrier "expects 128 arrivals, and has had 64"
    out[ME] = 1;
}

SCENARIO(barrier_that_expects_more_threads_than_come) {
    total(counts_too_many, 1, 64);
}

KERNEL(never_initialised) {
    __shared__ Barrier barrier;
    auto token = barrier.arrive(); // expect: uninitialized
    barrier.wait(std::move(token)); // expect: barrier "init()"
    out[ME] = 1;
}

SCENARIO(barrier_without_init) {
    total(never_initialised, 1, 64);
}

KERNEL(used_before_all_know) {
    __shared__ Barrier barrier;
    if (ME == 0) init(&barrier, 64);
    barrier.arrive_and_wait(); // expect: race
    out[ME] = 1;
}

SCENARIO(no_syncthreads_after_init) {
    total(used_before_all_know, 1, 64);
}

KERNEL(promises_alignment) {
    __shared__ __align__(16) int tile[256];
    BARRIER(barrier, 64);
    cuda::memcpy_async(tile + 4 * ME, in + 4 * ME + 1, cuda::aligned_size_t<16>(16), barrier); // expect: misaligned
    barrier.arrive_and_wait();
    out[ME] = tile[ME];
}

SCENARIO(copy_that_is_not_as_aligned_as_it_says) {
    total(promises_alignment, 1, 64);
}

__device__ __noinline__ void meet(cg::grid_group grid) {
    cg::sync(grid); // expect: bad-launch "ooperative"
}
KERNEL(syncs_in_a_function) { meet(cg::this_grid()); }

SCENARIO(grid_sync_in_a_plain_launch_after_a_cooperative_one) {
    total(syncs_in_a_function, 2, 64, true);
    total(syncs_in_a_function, 2, 64);
}

KERNEL(one_sync_a_round) {
    auto grid = cg::this_grid();
    int i = grid.thread_rank();
    for (int round = 0; round < 2; round++) {
        out[i] = in[round * 64 + i]; // expect: race "another after the read"
        grid.sync();
        out[100 + i] += out[63 - i];
    }
}

SCENARIO(second_grid_sync_of_a_round_is_missing) {
    total(one_sync_a_round, 2, 32, true);
}
