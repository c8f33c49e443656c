// The kernel file is opened under the wrong name, so the program is made from an empty string.
// rules: empty-source
// expect: clCreateProgramWithSource
#include "case.h"
#include <CL/opencl.hpp>
#include <fstream>
#include <sstream>

int main() {
    const std::string name = "answer-" + std::to_string(getpid()) + ".cl";
    std::ofstream(name) << "kernel void answer(global int *out) { *out = 42; }\n";
    std::ostringstream text;
    text << std::ifstream(FAULTY_OR_FIXED("kernels/" + name, name)).rdbuf();
    remove(name.c_str());

    setup();
    cl::Program program(cl::Context(context, true), text.str()); // <- here
    program.build();
    return teardown(run_once(program(), "answer") == 42);
}
