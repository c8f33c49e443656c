BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra $(if $(CI),-Werror)
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -Ishim -Itracer $(WARNINGS) -fno-strict-aliasing -fsigned-char
# They hold however BUILD is spelt.
DEPENDENCY_FLAGS = -MMD -MP -MT '$$(BUILD)$(@:$(BUILD)%=%)'

SHIM_SOURCES := $(wildcard shim/*/*.c shim/*/*/*.c shim/*/*.S) $(EXTRA_SOURCES)
# What the command shares with the library.
SHARED_SOURCES := shim/base/text.c shim/base/options.c shim/api/names.c shim/record/values.c \
    shim/finding/rules.c shim/finding/suppressions.c
TRACER_SOURCES := $(filter-out tracer/rewrite/% tracer/rehearse/% tracer/replay/%,$(wildcard tracer/*.c tracer/*/*.c)) $(SHARED_SOURCES)
TRACER_LIBRARIES := -ldw -lelf -ljansson -liberty -lresolv -lm

# Without clang the rewriter is left out, and the checks that need it stand down.
LLVM ?= $(lastword $(patsubst %/include/clang-c/Index.h,%,$(sort $(wildcard /usr/lib/llvm-*/include/clang-c/Index.h))))
HAS_CLANG := $(wildcard $(LLVM)/include/clang-c/Index.h)
HELPERS := $(BUILD)/clsan-rehearse $(BUILD)/clsan-replay $(if $(HAS_CLANG),$(BUILD)/clsan-rewrite)
REWRITER_SOURCES := $(wildcard tracer/rewrite/*.c tracer/rewrite/*/*.c) tracer/support.c \
    $(addprefix shim/base/,cache.c text.c tokens.c)
REWRITER_FLAGS = -isystem $(LLVM)/include -DCLANG_PATH='"$(LLVM)/bin/clang"' \
    -DCLANG_HEADERS='"$(dir $(firstword $(wildcard $(LLVM)/lib/clang/*/include/opencl-c-base.h)))"'

PACKAGES := clang libclang-dev gcc g++ libc6-dev pkg-config opencl-headers ocl-icd-opencl-dev pocl-opencl-icd libunwind-dev libdw-dev \
    libiberty-dev libjansson-dev libstb-dev check python3-pyopencl python3-yaml
CLIENT_PACKAGES := chromium clblast-tests clinfo clpeak default-jdk-headless ffmpeg gdb git golang-go groff-base hashcat libjemalloc2 libtcmalloc-minimal4 oclgrind \
    libviennacl-dev openmpi-bin piglit python-pyopencl-doc python3-mako python3-opencv python3-pytest valgrind
LINT_PACKAGES := clang-format clang-tidy eslint flake8 golang-go mypy node-typescript shellcheck

