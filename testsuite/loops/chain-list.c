#include "twin.h"

int main(void) {
    Int total = 0;
    FOR(round, 0, 300000) {
        Int r = round % 20000;
        FOR(i, 0, 5000) if ((i + r) % 4 != 1) total += (i + r) * 3 + r;
        total %= 1000003;
    }
    show(total);
}
