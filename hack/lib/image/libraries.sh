# shellcheck shell=bash disable=SC2034
# The Debian packages of the libraries that podmutator links with.

# The image builds a libcurl of its own.
LIBRARIES_BUT_CURL=(libevent-dev libjson-c-dev libpcre2-dev libssl-dev libyaml-dev)
DEBIAN_LIBRARIES=(libcurl4-openssl-dev "${LIBRARIES_BUT_CURL[@]}")
