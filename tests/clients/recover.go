// A nil dereference that Go recovers from, with a signal of its own for every turn of the scheduler.
package main

/*
#cgo LDFLAGS: -lOpenCL
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
*/
import "C"

import (
	"fmt"
	"sync"
)

type named struct{ name string }

func (value *named) String() string { return value.name }

func main() {
	var platform C.cl_platform_id
	var device C.cl_device_id
	C.clGetPlatformIDs(1, &platform, nil)
	C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_ALL, 1, &device, nil)

	var missing *named
	var workers sync.WaitGroup
	fmt.Println(missing)
	for worker := 0; worker < 8; worker++ {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for turn := 0; turn < 2000; turn++ {
				C.clRetainDevice(device)
				_ = fmt.Sprint(missing)
			}
		}()
	}
	workers.Wait()
}
