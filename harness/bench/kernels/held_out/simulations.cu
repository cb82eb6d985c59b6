// Kernels that mostly compute: remainders, roots, trigonometry, doubles, branches and forces.
// The model is not tuned on these.
#include "../cases.cuh"

__global__ void last_survivor(int *out, int people) {
    int step = X + 2, place = 0;
    for (int n = 2; n <= people; n++) place = (place + step) % n;
    out[X] = place;
}
CASE(survivor, of_300) {
    int *c = space<int>(3 * M / 2);
    TIME(last_survivor<<<6 * K, 256>>>(c, 300));
}

template <class Word> __global__ void square_residues(unsigned *out, Word modulus, int steps) {
    Word x = X % modulus;
    for (int i = 0; i < steps; i++) x = (x * x + 1) % modulus;
    out[X] = x;
}
CASE(square_residues, long_words) {
    unsigned *c = space<unsigned>(2 * M);
    TIME(square_residues<unsigned long long><<<8 * K, 256>>>(c, 64507, 250));
}
CASE(square_residues, words) {
    unsigned *c = space<unsigned>(2 * M);
    TIME(square_residues<unsigned><<<8 * K, 256>>>(c, 64507, 250));
}

template <bool FAST> __global__ void reach(const float *angles, float2 *out, int joints) {
    float turn = angles[X], heading = 0, x = 0, y = 0;
    for (int j = 0; j < joints; j++) {
        heading += turn * 0.05f;
        x += FAST ? __cosf(heading) : cosf(heading), y += FAST ? __sinf(heading) : sinf(heading);
    }
    out[X] = make_float2(x, y);
}
CASE(robot_arm, exact) {
    float *a = randoms(4 * M), *c = space(8 * M);
    TIME(reach<false><<<16 * K, 256>>>(a, (float2 *)c, 80));
}
CASE(robot_arm, intrinsics) {
    float *a = randoms(4 * M), *c = space(8 * M);
    TIME(reach<true><<<16 * K, 256>>>(a, (float2 *)c, 80));
}

__global__ void to_spherical(const double *x, const double *y, const double *z, double *out) {
    double radius = sqrt(x[X] * x[X] + y[X] * y[X] + z[X] * z[X]);
    double tilt = acos(z[X] / radius), turn = atan2(y[X], x[X]);
    out[X] = radius, out[THREADS + X] = tilt, out[2 * THREADS + X] = turn;
}
CASE(spherical, doubles) {
    double *x = randoms<double>(5 * M), *y = randoms<double>(5 * M), *z = randoms<double>(5 * M);
    double *c = space<double>(15 * M);
    TIME(to_spherical<<<20 * K, 256>>>(x, y, z, c));
}

template <bool FAST> __global__ void pull_stars(const float4 *stars, float4 *out, int n) {
    __shared__ float4 tile[256];
    float4 p = stars[X], pull = {};
    for (int first = 0; first < n; first += 256) {
        tile[threadIdx.x] = stars[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            float dx = tile[j].x - p.x, dy = tile[j].y - p.y, dz = tile[j].z - p.z;
            float square = dx * dx + dy * dy + dz * dz + 1e-3f, cube = square * square * square;
            float scale = FAST ? tile[j].w * rsqrtf(cube) : tile[j].w / sqrtf(cube);
            pull.x += scale * dx, pull.y += scale * dy, pull.z += scale * dz;
        }
        __syncthreads();
    }
    out[X] = pull;
}
CASE(stars, divided) {
    float *a = randoms(4 * 30 * K), *c = space(4 * 30 * K);
    TIME(pull_stars<false><<<120, 256>>>((float4 *)a, (float4 *)c, 30 * K));
}
CASE(stars, reciprocal) {
    float *a = randoms(4 * 30 * K), *c = space(4 * 30 * K);
    TIME(pull_stars<true><<<120, 256>>>((float4 *)a, (float4 *)c, 30 * K));
}

__global__ void repay(const int *terms, float *out) {
    float debt = 1000 + X % 500, interest = 0;
    for (int month = 0, months = terms[X]; month < months; month++) {
        float due = debt * 0.004f;
        interest += due, debt = fmaxf(debt + due - 7, 0);
    }
    out[X] = interest;
}
CASE(loans, terms_mixed) {
    int *terms = FILL(int, 3 * M, i % 8 ? 60 : 960);
    float *c = space(3 * M);
    TIME(repay<<<12 * K, 256>>>(terms, c));
}
CASE(loans, terms_sorted) {
    int *terms = FILL(int, 3 * M, i < 3 * M / 8 ? 960 : 60);
    float *c = space(3 * M);
    TIME(repay<<<12 * K, 256>>>(terms, c));
}

template <class T>
__global__ void arithmetic_geometric_mean(const float *in, float *out, int rounds) {
    T a = 1, b = in[X];
    for (int i = 0; i < rounds; i++) {
        T mean = (a + b) / 2;
        b = sqrt(a * b), a = mean;
    }
    out[X] = T(1.5707963267948966) / a;
}
CASE(elliptic, floats) {
    float *a = randoms(12 * M), *c = space(12 * M);
    TIME(arithmetic_geometric_mean<float><<<48 * K, 256>>>(a, c, 16));
}
CASE(elliptic, doubles) {
    float *a = randoms(12 * M), *c = space(12 * M);
    TIME(arithmetic_geometric_mean<double><<<48 * K, 256>>>(a, c, 16));
}

__global__ void march_rays(float *depths, int w, int h) {
    float u = (X - w / 2.f) / h, v = (Y - h / 2.f) / h, forward = rsqrtf(u * u + v * v + 1), t = 0;
    for (int step = 0; step < 100 && t < 30; step++) {
        float x = t * u * forward, y = t * v * forward, z = t * forward - 4;
        float ring = sqrtf(x * x + y * y) - 1;
        float gap = fminf(sqrtf(ring * ring + z * z) - 0.3f, y + 1.5f);
        if (gap < 1e-3f) break;
        t += gap;
    }
    depths[Y * w + X] = t;
}
CASE(march_rays, to_a_ring) {
    float *c = space(3200 * 1800);
    TIME(march_rays<<<dim3(200, 225), dim3(16, 8)>>>(c, 3200, 1800));
}

__global__ void epidemic(double *out, int steps) {
    double healthy = 0.999, ill = 0.001, rate = 0.2 + X * 1e-4;
    for (int i = 0; i < steps; i++) {
        double caught = 0.01 * rate * healthy * ill;
        healthy -= caught, ill += caught - 0.001 * ill;
    }
    out[X] = healthy;
}
CASE(epidemic, on_7_blocks) {
    double *c = space<double>(7 * 128);
    TIME(epidemic<<<7, 128>>>(c, 25000));
}

__global__ void bell_area(float *out, int pieces) {
    float sum = 0, width = 6.f / pieces;
    for (int i = X; i < pieces; i += THREADS) {
        float x = i * width - 3;
        sum += expf(-x * x / 2) / (1 + x * x);
    }
    out[X] = sum * width;
}
static void bell_area_on(int blocks) {
    float *c = space(blocks * 128);
    TIME(bell_area<<<blocks, 128>>>(c, 50 * M));
}
CASE(bell_area, on_44_blocks) {
    bell_area_on(44);
}
CASE(bell_area, on_4400_blocks) {
    bell_area_on(4400);
}
