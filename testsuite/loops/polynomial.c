#include "twin.h"

int main(void) {
    Int n = 2000;
    double total = 0;
    for (Int r = 100000; r > 0; r--) {
        double *xs = malloc(n * sizeof *xs), *ys = malloc(n * sizeof *ys);
        FOR(i, 0, n) xs[i] = (i + r) * 0.001;
        FOR(i, 0, n) ys[i] = (xs[i] * 0.5 + 1) * xs[i] + sqrt(xs[n - 1 - i]);
        total += ys[r % n];
        free(xs), free(ys);
    }
    show(total);
}
