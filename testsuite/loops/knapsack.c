#include "twin.h"

int main(void) {
    Int capacity = 5000, *best = NEW(Int, capacity + 1);
    FOR(item, 0, 200000) {
        Int weight = 1 + item * 7 % 300, worth = item % 1013;
        for (Int w = capacity; w >= weight; w--) {
            Int with = best[w - weight] + worth;
            best[w] = with > best[w] ? with : best[w];
        }
    }
    show(best[capacity]);
}
