"""An OpenCV pipeline on UMat, which loads OpenCL with dlopen. Prints a digest of each stage."""

import hashlib

import cv2
import numpy as np

assert cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()
picture = cv2.UMat(np.random.default_rng(1).integers(0, 256, (480, 640, 3), dtype=np.uint8))
grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
smooth = cv2.GaussianBlur(grey, (5, 5), 1.5)
small = cv2.resize(smooth, (320, 240))
edges = cv2.Sobel(small, cv2.CV_16S, 1, 0)
_, mask = cv2.threshold(small, 127, 255, cv2.THRESH_BINARY)
for stage in grey, smooth, small, edges, cv2.dilate(mask, None), cv2.equalizeHist(small):
    print(hashlib.sha256(stage.get().tobytes()).hexdigest())
print(cv2.countNonZero(mask))

# These have barriers, reductions and atomics. Flat areas make CLAHE clip.
steps = cv2.UMat((np.add.outer(np.arange(190) // 37, np.arange(301) // 50) * 23).astype(np.uint8))
histogram = cv2.calcHist([small], [0], None, [256], [0, 256])
for stage in (cv2.createCLAHE().apply(steps), cv2.UMat(histogram), cv2.reduce(small, 1, cv2.REDUCE_MAX),
              cv2.integral(small)):
    print(hashlib.sha256(stage.get().tobytes()).hexdigest())
print(cv2.sumElems(small), cv2.minMaxLoc(small)[:2], cv2.norm(small, cv2.NORM_L1))
