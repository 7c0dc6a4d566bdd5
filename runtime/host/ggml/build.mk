# <solder/ggml.h>. It leaves ggml's symbols to whoever links it.

LIBSOLDER_GGML := $(BUILD)/libsolder-ggml.a

$(LIBSOLDER_GGML): $(call objects,$(wildcard runtime/host/ggml/*.c))
$(BUILD)/obj/runtime/host/ggml/%.o: INCLUDES += $(GGML_CFLAGS)

ifdef HAVE_GGML
$(SOLDER): | $(BUILD)/lib/libsolder-ggml.a
endif
