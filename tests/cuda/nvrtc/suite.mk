ifdef HAVE_CUDA
$(eval $(call suite,cuda/nvrtc,$(RULE_LIBRARY) $(filter-out %/specializer.o,$(SPECIALIZER)) \
    $(LIBSOLDER_JSON) $(LIBSOLDER),$(SPECIALIZER_LIBS) $(JANSSON_LIBS)))
endif
