FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
COPY data data
COPY src src
# `init --ci` writes it into workflows.
ARG READYGATE_ACTION
# Naming the target keeps the static flag away from build scripts and macros.
# In a static binary, getrandom would otherwise need /dev/urandom.
RUN target="$(rustc --print host-tuple)" \
 && RUSTFLAGS='-C target-feature=+crt-static --cfg getrandom_backend="linux_getrandom"' \
    cargo build --release --locked --target "$target" \
 && cp "target/$target/release/readygate" readygate

# Alpine gives CI jobs a shell. No ENTRYPOINT is set, because GitLab runs that shell in its place.
FROM alpine:3.22
COPY --from=build /source/readygate /usr/local/bin/readygate
RUN adduser -D -u 10001 readygate
USER 10001
WORKDIR /home/readygate
CMD ["readygate", "--help"]
