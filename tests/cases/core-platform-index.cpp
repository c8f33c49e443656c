// The platform list is indexed one past its end, and the stray value goes into the context properties.
// rules: invalid-handle crash
// expect: clCreateContextFromType
#include "case.h"
#include <CL/opencl.hpp>

int main() {
    std::vector<cl::Platform> found;
    cl::Platform::get(&found);
    size_t chosen = FAULTY_OR_FIXED(found.size(), 0);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)found[chosen](), 0};
    cl::Context owner(CL_DEVICE_TYPE_ALL, properties); // <- here
    std::vector<cl::Device> devices = owner.getInfo<CL_CONTEXT_DEVICES>();
    cl::CommandQueue commands(owner, devices[0]);
    return teardown(commands.finish() == CL_SUCCESS);
}
