ifdef HAVE_CUDA
$(eval $(call suite,cuda/launch,$(LIBSOLDER_CUDA) $(LIBSOLDER),$(CUDA_LIBS)))
endif
