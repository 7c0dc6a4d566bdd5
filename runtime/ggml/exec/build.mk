# The module that `solder exec` and `solder test` load, so that the command itself needs no ggml.

EXEC_MODULE  := $(BUILD)/lib/solder-exec.so
EXEC_OBJECTS := $(call objects,$(wildcard runtime/ggml/exec/*.c))

$(EXEC_OBJECTS): INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden -DGGML_HEADERS='"$(GGML_ROOT)/include"'
$(EXEC_OBJECTS): | $(BUILD)/rules/fusion.h
TIDY_FLAGS += -DGGML_HEADERS='""'

$(EXEC_MODULE): $(EXEC_OBJECTS) $(LIBKERNELS) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(GGML_LIBS) -pthread

ifdef HAVE_GGML
$(SOLDER): | $(EXEC_MODULE)
endif
