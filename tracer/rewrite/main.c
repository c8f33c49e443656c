// clsan-rewrite: the one reader of OpenCL C. It tells the library the facts of kernels, and compiles checks into them.
// shim/base/rewriter_protocol.h has its input and output.
#include "rewrite/files.h"
#include "rewrite/inspection.h"
#include "rewrite/requests.h"
#include "rewrite/support.h"

#include <unistd.h>

// The program that asked is stopped until the reply comes.
enum { FACTS_TIME_LIMIT_S = 20, TIME_LIMIT_S = 120 };

static const char *answer(char *input) {
    const char *request = take_field(&input);
    struct setting setting = {.cache_folder = take_field(&input)};
    setting.device = take_field(&input);
    setting.answers = take_field(&input);
    const char *time = take_field(&input);
    char *fields = take_field(&input);
    if (!fields)
        give_up(REWRITER " is for the library's use; see clsan run --help");
    setting.build_time_ns = strtoull(time, NULL, 10);
    limit_helper_time(strcmp(request, "facts") == 0 ? FACTS_TIME_LIMIT_S : TIME_LIMIT_S);
    if (strcmp(request, "facts") == 0)
        return answer_facts(fields, &setting);
    if (!is_one_of(request, "expand files"))
        return answer_checked(request, fields, &setting);
    struct recipe recipe = read_recipe(fields);
    return strcmp(request, "expand") == 0 ? answer_expand(&recipe, &setting) : answer_files(&recipe, &setting);
}

int main(int count, char **arguments) {
    if (count > 1 || isatty(STDIN_FILENO))
        inspect_file(count - 1, arguments + 1);
    else
        fputs(answer(read_until_zero(stdin)), stdout);
    return fflush(stdout) != 0;
}
