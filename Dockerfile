# The image's one recipe, which hack/release uses too. For another platform it cross-compiles.
# Older builders, such as Docker without BuildKit, set neither variable.
FROM --platform=${BUILDPLATFORM:-linux/amd64} docker.io/library/debian:bookworm-slim AS build
ARG TARGETARCH
WORKDIR /source

# The slow steps come first, so that a change to podmutator finds them in the cache.
COPY hack/lib/image/libraries.sh hack/lib/image/install-packages hack/lib/image/
RUN hack/lib/image/install-packages
COPY hack/lib/image/target.sh hack/lib/image/build-curl hack/lib/image/install-curl hack/lib/image/
RUN hack/lib/image/install-curl

COPY . .
RUN hack/lib/image/build-program
RUN hack/lib/image/lay-out /image
# hack/release mounts a folder there.
RUN hack/lib/image/export-for-release /release

FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title=podmutator \
      org.opencontainers.image.description="Applies PodMutationPolicy resources to Kubernetes pods"
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["/usr/bin/podmutator"]
CMD ["run"]
