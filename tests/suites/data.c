// The tools that show a launch's data: inspect, diff, dump, capture, replay, replace and inject.
#include "harness.h"

#define RUN(folder, flags, words) "clsan run --trace-dir=" folder " " flags " -- pipeline " words " >/dev/null 2>&1; "
#define TWO_RUNS(words) RUN("old", "--inspect=summary", "") RUN("new", "--inspect=summary", words)
#define EDIT(script) "clsan run --replace=edits -- pipeline >/dev/null 2>&1; sed -i '" script "' edits/scale-*.cl; "
#define CAPTURED RUN(".", "--capture='*'", "")
#define TYPES "/usr/bin/python3 $ROOT/tests/programs/element_types.py "

static const struct expectation summaries[] = {
    {RUN(".", "--inspect=summary", "") "clsan log --function '*Kernel' .", 0,
     "in, float x 512: hash [0-9a-f]{8}, from 0.015625 to 8\n +scaled, float x 512: hash [^\n]* -> hash [0-9a-f]{8}, "
     "from 0.0015625 to 0.8\n"
     ".*picture, float4 x 512: [^\n]* -> [^\n]*from 0.896.*out, float x 512: hash [0-9a-f]{8}, 512 unset -> "},
    {"clsan run --dump='of_*' -- " TYPES "launch && " TYPES "check", 0, "^9 agree"},
    {"clsan run --inspect=summary -- pipeline zero; clsan report .", 0,
     "note\\[first-nan\\]: kernel shade is the first to make a NaN from inputs without one: picture\\[37\\]\n  --> "
     "pipeline.c",
     "1 note"},
    {RUN(".", "--inspect=summary --kernels=full", "zero") "clsan report .", 0,
     "0 errors, 0 warnings, 1 note\n.*--> shade source, line 9, in work-item \\(5, 1, 0\\).*from: +sin\\(value\\) / "
     "value"},
    {RUN(".", "--dump=*", "zero") "clsan export --format html .", 0,
     "<canvas width=\"32\" height=\"16\" data-pixels.*class=\"nan\"><td>shade@1<td>picture.* 4 NaN"},
};

static const struct expectation differences[] = {
    {TWO_RUNS("") "clsan diff old new", 0, "Of 3 launches that both runs have, 3 have the same outputs"},
    {TWO_RUNS("warm groups") "clsan diff old new", 0,
     "3 have the same outputs.*0 more are only in the old run, and 1 only in the new"},
    {TWO_RUNS("gated") "clsan diff old new", 0, "3 have the same outputs"},
    {TWO_RUNS("other warm") "clsan diff old new", 66,
     "launch 1 of kernel scale, at pipeline.c:[0-9]+: it is given a different upload.*from clEnqueueWriteBuffer at "
     "pipeline.c"},
    {EDIT("s/sin(value) /(at.x == 3 \\&\\& at.y == 2 ? 1.5f : 1) * sin(value) /") RUN("old", "--dump=shade", "")
         RUN("new", "--dump=shade --replace=edits", "") "clsan diff old new",
     66,
     "launch 1 of kernel shade.*a different result.*picture: 4 of 2048 numbers differ\n +picture\\[2\\]\\[3\\]\\[0\\] "
     "was 0.998[0-9]* and is 1.497.*the largest difference, 0.499"},
    {EDIT("s/gain \\* in/1.000001f * gain * in/") RUN("old", "--inspect=summary", "") RUN(
         "new", "--inspect=summary --replace=edits", "") "clsan diff old new && clsan diff --tolerance 1e-8 old new",
     66, "[1-3] differ in rounding.*launch 1 of kernel scale.*scaled, float x 512, differs by about [0-9]e-0[67]"},
};

