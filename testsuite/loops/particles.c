#include "twin.h"

int main(void) {
    struct { double x, y, dx, dy; Int bounces; } *all = calloc(20000, sizeof *all), *p;
    Int sum = 0;
    FOR(i, 0, 20000) p = all + i, p->x = i % 1000, p->y = i % 777, p->dx = i % 5 * 0.25, p->dy = i % 3 * 0.5;
    FOR(r, 0, 5000) for (p = all; p < all + 20000; p++) {
        p->x += p->dx;
        p->y += p->dy;
        if (p->x < 0 || p->x > 1000) p->dx = -p->dx, p->bounces++;
        if (p->y < 0 || p->y > 1000) p->dy = -p->dy, p->bounces++;
    }
    FOR(i, 0, 20000) sum += all[i].bounces;
    show(sum);
}
