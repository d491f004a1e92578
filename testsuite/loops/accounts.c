#include "twin.h"

int main(void) {
    struct { Int limit, balance, uses; } *all = calloc(65536, sizeof *all), *from, *to;
    uint32_t seed = 1;
    Int most = 0;
    FOR(i, 0, 65536) all[i].limit = i % 50, all[i].balance = 100;
    FOR(k, 0, 50000000) {
        from = all + (seed >> 16), to = all + (seed * 69069 >> 16);
        from->balance -= to->limit;
        to->balance += to->limit;
        from->uses++;
        seed = seed * 1664525 + 1013904223;
    }
    FOR(i, 0, 65536) if (all[i].balance + all[i].uses > most) most = all[i].balance + all[i].uses;
    show(most);
}
