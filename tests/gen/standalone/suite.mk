$(eval $(call suite,gen/standalone,$(LIBTOOLS) $(LIBGRAMMAR)))

test-gen-standalone: $(SOLDER)
