FROM docker.io/library/debian:bookworm-slim

# The DaemonSet needs umount, from the package mount.
RUN apt-get update \
 && apt-get install -y --no-install-recommends lxcfs mount \
 && rm -rf /var/lib/apt/lists/*

ENTRYPOINT ["lxcfs"]
