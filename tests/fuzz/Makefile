# Builds the fuzz targets in the current folder. hack/fuzz runs it, with ROOT set to the checkout.
CC = clang
PACKAGES = libcurl json-c yaml-0.1 openssl libpcre2-8
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
CFLAGS = -std=gnu11 -O1 -gline-tables-only -Wall -Wextra -Wshadow -Werror $(SANITIZERS)
CPPFLAGS := -MMD -MP -D_GNU_SOURCE -DSOURCE_DIR='"$(ROOT)"' -I$(ROOT)/src \
	$(shell pkg-config --cflags $(PACKAGES))
LDLIBS := $(shell pkg-config --libs $(PACKAGES)) -lm

# Nothing that starts a program or opens a connection is here, so no input can make a target do so.
PRODUCT = $(addprefix src/,base/*.c json/*.c yaml/*.c pod/*.c cel/*.c cel/*/*.c \
	policy/*.c policy/*/*.c engine/*.c engine/*/*.c net/proxy_variables.c net/route.c \
	kube/framing.c kube/kubeconfig.c webhook/review.c webhook/policy_review.c \
	$(addprefix cli/testing/,absence.c likeness.c miss.c policy_test.c))
objects = $(patsubst $(ROOT)/%.c,%.o,$(wildcard $(addprefix $(ROOT)/,$1)))
LIBRARY = $(filter-out src/base/random.o,$(call objects,$(PRODUCT) tests/fuzz/support/*.c))
TARGETS = $(basename $(notdir $(call objects,tests/fuzz/*.c)))

vpath %.c $(ROOT)

all: $(TARGETS)

$(TARGETS): %: tests/fuzz/%.o library.a
	$(CC) $(SANITIZERS) -fsanitize=fuzzer -o $@ $(filter %.o,$^) library.a $(LDLIBS)

# Naming the object gets it linked, though nothing refers to it.
policy record review: tests/fuzz/support/mutator.o

library.a: $(LIBRARY)
	rm -f $@ && $(AR) cr $@ $^

# Only the product's coverage guides the search, and only that is counted. The stack's depth
# would vary from run to run.
src/%.o: CFLAGS += -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth

%.o: %.c
	mkdir -p $(@D) && $(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(LIBRARY:.o=.d) $(TARGETS:%=tests/fuzz/%.d)
