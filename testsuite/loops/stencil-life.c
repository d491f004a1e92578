#include "twin.h"

enum { N = 100 };

static void step(Int (*old)[N], Int (*new)[N]) {
    FOR(i, 1, N - 1) FOR(j, 1, N - 1) {
        Int near = old[i - 1][j - 1] + old[i - 1][j] + old[i - 1][j + 1] + old[i][j - 1]
                   + old[i][j + 1] + old[i + 1][j - 1] + old[i + 1][j] + old[i + 1][j + 1];
        new[i][j] = near == 3 || (near == 2 && old[i][j] == 1);
    }
}

int main(void) {
    Int (*a)[N] = calloc(N, sizeof *a), (*b)[N] = calloc(N, sizeof *b), sum = 0;
    FOR(i, 0, N) FOR(j, 0, N) a[i][j] = (i * i + j * 7 + i * j) % 3 % 2;
    FOR(r, 0, 20000) step(a, b), step(b, a);
    FOR(i, 0, N) FOR(j, 0, N) sum += a[i][j];
    show(sum);
}
