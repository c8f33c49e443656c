// shows: facts
#define	FIRST_FEW(x) (get_local_id(0) < 4 ? (x) : 0)
void put(global float *to, int at, float value) { to[at] = value; }

kernel void k(global const float *in, global float *out, global const int *cast, local int *few, global int *unused,
              global int *guarded, int n) {
    int i = get_global_id(0);
    put(out, i, in[i] + FIRST_FEW(few[get_local_id(0)]));
    {
        int i = get_local_id(0);
        ((global int *)cast)[i] = 1;
    }
    if (i >= n)
        return;
    guarded[i] += 1;
}

//| K k 7 1 1 7
//| P 73 3 0 3 4 float;4;0 f 4 1
//| P 86 0 3 0 4 float;4;0 f 4 1
//| P 86 0 1 0 4 int;4;0 s 4 1
//| P 65 0 0 0 4 int;4;0 s 4 1
//| P 0 0 0 0 4 int;4;0 s 4 1
//| P 67 2 2 2 4 int;4;0 s 4 1
//| P 64 0 0 0 4 int;4;0 s 4 1
