FROM rust:1-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY src src
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium chromium-sandbox fonts-liberation fonts-noto-cjk fonts-noto-color-emoji git tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home tester
COPY --from=build /source/target/release/chatbot-tester /usr/local/bin/
USER 10001
# The SQLite queue and the local judge's model are kept here.
WORKDIR /data
VOLUME /data
EXPOSE 8787
# tini reaps the helpers that outlive a browser.
ENTRYPOINT ["tini", "--", "chatbot-tester"]
CMD ["serve", "--listen", "0.0.0.0:8787"]
