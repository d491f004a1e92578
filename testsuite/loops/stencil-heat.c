#include "twin.h"

static void relax(Int rows, Int n, const double *from, double *to) {
    FOR(i, 1, rows - 1) FOR(j, 1, n - 1)
        to[i * n + j] = 0.25 * (from[(i - 1) * n + j] + from[(i + 1) * n + j]
                                + from[i * n + j - 1] + from[i * n + j + 1]);
}

int main(void) {
    double *a = NEW(double, 130 * 150), *b = NEW(double, 130 * 150), sum = 0;
    FOR(i, 0, 130) FOR(j, 0, 150) a[i * 150 + j] = b[i * 150 + j] = i * j % 101;
    FOR(r, 0, 15000) relax(130, 150, a, b), relax(130, 150, b, a);
    FOR(i, 0, 130 * 150) sum += a[i];
    show(sum);
}
