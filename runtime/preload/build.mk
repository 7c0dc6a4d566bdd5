# What `solder capture` and `solder run` load into a program. Nothing here links ggml, since the
# program brings its own.

PRELOAD        := $(BUILD)/lib/libsolder-preload.so
CAPTURE_MODULE := $(BUILD)/lib/solder-capture.so

$(BUILD)/obj/runtime/preload/%.o: INCLUDES += -D_GNU_SOURCE $(GGML_CFLAGS)
$(BUILD)/tidy/runtime/preload/%.ok: TIDY_FLAGS += -D_GNU_SOURCE

# A sanitizer's runtime must come first in a process, which it cannot in one that was built without.
$(PRELOAD) $(call objects,runtime/preload/hooks.c): SANITIZE :=
$(PRELOAD): $(call objects,runtime/preload/hooks.c)
	@mkdir -p $(@D)
	$(LINK) -shared -pthread -ldl

# The program may have a Solder of its own, whose symbols a module must not take.
$(CAPTURE_MODULE): $(call objects,runtime/preload/capture.c) $(RULE_LIBRARY) $(LIBSOLDER_GGML) \
                   $(LIBSOLDER_JSON) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic $(JANSSON_LIBS) -pthread -lm

ifdef HAVE_GGML
$(SOLDER): | $(PRELOAD) $(CAPTURE_MODULE)
endif
