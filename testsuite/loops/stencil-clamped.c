#include "twin.h"

enum { N = 4000 };

static double at(const double *old, Int i) { return old[i < 0 ? 0 : i < N - 1 ? i : N - 1]; }

static void smooth(const double *old, double *new) {
    FOR(i, 0, N) new[i] = 0.25 * at(old, i - 1) + 0.5 * at(old, i) + 0.25 * at(old, i + 1);
}

int main(void) {
    double *a = NEW(double, N), *b = NEW(double, N), sum = 0;
    FOR(i, 0, N) a[i] = i % 17;
    FOR(r, 0, 50000) smooth(a, b), smooth(b, a);
    FOR(i, 0, N) sum += a[i];
    show(sum);
}