# Installs those of the packages in $1 that are missing.
INSTALL = missing=$$(for name in $1; do dpkg-query -Wf '$${Status}\n' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
    as_root=$$(test "$$(id -u)" = 0 || echo sudo); \
    test -z "$$missing" || { $$as_root apt-get update && \
    $$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }
MAKE_IN_PARALLEL = $(MAKE) -s -j$$(nproc)

.PHONY: all clean deb deps docs install lint uninstall
all: $(BUILD)/libclsan.so $(BUILD)/clsan $(HELPERS)

# The hooks must not be turned into calls to one another, as malloc and memset into calloc.
LIBRARY_FLAGS = -fPIC -fvisibility=hidden -fno-plt -fno-builtin-malloc -fno-builtin-free $(LTO)
LTO ?= -flto=auto

$(BUILD)/library/%.o: %
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(DEPENDENCY_FLAGS) $(CFLAGS) $(LIBRARY_FLAGS) -c $< -o $@

$(BUILD)/library/shim/tools/inspect/summaries.c.o: kernels/summary.cl
$(BUILD)/library/shim/tools/capture/program.c.o: $(wildcard tracer/replay/*.h)

$(BUILD)/libclsan.so: $(SHIM_SOURCES:%=$(BUILD)/library/%.o)
	$(CC) $(WARNINGS) $(CFLAGS) $(LIBRARY_FLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-z,now,-z,nodelete $^ -o $@

$(BUILD)/command/%.o: %
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(DEPENDENCY_FLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/command/tracer/export/html.c.o: tracer/export/page.css tracer/export/page.js

$(BUILD)/clsan: $(TRACER_SOURCES:%=$(BUILD)/command/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBRARIES) -o $@

$(BUILD)/command/tracer/rewrite/%.o: COMMON_FLAGS += $(REWRITER_FLAGS)
$(BUILD)/command/tracer/rewrite/checked_program.c.o: $(wildcard kernels/checks/*.cl)

$(BUILD)/clsan-rewrite: $(REWRITER_SOURCES:%=$(BUILD)/command/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -L$(LLVM)/lib -lclang -lm -o $@

$(BUILD)/clsan-rehearse: $(patsubst %,$(BUILD)/command/%.c.o,tracer/rehearse/main tracer/support shim/base/text)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

$(BUILD)/clsan-replay: $(patsubst %,$(BUILD)/command/%.c.o,tracer/replay/main tracer/support shim/base/text shim/base/tokens shim/api/names)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lOpenCL -lm -o $@

deps:
	@$(call INSTALL,$(PACKAGES))

docs: $(BUILD)/clsan
	$(BUILD)/clsan manual rules >docs/rules.md
	$(BUILD)/clsan manual commands >docs/commands.md

PREFIX ?= /usr/local
INSTALLED := bin/clsan bin/clsan-rehearse bin/clsan-replay bin/clsan-rewrite lib/libclsan.so share/man/man1/clsan.1 share/bash-completion/completions/clsan \
    share/doc/clsan/copyright
CLANG_PACKAGES = $(patsubst llvm%,$(COMMA) clang%,$(notdir $(LLVM)))$(patsubst llvm%,$(COMMA) libclang1%,$(notdir $(LLVM)))
COMMA := ,
VERSION := $(shell sed -n 's/.*CLSAN_VERSION "\(.*\)"/\1/p' shim/base/common.h)

.DELETE_ON_ERROR:
$(BUILD)/clsan.1: $(BUILD)/clsan
	$< manual man >$@
$(BUILD)/clsan.bash: $(BUILD)/clsan
	$< manual bash >$@

install deb: all $(BUILD)/clsan.1 $(BUILD)/clsan.bash

install:
	install -D -m 755 -t '$(DESTDIR)$(PREFIX)/bin' $(BUILD)/clsan $(HELPERS)
	install -D -m 644 $(BUILD)/libclsan.so '$(DESTDIR)$(PREFIX)/lib/libclsan.so'
	install -D -m 644 $(BUILD)/clsan.1 '$(DESTDIR)$(PREFIX)/share/man/man1/clsan.1'
	install -D -m 644 $(BUILD)/clsan.bash '$(DESTDIR)$(PREFIX)/share/bash-completion/completions/clsan'
	install -D -m 644 LICENSE '$(DESTDIR)$(PREFIX)/share/doc/clsan/copyright'

uninstall:
	rm -f $(foreach file,$(INSTALLED),'$(DESTDIR)$(PREFIX)/$(file)')
	rm -df '$(DESTDIR)$(PREFIX)/share/doc/clsan'

deb:
	rm -rf $(BUILD)/package
	@$(MAKE) -s install DESTDIR=$(BUILD)/package PREFIX=/usr
	install -d -m 755 $(BUILD)/package/DEBIAN
	printf '%s\n' 'Package: clsan' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
	    'Maintainer: The clsan maintainers' 'Section: devel' 'Priority: optional' \
	    "Depends: libc6 (>= $$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libunwind8, libdw1, libelf1, libjansson4, ocl-icd-libopencl1 | libopencl1" \
	    'Recommends: pocl-opencl-icd | opencl-icd$(if $(HAS_CLANG),$(CLANG_PACKAGES))' \
	    'Description: sanitizer and flight recorder for OpenCL' \
	    ' Preloaded into an unmodified program, clsan names its OpenCL mistakes and traces its commands.' \
	    >$(BUILD)/package/DEBIAN/control
	dpkg-deb --root-owner-group --build $(BUILD)/package $(BUILD)

C_FILES = $(shell find shim tracer tests -name '*.[ch]' -o -name '*.cpp')
PYTHON_FILES = $(shell find tests -name '*.py')

# Programs with a deliberate fault are linted in their correct form.
lint:
	@$(call INSTALL,$(LINT_PACKAGES))
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $$(nproc) -I FILE clang-tidy --quiet FILE -- $(COMMON_FLAGS) \
	    $(REWRITER_FLAGS) -w -DFIXED
	printf '%s\n' $(filter %.cpp,$(C_FILES)) | xargs -P $$(nproc) -I FILE clang-tidy --quiet FILE -- -w -DFIXED
	flake8 --max-line-length 120 $(PYTHON_FILES)
	mypy --ignore-missing-imports --cache-dir $(BUILD)/mypy $(PYTHON_FILES)
	test -z "$$(gofmt -l tests)" && GOCACHE=$(abspath $(BUILD))/go go vet tests/clients/recover.go
	shellcheck .ci/run tests/aarch64/run
	NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --config .eslintrc.json tracer/export/page.js tests/clients/page_test.js
	tsc --noEmit --allowJs --checkJs --strict --target es2020 --lib es2020,dom,dom.iterable tracer/export/page.js

include tests/tests.mk

clean:
	rm -rf $(BUILD)

-include $(wildcard $(foreach part,library command,$(addprefix $(BUILD)/$(part)/,*/*.d */*/*.d */*/*/*.d)))
