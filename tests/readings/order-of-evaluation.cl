// shows: operations
kernel void k(global int *a, local float4 *tile, constant uchar *table) {
    local int count;
    int i = get_global_id(0), own[2] = {a[0], 0};
    a[i] = a[table[i]] + sizeof a[9];
    for (count = 0; count < 2; count++)
        tile[i].xy += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3(vload3(i, a), 1, a + own[i & 1]);
    atomic_inc(&count);
}

//| load a[0]: global int, 4 bytes
//| load table[i]: constant uchar, 1 bytes
//| load a[table[i]]: global int, 4 bytes
//| store a[i]: global int, 4 bytes <- a[table[i]] + sizeof a[9]
//| store count: local int, 4 bytes <- 0
//| load count: local int, 4 bytes
//| update tile[i]: local float4, 16 bytes <- 1
//| update count: local int, 4 bytes
//| barrier <- CLK_LOCAL_MEM_FENCE
//| load at a: global int, 12 bytes
//| load own[i & 1]: private int, 4 bytes
//| store at a + own[i & 1]: global int, 12 bytes <- vload3(i, a)
//| atomic at &count: local int, 4 bytes
