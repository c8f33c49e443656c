// clsan-rehearse: runs a checked kernel once where its crash or its hang does no harm. shim/base/rehearsal_format.h has
// the input.
#include "api/opencl.h"
#include "base/rehearsal_format.h"
#include "support.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DEVICES = 64, OVERALL_LIMIT_S = 600, STATUS_UNABLE = 3, POLL_US = 1000 };

static struct {
    const cl_icd_dispatch *api;
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    const char *options;
    cl_program *programs; // an stb array
    cl_kernel kernel;
    cl_uint next_argument;
} stage;

static void require(bool holds) {
    if (!holds)
        _exit(STATUS_UNABLE);
}

// Not through a loader, which might not know of the program's driver.
static void open_driver(const char *path) {
    void *library = dlopen(path, RTLD_NOW),
         *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    require(list && list(1, &stage.platform, NULL) == CL_SUCCESS);
    stage.api = *(const cl_icd_dispatch *const *)stage.platform;
}

static void open_device(const char *wanted) {
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    stage.api->clGetDeviceIDs(stage.platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    for (cl_uint i = 0; i < smaller(count, MOST_DEVICES) && !stage.device; i++) {
        char name[KIB] = "";
        stage.api->clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        stage.device = strcmp(name, wanted) == 0 ? devices[i] : NULL;
    }
    require(stage.device && (stage.context = stage.api->clCreateContext(NULL, 1, &stage.device, NULL, NULL, NULL)));
}

static void build(const char *source, bool only_compiles) {
    cl_program program = stage.api->clCreateProgramWithSource(stage.context, 1, &source, NULL, NULL);
    require(program &&
            (only_compiles ? stage.api->clCompileProgram(program, 0, NULL, stage.options, 0, NULL, NULL, NULL, NULL)
                           : stage.api->clBuildProgram(program, 0, NULL, stage.options, NULL, NULL)) == CL_SUCCESS);
    arrput(stage.programs, program);
}

static void link_programs(const char *options) {
    cl_program program = stage.api->clLinkProgram(stage.context, 0, NULL, *options ? options : NULL,
                                                  arrlen(stage.programs), stage.programs, NULL, NULL, NULL);
    require(program);
    arrput(stage.programs, program);
}

static void set_argument(size_t size, const void *value) {
    require(stage.api->clSetKernelArg(stage.kernel, stage.next_argument++, size, value) == CL_SUCCESS);
}

static void set_handle(void *handle) {
    require(handle);
    set_argument(sizeof handle, &handle);
}

// The driver compiles before the command runs, which may take much longer.
static void launch(cl_uint dimensions, const size_t *sizes) {
    cl_command_queue queue = stage.api->clCreateCommandQueue(stage.context, stage.device, 0, NULL);
    cl_event event;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = REHEARSAL_COMPILING_LIMIT_S}, NULL);
    require(queue && stage.api->clEnqueueNDRangeKernel(queue, stage.kernel, dimensions, sizes, sizes + 3,
                                                       sizes[6] ? sizes + 6 : NULL, 0, NULL, &event) == CL_SUCCESS);
    stage.api->clFlush(queue);
    for (cl_int status = CL_QUEUED; status > CL_RUNNING; usleep(POLL_US))
        require(stage.api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) ==
                CL_SUCCESS);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    uint64_t cores = larger(sysconf(_SC_NPROCESSORS_ONLN), 1);
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    // Processor time, since the machine may be busy with others.
    rlim_t limit = used.ru_utime.tv_sec + used.ru_stime.tv_sec + REHEARSAL_LIMIT_S * smaller(cores, 4);
    setrlimit(RLIMIT_CPU, &(struct rlimit){limit, limit + 1});
    require(stage.api->clFinish(queue) == CL_SUCCESS);
}

static void take(const struct step *step, char *bytes) {
    switch (step->kind) {
    case STEP_VARIABLE:
        return require(putenv(bytes) == 0);
    case STEP_DRIVER:
        return open_driver(bytes);
    case STEP_DEVICE:
        return open_device(bytes);
    case STEP_OPTIONS:
        stage.options = bytes;
        return;
    case STEP_SOURCE:
        return build(bytes, step->number);
    case STEP_LINK:
        return link_programs(bytes);
    case STEP_KERNEL:
        return require(stage.programs &&
                       (stage.kernel = stage.api->clCreateKernel(arrlast(stage.programs), bytes, NULL)));
    case STEP_VALUE:
        return set_argument(step->number, step->stored ? bytes : NULL);
    case STEP_BUFFER:
        return set_handle(stage.api->clCreateBuffer(stage.context, CL_MEM_COPY_HOST_PTR, step->number,
                                                    step->stored ? bytes : allocate(step->number), NULL));
    case STEP_IMAGE:
        return set_handle(stage.api->clCreateImage(stage.context, CL_MEM_COPY_HOST_PTR, (cl_image_format *)bytes,
                                                   (cl_image_desc *)(bytes + sizeof(cl_image_format)),
                                                   allocate(step->number), NULL));
    case STEP_SAMPLER:
        return set_handle(
            stage.api->clCreateSampler(stage.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL));
    default:
        return launch(step->number, (const size_t *)bytes);
    }
}

static void __attribute__((noreturn)) perform(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    require(freopen("/dev/null", "w", stdout));
    for (struct step step; fread(&step, sizeof step, 1, stdin) == 1;) {
        char *bytes = allocate(step.stored + 1);
        require(fread(bytes, 1, step.stored, stdin) == step.stored && (stage.api || step.kind <= STEP_DRIVER));
        take(&step, bytes);
        if (step.kind == STEP_LAUNCH)
            _exit(EXIT_SUCCESS);
    }
    _exit(STATUS_UNABLE);
}

int main(void) {
    if (isatty(STDIN_FILENO))
        give_up(REHEARSER " is for the library's use; see clsan run --help");
    limit_helper_time(OVERALL_LIMIT_S);
    pid_t child = fork();
    int status;
    if (!child)
        perform();
    if (child < 0 || waitpid(child, &status, 0) != child)
        return STATUS_TROUBLE;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
        fputs(REHEARSAL_STILL_COMPILING, stdout);
    else if (WIFSIGNALED(status))
        fputs(WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGKILL ? REHEARSAL_WENT_ON : REHEARSAL_CRASHED,
              stdout);
    else if (WEXITSTATUS(status) == EXIT_SUCCESS)
        fputs(REHEARSAL_ENDED, stdout);
    return EXIT_SUCCESS;
}
