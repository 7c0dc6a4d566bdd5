# <solder/ggml.h>. It leaves ggml's symbols to whoever links it.

LIBSOLDER_GGML := $(BUILD)/libsolder-ggml.a

$(LIBSOLDER_GGML): $(call objects,$(wildcard runtime/ggml/backend/*.c))
$(BUILD)/obj/runtime/ggml/backend/%.o: INCLUDES += $(GGML_CFLAGS)

ifdef HAVE_GGML
$(SOLDER): | $(BUILD)/lib/libsolder-ggml.a
endif
