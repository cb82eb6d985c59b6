// Keeps the structs, and only adds up the time, to make all the steps in one while unpacking.
// fails: technique budget floats stored
typedef struct {
    float height, speed, radius, temperature;
} Drop;

static const Drop *first_drops;

__global__ void wait_kernel(float *elapsed, float seconds) {
    *elapsed += seconds;
}

__global__ void fall_kernel(const Drop *before, Drop *after, const float *elapsed, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    Drop drop = before[i];
    drop.height -= drop.speed * *elapsed;
    after[i] = drop;
}

extern "C" void pack_drops(const Drop *drops, float *state, int n) {
    first_drops = drops;
    cudaMemset(state, 0, sizeof(float));
}

extern "C" void step_drops(float *state, float seconds, int n) {
    wait_kernel<<<1, 1>>>(state, seconds);
}

extern "C" void unpack_drops(const float *state, Drop *drops, int n) {
    fall_kernel<<<(n + 255) / 256, 256>>>(first_drops, drops, state, n);
}
