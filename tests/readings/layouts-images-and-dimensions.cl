// shows: facts
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct {
    char tag;
    float3 place;
    double mass;
} body;
typedef struct {
    global int *row;
} jagged;

float4 fetch(read_only image2d_t from) { return read_imagef(from, (int2)(get_global_id(1), 0)); }
kernel void k(body one, read_only image2d_t from, write_only image2d_t to) { write_imagei(to, 0, convert_int4(fetch(from))); }
kernel void follows(global jagged *rows, global int *other) { rows[get_group_id(2)].row[0] = 1; }

//| E 5 cl_khr_fp64
//| K k 3 2 2 0
//| P 0 0 0 0 48 body;48;0 s 1 1 tag;16 F 4 3 place;32 f 8 1 mass
//| P 1 0 0 0 0 read_imagef
//| P 6 0 0 0 0 write_imagei
//| K follows 2 4 4 0
//| P 111 1 0 0 8 jagged;8;0 x 1 8 row
//| P 70 0 0 0 4 int;4;0 s 4 1
