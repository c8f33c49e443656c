BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra $(if $(CI),-Werror)
COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -Ishim $(WARNINGS) -fno-strict-aliasing
DEPENDENCY_FLAGS = -MMD -MP

SHIM_SOURCES := $(wildcard shim/*/*.c shim/*/*.S)
# What the command shares with the library.
SHARED_SOURCES := shim/base/text.c shim/base/options.c shim/api/names.c shim/record/values.c
TRACER_SOURCES := $(wildcard tracer/*.c) $(SHARED_SOURCES)
TRACER_LIBRARIES := -ldw -lelf -ljansson -liberty -lm

.PHONY: all clean deps
all: $(BUILD)/libclsan.so $(BUILD)/clsan

# The hooks must not be turned into calls to one another, as malloc and memset into calloc.
$(BUILD)/library/%.o: %
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(DEPENDENCY_FLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -fno-builtin-malloc -fno-builtin-free -c $< -o $@

$(BUILD)/libclsan.so: $(SHIM_SOURCES:%=$(BUILD)/library/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-z,now,-z,nodelete $^ -o $@

$(BUILD)/command/%.o: %
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(DEPENDENCY_FLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/clsan: $(TRACER_SOURCES:%=$(BUILD)/command/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