static const struct expectation captures[] = {
    {CAPTURED "rm weights.h; for name in scale shade gather; do clsan replay $name-1.capture && make -s -C "
              "$name-1.capture run CFLAGS='-Wall -Wextra -Werror' || exit; done",
     0, "^(on [^\n]*\nthe outputs are the recorded ones\n){6}$"},
    {RUN(".", "--capture='*'", "gated") "for name in scale shade gather; do clsan replay --kernels=full --repeat 2 "
                                        "$name-1.capture || exit; done",
     0, "(0 of 2 runs differ.*){3}"},
    {CAPTURED CAPTURED
     "stat -c '%a %n' gather-1.capture gather-1.capture/{main.c,out.after.npy,include/weights.h} gather-1.2.capture",
     0, "^700 [^\n]*\n(600 [^\n]*\n){3}700 "},
    {CAPTURED "sed 's/gain \\* in/2 * gain * in/; s/$/\\r/' scale-1.capture/kernel.cl >edited.cl; clsan replay "
              "--source edited.cl scale-1.capture",
     1, "scaled: 512 of 512 numbers differ.*not the recorded ones"},
    {CAPTURED "sed -zi 's/\\n/\\r/g' scale-1.capture/main.c; clsan replay scale-1.capture", 0},
    {CAPTURED "truncate -s 500 scale-1.capture/in.before.npy; clsan replay scale-1.capture", 2, NULL,
     "in.before.npy: it is cut short"},
    {CAPTURED "rm scale-1.capture/scaled.after.npy; clsan replay scale-1.capture", 2, NULL,
     "scaled.after.npy: No such file"},
    {CAPTURED "sed -i 's/global_size(32/global_size(width/' scale-1.capture/main.c; clsan replay scale-1.capture", 2,
     NULL, "main.c, line [0-9]+: a number is wanted, and there is width"},
    {CAPTURED "clsan replay --device 'no such' scale-1.capture", 2, NULL, "device 0: .*there is no device 'no such'"},
    {"clsan run --capture=errors -- pipeline; ls | grep -c capture", 1, "\n0\n$", "^clsan: 0 errors"},
    {"clsan run --capture=errors --kernels=exact -- pipeline overrun; ls -d *.capture; clsan replay gather-1.capture",
     66, "\ngather-1.capture\non ",
     "replay: clsan replay [^\n]*gather-1.capture.*saved 1 launch\n.*error\\[kernel-out-of-bounds\\]"},
    {"clsan run --capture=errors -- pipeline crash; ls gather-1.capture; clsan replay --kernels=exact gather-1.capture "
     "2>&1 | grep -o 'error.*gather writes'",
     1, "out.before.npy\n.*kernel-out-of-bounds"},
    {"clsan run --dump=blur --capture=scale@2 -- pipeline", 0, NULL,
     "dump=blur matches no kernel that was launched\n.*capture=scale@2 was never reached"},
    {"clsan run --dump=scale@0 -- pipeline", 2, NULL, "a launch from 1 up"},
    {"CLSAN_OPTIONS='dump=*' LD_PRELOAD=$LIB:$BUILD/tests/programs/libsmalldisk.so pipeline; ls -d *.dump", 0,
     "^1.5000 1.4483\nscale-1.dump\n$",
     "no more dumps or captures are written: [^\n]*: half of the free space is left to the program"},
};

static const struct expectation replacements[] = {
    {"pipeline; clsan run --replace=edits -- pipeline; sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' edits/*; clsan run "
     "--replace=edits -- pipeline",
     0, "^(1.5000 1.4483\n){3}$", "^(clsan: 0 errors[^\n]*\n){2}$"},
    {EDIT("s/scaled.i. = /if (!i) printf(\"gain %.1f\\\\n\", gain); &/") "clsan run --replace=edits -- pipeline", 0,
     "gain 0.1", "replaced by [^\n]*edits/scale-[0-9a-f]{8}.cl"},
    {EDIT("s/scaled.i. = /scaled[i + 1] = /") "clsan run --replace=edits --kernels=exact -- pipeline", 66, NULL,
     "--> [^\n]*edits/scale-[0-9a-f]{8}.cl, line 4.*scaled\\[i \\+ 1\\]"},
    {EDIT("s/gain \\* in/gian * in/") "clsan run --replace=edits -- pipeline", 2, NULL,
     "edits/scale-[0-9a-f]{8}.cl:4:[^\n]*gian"},
    {"clsan run --replace=edits -- " FIXED
     "scenarios saved_binary_gives_its_answer; sed -i s/42/43/ edits/*; clsan run --replace=edits -- " FIXED
     "scenarios saved_binary_gives_its_answer",
     0, "^42 42\n43 42\n$", "a program from a binary cannot be replaced"},
};

static const struct expectation injections[] = {
    {"clsan run --inject=clEnqueueWriteBuffer@1=CL_OUT_OF_RESOURCES -- careless; clsan log --failed .", 0,
     "clEnqueueWriteBuffer.* = CL_OUT_OF_RESOURCES",
     "call 1 of clEnqueueWriteBuffer, at careless.c:[0-9]+, is made to fail with CL_OUT_OF_RESOURCES\nclsan: 0 errors, "
     "0 warnings"},
    {"CLSAN_OPTIONS=inject=clFinish@9 " PRELOAD "careless", 0, NULL, "never reached: there was 1 such call"},
    {"clsan run --inject=clFinish@1=CL_MAP_FAILURE -- careless", 2, NULL, "the specification allows clFinish only"},
    {"clsan run --inject=clFinnish@1 -- careless", 2, NULL, "did you mean 'clFinish'"},
    {"clsan run --inject=each --timeout=2 -- careless", 66,
     "^clCreateBuffer at careless.c:[0-9]+: went on, and used what the call had not made "
     "\\(--inject=clCreateBuffer@1\\)\n"
     "clEnqueueMapBuffer [^\n]*: crashed with SIGSEGV[^\n]*\nclEnqueueUnmapMemObject [^\n]*: hung[^\n]*\nclFlush "
     "[^\n]*: went on, and exited with status 0[^\n]*\n$",
     "site 10 of 10.*crashed at 1, hung at 1, went on at 2 and handled 6"},
};

SUITE(data) {
    EXPECT_EACH(suite, summaries);
    EXPECT_EACH(suite, differences);
    EXPECT_EACH(suite, captures);
    EXPECT_EACH(suite, replacements);
    EXPECT_EACH(suite, injections);
}
