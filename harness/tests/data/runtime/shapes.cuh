struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
typedef int (*Step)(int);

__device__ Shape *make_square(int side);
__device__ int twice(int x);
extern __device__ int made;
extern __constant__ Step steps[2];

// Each file defines it, and all share one.
inline __device__ int &last_side() {
    static int side;
    return side;
}
