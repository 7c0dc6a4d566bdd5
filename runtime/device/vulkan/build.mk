# libsolder-vulkan, where Vulkan's headers and loader are installed. Without them HAVE_VULKAN is
# empty, and all that needs it is left out.

VULKAN_LIBS := $(shell pkg-config --libs 'vulkan >= 1.3' 2>/dev/null)
HAVE_VULKAN := $(if $(VULKAN_LIBS),yes)
NO_VULKAN   := there are no headers of Vulkan 1.3; run make setup, or install libvulkan-dev

LIBSOLDER_VULKAN := $(BUILD)/libsolder-vulkan.a
VULKAN_SOURCES   := $(wildcard runtime/device/vulkan/*.c)

$(LIBSOLDER_VULKAN): $(call objects,$(VULKAN_SOURCES))

ifndef HAVE_VULKAN
NOT_TIDIED += $(VULKAN_SOURCES)
endif
