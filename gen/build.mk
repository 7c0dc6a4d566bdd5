# The compiler. It needs nothing of the runtime.

LIBGEN := $(BUILD)/libgen.a

$(LIBGEN): $(call objects,$(filter-out gen/cli/% gen/tools/%,$(wildcard gen/*.c gen/*/*.c)))

all: $(LIBGEN)
