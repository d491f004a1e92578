#include "twin.h"

enum { N = 256 };

static void blur(const int32_t *old, int32_t *new) {
    FOR(y, 1, N - 1) FOR(x, 1, N - 1) {
        int32_t sum = 0;
        FOR(dy, -1, 2) FOR(dx, -1, 2) sum += old[(y + dy) * N + x + dx];
        new[y * N + x] = sum / 9;
    }
}

int main(void) {
    int32_t *a = NEW(int32_t, N * N), *b = NEW(int32_t, N * N);
    Int sum = 0;
    FOR(i, 0, N * N) a[i] = i * 7 % 256;
    FOR(r, 0, 3000) blur(a, b), blur(b, a);
    FOR(i, 0, N * N) sum += a[i];
    show(sum);
}
