#include "twin.h"

int main(void) {
    Int n = 30000, total = 0;
    char *is_prime = malloc(n);
    FOR(r, 0, 10000) {
        FOR(i, 0, n) is_prime[i] = 1;
        FOR(p, 2, 100 + r % 74) if (is_prime[p]) for (Int j = p * p; j < n; j += p) is_prime[j] = 0;
        FOR(i, 0, n) total += is_prime[i];
    }
    show(total);
}
