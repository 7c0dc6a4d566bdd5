# The module that `solder exec` and `solder test` load, so that the command itself needs no ggml.

EXEC_MODULE  := $(MODULES)/solder-exec.so
EXEC_OBJECTS := $(call objects,$(wildcard runtime/ggml/exec/*.c))

$(EXEC_OBJECTS): INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden
$(EXEC_OBJECTS): | $(BUILD)/rules/fusion.h

$(EXEC_MODULE): $(EXEC_OBJECTS) $(LIBKERNELS) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(MODULE_GGML_LIBS) -pthread

ifdef HAVE_GGML
$(SOLDER): | $(EXEC_MODULE)
endif
