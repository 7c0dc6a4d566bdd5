$(eval $(call suite,gen/tools/gen,$(LIBTOOLS) $(LIBGRAMMAR)))

test-gen-tools-gen: $(SOLDER)
