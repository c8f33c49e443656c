// rule: data-race
// mode: full
// expect: use an atomic, or give each work-item a place of its own
kernel void probe(global int *flag, int bad) {
    *flag = 7 + bad * get_global_id(0); // <- here
}
