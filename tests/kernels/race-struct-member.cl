// rule: data-race
// mode: full
// expect: race on bodies\[[0-7]\], from its byte 4
typedef struct {
    int speed, place;
} body;

kernel void probe(global body *bodies, int bad) {
    int i = get_global_id(0);
    bodies[i].speed += bodies[(i + 1) % 8].place; // <- here
    if (bad)
        bodies[i].place++; // <- here
}
