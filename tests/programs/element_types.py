"""Has a kernel take arrays of many types, and holds clsan's summaries and dumps against NumPy's own figures."""

import glob
import json
import subprocess
import sys

import numpy as np
import pyopencl as cl

BODY = np.dtype({"names": ["tag", "mass"], "formats": ["i1", "f4"], "offsets": [0, 4], "itemsize": 8})
TYPES = {"uchar": "u1", "short": "i2", "half": "f2", "int": "i4", "float": "f4", "ulong": "u8", "double": "f8"}


def arrays():
    random = np.random.default_rng(1)
    for index, (name, dtype) in enumerate(TYPES.items()):
        values = random.uniform(0 if dtype[0] == "u" else -100, 100, 70001 + 37 * index).astype(dtype)
        if dtype[0] == "f":
            values[[900, 69999, -1]] = np.nan, np.nan, -np.inf
        yield name, values
    points = random.uniform(-1, 1, (100, 4)).astype("f4")
    points[:, 3] = np.nan
    yield "float3", points
    bodies = np.zeros(10, BODY)
    bodies["mass"] = 1
    yield "body", bodies


def launch():
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    source = "".join(f"kernel void of_{name}(global {name} *data) {{}}" for name, _ in arrays())
    program = cl.Program(context, "typedef struct { char tag; float mass; } body;" + source).build()
    for name, values in arrays():
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR | cl.mem_flags.HOST_NO_ACCESS, hostbuf=values)
        cl.Kernel(program, f"of_{name}")(queue, (1,), None, buffer)
    queue.finish()


def check():
    lines = map(json.loads, subprocess.check_output(["clsan", "export", "--format", "jsonl", "."]).splitlines())
    found = {line["kernel"]: line["contents"][0]["before"] for line in lines if "contents" in line}
    for name, values in arrays():
        dumped = np.load(glob.glob(f"of_{name}-1.dump/data.after.npy")[0])
        assert dumped.tobytes() == values.tobytes() and dumped.shape == values.shape, name
        figures = found[f"of_{name}"]
        if name == "body":
            assert dumped["mass"][9] == 1 and figures["least"] is None
            continue
        numbers = values[:, :3] if name == "float3" else values
        finite = numbers[np.isfinite(numbers)]
        assert dumped.dtype == values.dtype, name
        assert (figures["least"], figures["greatest"]) == (finite.min(), finite.max()), (name, figures)
        assert (figures["nan"], figures["infinite"]) == (np.isnan(numbers).sum(), np.isinf(numbers).sum()), name
        assert figures["first_nan"] == (900 if figures["nan"] else None), name
    print(len(found), "agree")


launch() if sys.argv[1] == "launch" else check()
