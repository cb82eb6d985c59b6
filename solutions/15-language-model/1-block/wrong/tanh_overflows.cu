// tanh is written with one exponential, which is infinite for an input of GELU above 10.
// fails: correct wrong-output
#include <float.h>
#include <math.h>

#define DIM 64 // Floats in one head's query, key or value.
#define ALL_LANES 0xffffffffu

struct Norm {
    const float *gain, *bias;
};

// Output o is bias[o] plus the dot product of the input with row o of the weights.
struct Linear {
    const float *weights, *bias;
    int outputs, inputs;
};

struct Layer {
    Norm norm1;
    Linear qkv, merge;
    Norm norm2;
    Linear up, down;
};

static Norm take_norm(const float **next, int width) {
    Norm norm = {*next, *next + width};
    *next += 2 * width;
    return norm;
}

static Linear take_linear(const float **next, int outputs, int inputs) {
    Linear linear = {*next, *next + outputs * inputs, outputs, inputs};
    *next = linear.bias + outputs;
    return linear;
}

// The parts of a layer lie end to end, in this order.
static Layer layer_at(const float *next, int width) {
    Layer layer;
    layer.norm1 = take_norm(&next, width);
    layer.qkv = take_linear(&next, 3 * width, width);
    layer.merge = take_linear(&next, width, width);
    layer.norm2 = take_norm(&next, width);
    layer.up = take_linear(&next, 4 * width, width);
    layer.down = take_linear(&next, width, 4 * width);
    return layer;
}

// Gives every lane the sum over the warp.
__device__ float warp_sum(float value) {
    for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(ALL_LANES, value, d);
    return value;
}

#define NORM_THREADS 512

// Gives every thread the sum over a block of NORM_THREADS.
__device__ float block_sum(float value) {
    __shared__ float of_warp[32];
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    value = warp_sum(threadIdx.x % 32 < NORM_THREADS / 32 ? of_warp[threadIdx.x % 32] : 0.0f);
    __syncthreads();
    return value;
}

// The layer norm of 13.3, in floats. Launch a block of NORM_THREADS for each token.
__global__ void normalize(Norm norm, const float *__restrict__ x, float *__restrict__ y,
                          int width) {
    x += blockIdx.x * width;
    y += blockIdx.x * width;
    float sum = 0.0f, squares = 0.0f;
    for (int i = threadIdx.x; i < width; i += NORM_THREADS) sum += x[i];
    float mean = block_sum(sum) / width;
    for (int i = threadIdx.x; i < width; i += NORM_THREADS)
        squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_sum(squares) / width + 1e-5f);
    for (int i = threadIdx.x; i < width; i += NORM_THREADS)
        y[i] = (x[i] - mean) * scale * norm.gain[i] + norm.bias[i];
}

// The attention of 13.4 in its shortest form. Launch a block of one warp for each token (x) and
// head (y). A lane has two of the head's floats.
__global__ void attend(const float *qkv, float *out, int width) {
    int token = blockIdx.x, col = blockIdx.y * DIM + 2 * threadIdx.x;
    float2 query = *(const float2 *)&qkv[token * 3 * width + col], mix = {0.0f, 0.0f};
    float top = -FLT_MAX, sum = 0.0f;
    for (int j = 0; j <= token; j++) {
        float2 key = *(const float2 *)&qkv[(3 * j + 1) * width + col];
        float2 value = *(const float2 *)&qkv[(3 * j + 2) * width + col];
        float score = warp_sum(query.x * key.x + query.y * key.y) * 0.125f;
        float new_top = fmaxf(top, score);
        float shrink = __expf(top - new_top), weight = __expf(score - new_top);
        top = new_top;
        sum = sum * shrink + weight;
        mix.x = mix.x * shrink + weight * value.x;
        mix.y = mix.y * shrink + weight * value.y;
    }
    *(float2 *)&out[token * width + col] = make_float2(mix.x / sum, mix.y / sum);
}

