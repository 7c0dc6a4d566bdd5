# The compiler, the tools that put rules and graphs together, and the command.

LIBGEN   := $(BUILD)/libgen.a
LIBTOOLS := $(BUILD)/libtools.a
BOOT     := $(BUILD)/solder-boot
SOLDER   := $(BUILD)/solder

# $(call objects_under,FOLDER): for each C file in it, at any depth.
objects_under = $(call objects,$(filter $(1)/%,$(C_FILES)))

# What lies in a folder named `plugin` is built into a module that is loaded, and not linked.
PLUGIN_SOURCES := $(foreach file,$(filter gen/%,$(C_FILES)),$(if $(findstring /plugin/,$(file)),$(file)))

TOOL_OBJECTS := $(call objects_under,gen/tools)
CLI_OBJECTS  := $(call objects_under,gen/cli)

$(LIBGEN): $(filter-out $(TOOL_OBJECTS) $(CLI_OBJECTS),$(call objects_under,gen)) \
           $(call objects,$(BUILD)/gen/glsl_library.c)
$(LIBTOOLS): $(filter-out $(call objects,$(PLUGIN_SOURCES)),$(TOOL_OBJECTS)) \
             $(call objects,$(BUILD)/gen/page_style.c $(BUILD)/gen/own_memory.c runtime/testing/reuse.c)

# $(call text_as_c,NAME,FILE) prints the definition of a string that holds the file.
text_as_c = echo 'const unsigned char $(1)[] = {'; od -An -v -tu1 $(2) | sed 's/[0-9][0-9]*/&,/g'; echo '0};'

$(BUILD)/gen/page_style.c: gen/tools/plan/pictures/page.css
	@mkdir -p $(@D)
	{ $(call text_as_c,PAGE_STYLE,$<); } >$@

$(BUILD)/gen/own_memory.c: gen/tools/exec/cpu/plugin/own_memory.c
	@mkdir -p $(@D)
	{ $(call text_as_c,OWN_MEMORY,$<); } >$@

$(BUILD)/gen/glsl_library.c: gen/target/vulkan/solder.glsl
	@mkdir -p $(@D)
	{ $(call text_as_c,GLSL_LIBRARY,$<); } >$@

$(BUILD)/obj/gen/tools/compile/compile.o: INCLUDES += -DSANITIZER_FLAGS='"$(SANITIZE)"'
TIDY_FLAGS += -DSANITIZER_FLAGS='""'

$(BUILD)/obj/gen/tools/preload/%.o: INCLUDES += -D_GNU_SOURCE
$(BUILD)/tidy/gen/tools/preload/%.ok: TIDY_FLAGS += -D_GNU_SOURCE

$(BUILD)/obj/gen/tools/test/program.o: INCLUDES += -DTESTING_LIBRARIES='"$(JANSSON_LIBS) $(CHECK_LIBS)"'
TIDY_FLAGS += -DTESTING_LIBRARIES='""'

# The first stage has no rules built in. rules/build.mk runs it.
BOOT_OBJECTS := $(call objects,$(patsubst %,gen/cli/%.c,main cli options boot gen) \
                               $(patsubst %,gen/tools/%.c,system/files system/home system/process \
                                                          compile/stubs compile/cache compile/spirv)) \
                $(call objects_under,gen/tools/gen)
$(BOOT): $(BOOT_OBJECTS) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER)
	$(LINK) -lm

# Compiled rules are loaded into the command and call its runtime, so it holds and exports it all.
RULE_LIBRARY := $(BUILD)/librules.a
$(SOLDER): $(filter-out %/boot.o,$(CLI_OBJECTS)) $(RULE_LIBRARY) $(LIBTOOLS) $(LIBGEN) \
           $(LIBGRAMMAR) $(LIBSOLDER_JSON) $(LIBSOLDER)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $(filter-out $(LIBSOLDER),$^) \
	    -Wl,--whole-archive $(LIBSOLDER) -Wl,--no-whole-archive \
	    '-Wl,--export-dynamic-symbol=solder_*' $(JANSSON_LIBS) -pthread -ldl -lm

# The build folder is laid out as an install prefix is; see gen/tools/system/home.h. A folder that
# adds a library for generated programs says `$(SOLDER): | $(BUILD)/lib/NAME.a`.
$(SOLDER): | $(patsubst runtime/%,$(BUILD)/%,$(wildcard runtime/include/solder/*.h runtime/include/solder/*/*.h)) \
             $(patsubst $(BUILD)/%,$(BUILD)/lib/%,$(LIBSOLDER) $(LIBSOLDER_JSON) $(LIBSOLDER_TESTING))

$(BUILD)/include/%.h: runtime/include/%.h
	@mkdir -p $(@D)
	@cp $< $@

# What `gen --standalone` merges.
STANDALONE_SOURCES := $(wildcard $(patsubst %,runtime/%/*.[ch],base graph plan host/ggml))
$(BUILD)/src/solder: $(STANDALONE_SOURCES) $(addsuffix .,$(sort $(dir $(STANDALONE_SOURCES))))
	@rm -rf $@ && mkdir -p $@ && cp --parents $(STANDALONE_SOURCES) $@
$(SOLDER): | $(BUILD)/src/solder

$(BUILD)/lib/%.a: $(BUILD)/%.a
	@mkdir -p $(@D)
	@cp $< $@

all: $(SOLDER)
