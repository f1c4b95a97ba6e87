FROM docker.io/library/debian:bookworm-slim AS build

# The upgrade matters: the final image's libraries are copied from this stage.
RUN apt-get update \
 && apt-get upgrade -y \
 && apt-get install -y --no-install-recommends autoconf automake dpkg-dev gcc libc6-dev make \
        pkg-config libcurl4-openssl-dev libevent-dev libjson-c-dev libpcre2-dev libssl-dev \
        libyaml-dev

WORKDIR /source
COPY . .

# Debian's full hardening: PIE, full RELRO, stack protector, _FORTIFY_SOURCE and format checks.
# The binary is stripped, so debug information would only slow the build.
ENV DEB_BUILD_MAINT_OPTIONS=hardening=+all DEB_CFLAGS_MAINT_APPEND=-fstack-clash-protection \
    DEB_CFLAGS_MAINT_STRIP=-g
RUN eval "$(dpkg-buildflags --export=sh)" \
 && autoreconf --install \
 && ./configure --disable-dependency-tracking \
 && make -j"$(nproc)" podmutator \
 && install -D --strip podmutator /image/usr/bin/podmutator \
 && hack/lib/copy-libraries /image/usr/bin/podmutator /image

FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title=podmutator \
      org.opencontainers.image.description="Applies PodMutationPolicy resources to Kubernetes pods"
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["/usr/bin/podmutator"]
CMD ["run"]
