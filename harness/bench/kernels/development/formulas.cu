// Kernels that mostly compute: remainders, roots, trigonometry, doubles, branches and forces.
// The model is not tuned on these.
#include "../cases.cuh"

template <unsigned KNOWN>
__global__ void fibonacci_residues(unsigned *out, unsigned given, int steps) {
    unsigned modulus = KNOWN ? KNOWN : given, a = X % modulus, b = 1;
    for (int i = 0; i < steps; i++) {
        unsigned next = (3 * a + 7 * b) % modulus;
        a = b, b = next;
    }
    out[X] = b;
}
CASE(residues, any_modulus) {
    unsigned *c = space<unsigned>(2 * M);
    TIME(fibonacci_residues<0><<<8 * K, 256>>>(c, 65536, 400));
}
CASE(residues, power_of_two) {
    unsigned *c = space<unsigned>(2 * M);
    TIME(fibonacci_residues<65536><<<8 * K, 256>>>(c, 65536, 400));
}

__global__ void sum_divisors(int *out) {
    int n = X + 2, sum = 1;
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0) sum += d * d == n ? d : d + n / d;
    out[X] = sum;
}
CASE(divisors, up_to_800000) {
    int *c = space<int>(800000);
    TIME(sum_divisors<<<3125, 256>>>(c));
}

template <bool FAST> __global__ void synthesise(const float2 *partials, float *out, int count) {
    float time = X % 48000 / 48000.f, sum = 0;
    for (int k = 0; k < count; k++) {
        float angle = 40 * partials[k].x * time + k;
        sum += partials[k].y * (FAST ? __sinf(angle) : sinf(angle));
    }
    out[X] = sum;
}
CASE(synthesise, exact) {
    float *a = randoms(400), *c = space(3 * M);
    TIME(synthesise<false><<<12 * K, 256>>>((float2 *)a, c, 200));
}
CASE(synthesise, intrinsics) {
    float *a = randoms(400), *c = space(3 * M);
    TIME(synthesise<true><<<12 * K, 256>>>((float2 *)a, c, 200));
}

__global__ void normal_deviates(const float2 *uniform, float2 *out) {
    float2 u = uniform[X];
    float radius = sqrtf(-2 * logf(u.x * 0.75f)), angle = 6.2831853f * u.y;
    out[X] = make_float2(radius * cosf(angle), radius * sinf(angle));
}
CASE(normal_deviates, from_uniform) {
    float *a = randoms(24 * M), *c = space(24 * M);
    TIME(normal_deviates<<<48 * K, 256>>>((float2 *)a, (float2 *)c));
}

template <class T> __global__ void argon_forces(const T *x, const T *y, const T *z, T *out, int n) {
    __shared__ T tile[3][128];
    T px = x[X], py = y[X], pz = z[X], fx = 0, fy = 0, fz = 0;
    for (int first = 0; first < n; first += 128) {
        int t = threadIdx.x;
        tile[0][t] = x[first + t], tile[1][t] = y[first + t], tile[2][t] = z[first + t];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            T dx = px - tile[0][j], dy = py - tile[1][j], dz = pz - tile[2][j];
            T inverse = 1 / (dx * dx + dy * dy + dz * dz + T(0.5));
            T sixth = inverse * inverse * inverse, push = sixth * (2 * sixth - 1) * inverse;
            fx += push * dx, fy += push * dy, fz += push * dz;
        }
        __syncthreads();
    }
    out[X] = fx, out[n + X] = fy, out[2 * n + X] = fz;
}
template <class T> static void argon() {
    int n = 24 * K;
    T *x = randoms<T>(n), *y = randoms<T>(n), *z = randoms<T>(n), *c = space<T>(3 * n);
    TIME(argon_forces<T><<<n / 128, 128>>>(x, y, z, c, n));
}
CASE(argon, floats) {
    argon<float>();
}
CASE(argon, doubles) {
    argon<double>();
}

__global__ void grow(const int *kinds, float *out, int years) {
    int kind = kinds[X];
    float size = 0.1f + X % 100 * 0.001f;
    if (kind == 0)
        for (int i = 0; i < years; i++) size += 0.01f * size * (1 - size);
    else if (kind == 1)
        for (int i = 0; i < years; i++) size += 0.02f * (1 - size);
    else if (kind == 2)
        for (int i = 0; i < years; i++) size += 0.01f * size * (1 - size * size);
    else
        for (int i = 0; i < years; i++) size = fminf(size * 1.01f, 3 - size);
    out[X] = size;
}
CASE(growth, kinds_mixed) {
    int *kinds = FILL(int, 2 * M, i % 4);
    float *c = space(2 * M);
    TIME(grow<<<8 * K, 256>>>(kinds, c, 600));
}
CASE(growth, kinds_sorted) {
    int *kinds = FILL(int, 2 * M, i / (M / 2));
    float *c = space(2 * M);
    TIME(grow<<<8 * K, 256>>>(kinds, c, 600));
}

__global__ void weigh_stations(const float3 *stations, float *map, int count) {
    float x = X / 1000.f, y = Y / 1000.f, sum = 0, weights = 0;
    for (int k = 0; k < count; k++) {
        float3 s = stations[k];
        float weight = 1 / sqrtf((x - s.x) * (x - s.x) + (y - s.y) * (y - s.y) + 1e-6f);
        sum += weight * s.z, weights += weight;
    }
    map[Y * THREADS + X] = sum / weights;
}
CASE(rainfall, from_150_stations) {
    float *a = randoms(450), *c = space(1600 * 1200);
    TIME(weigh_stations<<<dim3(100, 75), dim3(16, 16)>>>((float3 *)a, c, 150));
}

__global__ void newton_basins(int *out, int n) {
    float x = (X + 0.5f) * 4 / n - 2, y = (Y + 0.5f) * 4 / n - 2, moved = 1;
    int steps = 0;
    for (; steps < 60 && moved > 1e-8f; steps++) {
        float square = x * x + y * y, scale = 1 / (3 * square * square + 1e-20f);
        float dx = (x * x - y * y) * scale - x / 3, dy = -2 * x * y * scale - y / 3;
        x += dx, y += dy, moved = dx * dx + dy * dy;
    }
    out[Y * n + X] = steps;
}
CASE(newton_basins, of_a_cubic) {
    int *c = space<int>(3072 * 3072);
    TIME(newton_basins<<<dim3(192, 192), dim3(16, 16)>>>(c, 3072));
}

__global__ void lyapunov(float *out, int steps) {
    float rate = 3.5f + 0.49f * X / THREADS, x = 0.3f, sum = 0;
    for (int i = 0; i < steps; i++) {
        x = rate * x * (1 - x);
        sum += __logf(fabsf(rate * (1 - 2 * x)) + 1e-9f);
    }
    out[X] = sum / steps;
}
CASE(lyapunov, on_5_blocks) {
    float *c = space(1280);
    TIME(lyapunov<<<5, 256>>>(c, 30000));
}

__global__ void arc_length(double *out, int pieces) {
    double sum = 0, width = 1.0 / pieces;
    for (int i = X; i < pieces; i += THREADS) {
        double x = (i + 0.5) * width, slope = 3 * x * x - 1;
        sum += sqrt(1 + slope * slope);
    }
    out[X] = sum * width;
}
static void arc_length_on(int blocks) {
    double *c = space<double>(blocks * 256);
    TIME(arc_length<<<blocks, 256>>>(c, 60 * M));
}
CASE(arc_length, on_18_blocks) {
    arc_length_on(18);
}
CASE(arc_length, on_1800_blocks) {
    arc_length_on(1800);
}