#define OUTPUTS 64 // For each block of a matrix product: one for each thread.
#define TOKENS 16  // For each block, and for each of its threads.
#define DEPTH 16   // float4s along the inputs in each round.

// A tiled product, as in chapter 09. It adds to sums[t] the dot product of this thread's row of
// the weights with the input of the block's token t. All threads of the block must call this.
__device__ void multiply(Linear linear, const float *in, int tokens, float sums[TOKENS]) {
    __shared__ float4 weights[OUTPUTS][DEPTH + 1], inputs[TOKENS][DEPTH];
    int row_length = linear.inputs / 4, k = threadIdx.x % DEPTH, first = threadIdx.x / DEPTH;
    const float4 *rows = (const float4 *)linear.weights + blockIdx.x * OUTPUTS * row_length;
    for (int start = 0; start < row_length; start += DEPTH) {
#pragma unroll
        for (int o = 0; o < OUTPUTS; o += OUTPUTS / DEPTH)
            weights[first + o][k] = rows[(first + o) * row_length + start + k];
#pragma unroll
        for (int t = 0; t < TOKENS; t += OUTPUTS / DEPTH) {
            int token = min(blockIdx.y * TOKENS + first + t, tokens - 1);
            inputs[first + t][k] = ((const float4 *)in)[token * row_length + start + k];
        }
        __syncthreads();
#pragma unroll 2
        for (int j = 0; j < DEPTH; j++) {
            float4 w = weights[threadIdx.x][j];
            for (int t = 0; t < TOKENS; t++) {
                float4 a = inputs[t][j];
                sums[t] = sums[t] + w.x * a.x + w.y * a.y + w.z * a.z + w.w * a.w;
            }
        }
        __syncthreads();
    }
}

static dim3 grid_for(Linear linear, int tokens) {
    return dim3(linear.outputs / OUTPUTS, (tokens + TOKENS - 1) / TOKENS);
}

__device__ float gelu(float h) {
    float e = expf(2.0f * 0.7978845608f * (h + 0.044715f * h * h * h));
    return 0.5f * h * (1.0f + (e - 1.0f) / (e + 1.0f));
}

// What a linear layer does with each output: its epilogue.
enum Finish { STORE, STORE_GELU, ADD };

__global__ void product(Linear linear, const float *in, float *out, int tokens, Finish finish) {
    float sums[TOKENS] = {};
    multiply(linear, in, tokens, sums);
    int o = blockIdx.x * OUTPUTS + threadIdx.x;
    float bias = linear.bias[o];
#pragma unroll
    for (int t = 0; t < TOKENS; t++) {
        int token = blockIdx.y * TOKENS + t;
        if (token >= tokens) break;
        float value = sums[t] + bias, *place = &out[token * linear.outputs + o];
        if (finish == STORE_GELU) value = gelu(value);
        if (finish == ADD) value += *place;
        *place = value;
    }
}

static void apply(Linear linear, const float *in, float *out, int tokens, Finish finish) {
    product<<<grid_for(linear, tokens), OUTPUTS>>>(linear, in, out, tokens, finish);
}

extern "C" void transformer_block(const float *weights, float *x, float *qkv, float *scratch,
                                  int tokens, int width) {
    Layer layer = layer_at(weights, width);
    float *normal = scratch, *mixed = normal + tokens * width, *hidden = mixed + tokens * width;

    normalize<<<tokens, NORM_THREADS>>>(layer.norm1, x, normal, width);
    apply(layer.qkv, normal, qkv, tokens, STORE);
    attend<<<dim3(tokens, width / DIM), 32>>>(qkv, mixed, width);
    apply(layer.merge, mixed, x, tokens, ADD);

    normalize<<<tokens, NORM_THREADS>>>(layer.norm2, x, normal, width);
    apply(layer.up, normal, hidden, tokens, STORE_GELU);
    apply(layer.down, hidden, x, tokens, ADD);
}
