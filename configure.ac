AC_PREREQ([2.69])
AC_INIT([podmutator], [0.1.0])
AC_CONFIG_SRCDIR([src/base/memory.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
# Without it, a 32-bit program can't list a folder on a file system with large inode numbers.
AC_SYS_LARGEFILE
AC_PROG_LN_S
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])

# libevent_openssl loads libevent_core. The all-in-one libevent would be a second copy of that.
PKG_CHECK_MODULES([DEPS], [libcurl >= 7.81 json-c >= 0.15 yaml-0.1 >= 0.2.2 openssl >= 3.0
                           libevent_extra libevent_core >= 2.1.12 libevent_openssl libpcre2-8 >= 10.39])
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

# Only src/base/system.c and src/base/compat depend on these.
AC_CHECK_FUNCS([malloc_trim mallopt posix_spawn_file_actions_addclosefrom_np])
AC_CHECK_DECLS([CLOCK_BOOTTIME, TCP_USER_TIMEOUT, TCP_RXT_CONNDROPTIME], [], [],
               [[#include <netinet/tcp.h>
                 #include <time.h>]])
AC_CHECK_HEADER([sys/queue.h], [], [AC_SUBST([COMPAT_CPPFLAGS], ['-I$(top_srcdir)/src/base/compat'])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR_CFLAGS], [-Werror])])

AC_ARG_ENABLE([sanitizers],
              [AS_HELP_STRING([--enable-sanitizers], [build with ASan, LeakSanitizer and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [AC_SUBST([SANITIZER_CFLAGS],
                ['-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
