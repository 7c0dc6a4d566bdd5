$(eval $(call suite,gen/tools,$(LIBTOOLS) $(LIBGEN) $(LIBGRAMMAR),-ldl -lm))
