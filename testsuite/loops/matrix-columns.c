#include "twin.h"

int main(void) {
    Int n = 200;
    double *a = NEW(double, n * n), *b = NEW(double, n * n), *c = NEW(double, n * n), sum = 0;
    FOR(i, 0, n * n) a[i] = i % 7, b[i] = i % 5 - 2.0;
    FOR(r, 0, 70) {
        a[r] = 1;
        FOR(k, 0, n) FOR(j, 0, n) FOR(i, 0, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
    FOR(i, 0, n * n) sum += fabs(c[i]);
    show(sum);
}
