# `make` lays out $(BUILD) as an install prefix, and `make install` copies whatever is there. This
# file adds what only an installation needs, and `make dist`.

PREFIX ?= /usr/local

VERSION := $(shell sed -n 's/.*define SOLDER_VERSION "\(.*\)"/\1/p' runtime/include/solder/base.h)

# Raise it when a program that was linked with an earlier release would break.
SOVERSION := 0

FILL_IN = mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/; s/@SOVERSION@/$(SOVERSION)/' $< >$@

# ---- Libraries ----

LIBRARIES := solder solder-json $(if $(HAVE_GGML),solder-ggml) $(if $(HAVE_CUDA),solder-cuda) \
             $(if $(HAVE_VULKAN),solder-vulkan)
SHARED    := $(LIBRARIES:%=$(BUILD)/lib/lib%.so.$(VERSION))

# A library exports those of its functions that an installed header declares.
PUBLIC_HEADERS := $(wildcard runtime/include/solder/*.h)
$(SHARED:$(BUILD)/lib/%.so.$(VERSION)=$(BUILD)/%.map): %.map: %.a $(PUBLIC_HEADERS) .package/exports.sh
	.package/exports.sh $< $(PUBLIC_HEADERS) >$@

$(SHARED): $(BUILD)/lib/%.so.$(VERSION): $(BUILD)/%.a $(BUILD)/%.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ -shared -Wl,-soname,$*.so.$(SOVERSION) \
	    -Wl,--version-script,$(BUILD)/$*.map -Wl,--whole-archive $< -Wl,--no-whole-archive \
	    $(NEEDED_BY_$*) -pthread -lm
	@ln -sf $(@F) $(@D)/$*.so.$(SOVERSION)
	@ln -sf $*.so.$(SOVERSION) $(@D)/$*.so

# An optional library calls internal functions of the core, which the shared one does not export.
# It takes a private copy of those from the archive; the core has no state that two could split.
SHARED_CORE := $(BUILD)/lib/libsolder.so.$(VERSION)
WITH_CORE   := $(SHARED_CORE) $(LIBSOLDER) '-Wl,-rpath,$$ORIGIN'
$(filter-out $(SHARED_CORE),$(SHARED)): $(SHARED_CORE)

NEEDED_BY_libsolder-json = $(WITH_CORE) $(JANSSON_LIBS)
NEEDED_BY_libsolder-ggml = $(WITH_CORE)
NEEDED_BY_libsolder-cuda = $(WITH_CORE) $(CUDA_LIBS)
NEEDED_BY_libsolder-vulkan = $(WITH_CORE) $(VULKAN_LIBS)

# ---- What describes them ----

PKG_CONFIG_FILES := $(patsubst %,$(BUILD)/lib/pkgconfig/%.pc,$(LIBRARIES) solder-testing)
CMAKE_FILES      := $(patsubst .package/%,$(BUILD)/lib/cmake/solder/%,$(wildcard .package/*.cmake))
MAN_PAGE         := $(BUILD)/share/man/man1/solder.1

$(PKG_CONFIG_FILES): $(BUILD)/lib/pkgconfig/%: .package/% runtime/include/solder/base.h
	@$(FILL_IN)

$(CMAKE_FILES): $(BUILD)/lib/cmake/solder/%: .package/% runtime/include/solder/base.h
	@$(FILL_IN)

$(MAN_PAGE): .package/man.sh $(SOLDER)
	@mkdir -p $(@D)
	$^ >$@

all: $(SHARED) $(LIBRARIES:%=$(BUILD)/lib/lib%.a) $(PKG_CONFIG_FILES) $(CMAKE_FILES) $(MAN_PAGE)

# ---- Installing ----

.PHONY: install uninstall dist

# Passed in the environment, so that no character of it needs quoting.
install uninstall: export DESTINATION = $(DESTDIR)$(PREFIX)

install: all
	.package/uninstall.sh "$$DESTINATION"
	.package/install.sh $(BUILD) "$$DESTINATION"

uninstall:
	.package/uninstall.sh "$$DESTINATION"

# ---- The release tarball ----

TARBALL := $(BUILD)/solder-$(VERSION).tar.gz

dist: $(addprefix $(BUILD)/grammar/,lexer.c parser.c parser.h)
	.package/dist.sh $(TARBALL) $^ grammar/lexer.re grammar/parser.y
