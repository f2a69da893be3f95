# From the top of the repository: docker build -f packaging/Dockerfile -t gatebot .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /gatebot ./cmd/gatebot

# Not scratch: ONNX Runtime needs glibc and libstdc++.
FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data gatebot \
    && install -d -o gatebot -g gatebot -m 0700 /data
COPY --from=build /gatebot /usr/local/bin/gatebot
USER 10001
ENV STATE_DIRECTORY=/data CACHE_DIRECTORY=/data/cache
VOLUME /data
# A config.toml that is mounted here is found. With none, the environment is read.
WORKDIR /etc/gatebot
EXPOSE 8790
ENTRYPOINT ["gatebot"]
CMD ["run"]
