#include "twin.h"

int main(void) {
    Int n = 203;
    double *a = NEW(double, n * n), *b = NEW(double, n * n), *c = NEW(double, n * n), sum = 0;
    FOR(i, 0, n * n) a[i] = i % 7, b[i] = i % 5 - 2.0;
    FOR(r, 0, 100) {
        a[r] = 1;
        FOR(i, 0, n) FOR(j, 0, n) {
            double dot = 0;
            FOR(k, 0, n) dot += a[i * n + k] * b[k * n + j];
            c[i * n + j] = dot;
        }
    }
    FOR(i, 0, n * n) sum += fabs(c[i]);
    show(sum);
}
