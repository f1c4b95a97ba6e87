AM_CPPFLAGS = -include config.h -I$(top_srcdir)/src $(COMPAT_CPPFLAGS) $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
LDADD = libpodmutator.a $(DEPS_LIBS) -lm

# Everything but main() is in one library, which the tests link too.
noinst_LIBRARIES = libpodmutator.a
libpodmutator_a_SOURCES =

# Each layer's local.am adds its sources and its Check suites.
unit_suites =
EXTRA_DIST =
CLEANFILES =

include src/base/local.am
include src/json/local.am
include src/yaml/local.am
include src/pod/local.am
include src/cel/local.am
include src/policy/local.am
include src/engine/local.am
include src/net/local.am
include src/kube/local.am
include src/cache/local.am
include src/webhook/local.am
include src/controller/local.am
include src/operator/local.am
include src/cli/local.am
include tests/bench/local.am

if HAVE_CHECK
check_PROGRAMS = tests/unit/run
tests_unit_run_SOURCES = tests/unit/run.c tests/unit/suite.h $(unit_suites)
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -I$(top_srcdir)/tests/unit \
	-DSOURCE_DIR='"$(abs_top_srcdir)"'
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)
TESTS = tests/unit/run
endif

# kubectl finds the commands under this name, as `kubectl podmutator`.
install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && rm -f kubectl-podmutator && $(LN_S) podmutator kubectl-podmutator

uninstall-hook:
	rm -f "$(DESTDIR)$(bindir)/kubectl-podmutator"

installcheck-local:
	cd / && "$(DESTDIR)$(bindir)/podmutator" --version
	cd / && "$(DESTDIR)$(bindir)/kubectl-podmutator" --version
	test -f "$(DESTDIR)$(man1dir)/podmutator.1"
	test -f "$(DESTDIR)$(completiondir)/podmutator"
	test -f "$(DESTDIR)$(zshcompletiondir)/_podmutator"
	test -f "$(DESTDIR)$(fishcompletiondir)/podmutator.fish"
	PATH="$(DESTDIR)$(bindir):$$PATH" kubectl_complete-podmutator ren | grep render

# The tarball can do all that a clone can.
EXTRA_DIST += .ci .clang-format .clang-tidy .dockerignore .flake8 CHANGELOG.md CONTRIBUTING.md \
	Dockerfile README.md config crds docs examples hack pytest.ini

# EXTRA_DIST would take the build tree's tests/ too. A build in the source tree leaves files there.
dist-hook:
	chmod -R u+w "$(distdir)"
	cp -R "$(srcdir)/tests" "$(distdir)"
	chmod -R u+w "$(distdir)"
	find "$(distdir)" \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
		-prune -exec rm -rf {} +
	cd "$(distdir)" && rm -f $(EXTRA_PROGRAMS) tests/unit/run tests/unit/run.log tests/unit/run.trs
