# Included by the Makefile at the top.

TESTS := $(BUILD)/tests
CASES := $(basename $(notdir $(wildcard tests/cases/*-*.c tests/cases/*-*.cpp)))
SCENARIO_SOURCES := $(wildcard tests/scenarios/*.c)
PROGRAM_FLAGS := -g -O0 -D_GNU_SOURCE -Ishim -fno-omit-frame-pointer
FORM_faulty := -w
FORM_fixed := -DFIXED $(WARNINGS) -Wno-unused-parameter -Wno-unused-variable -Wno-unused-result
OPENCL := -lOpenCL -lpthread -lm

define FORM_RULES
$(TESTS)/$1/%: tests/cases/%.c tests/cases/case.h
	@mkdir -p $$(@D)
	$$(CC) $$(PROGRAM_FLAGS) $$(FORM_$1) $$< $$(OPENCL) -o $$@
$(TESTS)/$1/%: tests/cases/%.cpp tests/cases/case.h
	@mkdir -p $$(@D)
	$$(CXX) $$(PROGRAM_FLAGS) $$(FORM_$1) $$< $$(OPENCL) -o $$@
$(TESTS)/$1/scenarios: $(SCENARIO_SOURCES) tests/scenarios/scenario.h tests/cases/case.h kernels/samples.cl
	@mkdir -p $$(@D)
	$$(CC) $$(PROGRAM_FLAGS) $$(FORM_$1) $(SCENARIO_SOURCES) $$(OPENCL) -o $$@
TEST_PROGRAMS += $(addprefix $(TESTS)/$1/,$(CASES) scenarios)
endef
$(foreach form,faulty fixed,$(eval $(call FORM_RULES,$(form))))

PROGRAMS := $(TESTS)/programs
LIBRARY_PROGRAMS := fake_driver $(patsubst tests/programs/%.c,%,$(wildcard tests/programs/lib*.c))
PLAIN_PROGRAMS := $(filter-out $(LIBRARY_PROGRAMS),$(basename $(notdir $(wildcard tests/programs/*.c tests/programs/*.cpp))))
TEST_PROGRAMS += $(LIBRARY_PROGRAMS:%=$(PROGRAMS)/%.so) $(PLAIN_PROGRAMS:%=$(PROGRAMS)/%)

$(PROGRAMS)/%.so: tests/programs/%.c $(wildcard tests/programs/*.h)
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(WARNINGS) -shared -fPIC $< -Wl,--as-needed $(OPENCL) -o $@
$(PROGRAMS)/%: tests/programs/%.c $(wildcard tests/programs/*.h) tests/cases/case.h
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(WARNINGS) $< -Wl,--as-needed $(OPENCL) -o $@
$(PROGRAMS)/%: tests/programs/%.cpp tests/cases/case.h
	@mkdir -p $(@D)
	$(CXX) $(PROGRAM_FLAGS) $(WARNINGS) $< $(OPENCL) -o $@

$(PROGRAMS)/lost_error: $(patsubst %,$(BUILD)/command/%.c.o,tests/programs/lost_error \
    $(addprefix shim/,record/ledger base/linker base/options base/output base/process base/text))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

# Tables of tests leave out what does not matter.
$(BUILD)/command/tests/%.o: COMMON_FLAGS += -Wno-missing-field-initializers

# The library's pure parts are also tested directly.
UNIT_SOURCES := $(SHARED_SOURCES) $(addprefix shim/,base/arena.c base/arena_copies.c base/linker.c base/lock.c base/output.c base/intervals.c base/peek.c host/heap.c \
    model/checksum.c tools/guard/pages.c checks/build_log.c) tracer/analysis/durations.c tracer/support.c
$(TESTS)/run: $(patsubst %,$(BUILD)/command/%.o,$(wildcard tests/suites/*.c) $(UNIT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $$(pkg-config --libs check jansson) -o $@

$(TESTS)/run-clients: $(patsubst %,$(BUILD)/command/%.o,$(wildcard tests/clients/*.c))
$(TESTS)/run-sanitized: $(BUILD)/command/tests/sanitized/sanitized.c.o
$(TESTS)/run-clients $(TESTS)/run-sanitized: $(patsubst %,$(BUILD)/command/%.o,tests/suites/harness.c shim/base/text.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $$(pkg-config --libs check jansson) -o $@

$(TESTS)/rotate: tests/demo/rotate.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_FLAGS) $(WARNINGS) $< $(OPENCL) -o $@

BENCHMARKS := $(patsubst tests/bench/%.c,$(TESTS)/%,$(wildcard tests/bench/*.c))
$(TESTS)/workloads: BENCHMARK_FLAGS := -fno-builtin
$(BENCHMARKS): $(TESTS)/%: tests/bench/%.c tests/cases/case.h $(wildcard kernels/*.cl)
	@mkdir -p $(@D)
	$(CC) -O2 -g -D_GNU_SOURCE -Ishim $(BENCHMARK_FLAGS) $(WARNINGS) $< $(OPENCL) -o $@

FUZZ_TARGETS := trace options suppressions build_log
FUZZED_SOURCES := $(filter-out tracer/main.c,$(TRACER_SOURCES)) shim/checks/build_log.c
FUZZ_SECONDS ?= 60
TEST_PROGRAMS += $(FUZZ_TARGETS:%=$(TESTS)/replay/%)

$(TESTS)/fuzzed.a: $(FUZZED_SOURCES:%=$(BUILD)/command/%.o)
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) rc $@ $^
$(TESTS)/replay/%: $(BUILD)/command/tests/fuzz/%.c.o $(BUILD)/command/tests/fuzz/replay.c.o $(TESTS)/fuzzed.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBRARIES) -o $@
$(TESTS)/fuzz/%: $(BUILD)/command/tests/fuzz/%.c.o $(TESTS)/fuzzed.a
	@mkdir -p $(@D)/$*-corpus
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(TRACER_LIBRARIES) -o $@
.SECONDARY:

.PHONY: test-aarch64 test-programs test test-clients test-sanitized fuzz bench demo
test-programs: all $(TEST_PROGRAMS) $(TESTS)/run

test:
	@$(MAKE_IN_PARALLEL) test-programs
	$(TESTS)/run

test-clients:
	@$(call INSTALL,$(CLIENT_PACKAGES))
	@$(MAKE_IN_PARALLEL) test-programs $(TESTS)/run-clients
	$(TESTS)/run-clients

# The library's own logic, under each sanitizer's runtime, and with only its lock rules asserted.
SEAMS := arena_allocate arena_free lock_suspend lock_resume pthread_create
SANITIZED = $(MAKE_IN_PARALLEL) BUILD=$(BUILD)/$1 LTO= CFLAGS='-O1 -g -DASSERT_LOCK_RULES $2' $(BUILD)/$1/libclsan.so \
    EXTRA_SOURCES=tests/sanitized/seams.c \
    LDFLAGS='-Wl,--version-script=tests/sanitized/exports.map $(SEAMS:%=-Wl,--wrap=%)' && cp $(BUILD)/clsan $(HELPERS) $(BUILD)/$1
# The rewriter frees nothing. stb's hash shifts into the sign bit.
SANITIZED_REWRITER = $(MAKE_IN_PARALLEL) BUILD=$(BUILD)/rewriter $(BUILD)/rewriter/clsan-rewrite \
    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize=shift-base -fno-sanitize-recover=all'
FUZZ_REWRITER = cd $(BUILD)/rewriter && ASAN_OPTIONS=detect_leaks=0 python3 $(CURDIR)/tests/fuzz/kernels.py ./clsan-rewrite $(LLVM)/bin/clang
test-sanitized:
	@$(MAKE_IN_PARALLEL) test-programs $(TESTS)/run-sanitized
	@$(SANITIZED_REWRITER)
	$(FUZZ_REWRITER) 1 -100
	@$(call SANITIZED,asan,-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
	@$(call SANITIZED,tsan,-fsanitize=thread)
	@$(MAKE_IN_PARALLEL) BUILD=$(BUILD)/locks LTO= CFLAGS='-O1 -g -DASSERT_LOCK_RULES' $(BUILD)/locks/libclsan.so
	@cp $(BUILD)/clsan $(HELPERS) $(BUILD)/locks
	$(TESTS)/run-sanitized
	LIBRARY_UNDER_TEST=$(abspath $(BUILD))/locks/libclsan.so CK_RUN_SUITE=scenarios $(TESTS)/run

test-aarch64:
	@$(call INSTALL,g++-aarch64-linux-gnu mmdebstrap qemu-user-static)
	@$(MAKE_IN_PARALLEL) all $(TESTS)/run
	tests/aarch64/run $(BUILD)

# An input that fails is left in build/fuzz/. Once the fault is mended, it belongs in tests/fuzz/corpus/.
fuzz:
	@$(call INSTALL,libclang-rt-dev)
	@$(MAKE_IN_PARALLEL) BUILD=$(BUILD)/fuzz CC=clang WARNINGS=-w $(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/%) \
	    CFLAGS='-O1 -g -DWINDOW=16 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow,shift-base -fno-sanitize-recover=all'
	for target in $(FUZZ_TARGETS); do $(BUILD)/fuzz/tests/fuzz/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -close_fd_mask=3 -artifact_prefix=$(BUILD)/fuzz/$$target- $(BUILD)/fuzz/tests/fuzz/$$target-corpus \
	    tests/fuzz/corpus/$$target || exit; done
	@$(SANITIZED_REWRITER)
	$(FUZZ_REWRITER) $$(date +%s) $(FUZZ_SECONDS)

bench:
	@$(MAKE_IN_PARALLEL) all $(BENCHMARKS)
	python3 tests/bench/run.py --build $(BUILD) $(ONLY)

demo:
	@$(MAKE_IN_PARALLEL) all $(TESTS)/rotate
	@rm -rf $(BUILD)/demo
	$(BUILD)/clsan run --trace-dir=$(BUILD)/demo -- $(TESTS)/rotate kernels/rotate.cl; test $$? = 66
	$(BUILD)/clsan report $(BUILD)/demo
