// Host code that does little but load: prints the CPU seconds of one matrix product.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <vector>

const int N = 160;

template <class Matrix> static void square(Matrix &a, Matrix &c) {
    for (int row = 0; row < N; row++) {
        for (int col = 0; col < N; col++) {
            float sum = 0;
            for (int k = 0; k < N; k++) sum += a[row * N + k] * a[k * N + col];
            c[row * N + col] = sum;
        }
    }
}

int main(int argc, char **argv) {
    static float plain_a[N * N], plain_c[N * N];
    std::vector<float> a(N * N), c(N * N);
    clock_t start = clock();
    if (argc > 1 && strcmp(argv[1], "vectors") == 0)
        square(a, c);
    else
        square(plain_a, plain_c);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}
