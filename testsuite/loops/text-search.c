#include "twin.h"

int main(void) {
    char *a = memset(malloc(4000), '.', 4000);
    Int total = 0;
    FOR(r, 0, 1800000) {
        a[r % 4000] = 'x';
        FOR(i, 0, 4000) if (a[i] != '.') {
            total = total % 1000003 + i;
            break;
        }
        a[r % 4000] = '.';
    }
    show(total);
}
