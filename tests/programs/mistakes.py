"""mistakes.py WAY: one mistake, made through PyOpenCL on a thread or through ctypes, or a crash."""

import ctypes
import sys
import threading


def überlauf():
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
    try:
        cl.enqueue_copy(cl.CommandQueue(context), buffer, np.zeros(8, np.int32))  # pyopencl
    except cl.LogicError:
        print("raised")


def through_ctypes(crash):
    library = ctypes.CDLL("libOpenCL.so.1")
    library.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
    if crash:
        ctypes.string_at(8, 8)  # crash
    print(library.clFinish(ctypes.c_void_p(0x5A5A5A50)))  # ctypes


if sys.argv[1] == "pyopencl":
    worker = threading.Thread(target=überlauf)
    worker.start()
    worker.join()
else:
    through_ctypes(sys.argv[1] == "crash")
