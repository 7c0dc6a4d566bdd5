# The parts of libsolder-cuda that need neither a GPU nor a toolkit. tests/cuda has the rest.
$(eval $(call suite,runtime/device/cuda,$(call objects,$(patsubst %,runtime/device/cuda/%.c,choose layout node table workspaces)) \
                                 $(RULE_LIBRARY) $(LIBSOLDER_JSON) $(LIBSOLDER) $(LIBGRAMMAR), \
                                 $$(JANSSON_LIBS) -lm))
