# libsolder needs only libc and pthreads; each optional library is linked separately.

LIBSOLDER      := $(BUILD)/libsolder.a
LIBSOLDER_JSON := $(BUILD)/libsolder-json.a

$(LIBSOLDER): $(call objects,$(wildcard $(patsubst %,runtime/%/*.c,base graph plan verify sched device/cpu device/gpu)))
$(LIBSOLDER_JSON): $(call objects,$(wildcard runtime/json/*.c))

all: $(LIBSOLDER) $(LIBSOLDER_JSON)

# What generated tests link, beside Check.
LIBSOLDER_TESTING := $(BUILD)/libsolder-testing.a
$(LIBSOLDER_TESTING): $(call objects,$(wildcard runtime/testing/*.c))
