// Works in slabs of 2^22 samples, which may begin in the middle of a clip.
// fails: correct wrong-output
__global__ void energy_kernel(const float *sound, float *energy, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) energy[i] = sound[i] * sound[i];
}

// Takes n energies, which are whole clips of `samples` each. Silence comes before every clip.
__global__ void change_kernel(const float *energy, float *change, int n, int samples) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    bool starts_clip = i % samples == 0;
    change[i] = energy[i] - (starts_clip ? 0 : energy[i - 1]);
}

// `in` and `out` are on the host. `d_a` and `d_b` are on the device, and each can hold all clips.
extern "C" void batch_clips(const float *in, float *out, float *d_a, float *d_b, int clips,
                            int samples) {
    int total = clips * samples;
    for (int f = 0; f < total; f += 1 << 22) {
        int n = total - f < (1 << 22) ? total - f : 1 << 22;
        cudaMemcpy(d_a, in + f, n * 4, cudaMemcpyHostToDevice);
        energy_kernel<<<(n + 255) / 256, 256>>>(d_a, d_b, n);
        change_kernel<<<(n + 255) / 256, 256>>>(d_b, d_a, n, samples);
        cudaMemcpy(out + f, d_a, n * 4, cudaMemcpyDeviceToHost);
    }
}
