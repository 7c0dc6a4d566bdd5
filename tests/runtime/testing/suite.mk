# These tests run the command, since the library is only whole together with generated code.
$(eval $(call suite,runtime/testing,$(LIBGRAMMAR)))
test-runtime-testing: $(SOLDER) $(BUILD)/lib/pkgconfig/solder-testing.pc

$(BUILD)/obj/tests/runtime/testing/%.o: INCLUDES += -DOWN_BUILD_FLAGS='"$(SANITIZE)"'
TIDY_FLAGS += -DOWN_BUILD_FLAGS='""'
