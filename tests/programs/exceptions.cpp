// C++ that a careless unwinder would break, and OpenCL from a static destructor.
#define CL_HPP_ENABLE_EXCEPTIONS
#include "../cases/case.h"

#include <CL/opencl.hpp>
#include <mutex>
#include <stdexcept>
#include <thread>

static struct Last {
    std::vector<cl::Buffer> buffers;
    ~Last() {
        printf("finish %d\n", clFinish(queue));
    }
} last;

struct Announcer {
    ~Announcer() {
        puts("unwound");
    }
};

int main() {
    setup();
    for (int i = 0; i < 200; i++)
        last.buffers.emplace_back(ramp_buffer(4));
    std::once_flag once;
    for (int i = 0; i < 2; i++) {
        try {
            std::call_once(once, [] { throw std::runtime_error("caught"); });
        } catch (const std::exception &error) {
            puts(error.what());
        }
    }
    std::thread([] {
        Announcer announcer;
        clFinish(queue);
        pthread_exit(nullptr);
    }).join();
}
