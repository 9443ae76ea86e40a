# From the repository's root: docker build -f deploy/Dockerfile -t contractbot .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -o /out/contractbot \
        -ldflags "-s -w -X github.com/contractbot/contractbot/internal/cli.version=$VERSION" ./cmd/contractbot \
    && mkdir /out/data

# Alpine brings the CA roots, /tmp, and wget for the health check. The server needs no git.
FROM alpine:3.22
COPY --from=build /out/contractbot /usr/local/bin/contractbot
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV CONTRACTBOT_LISTEN=0.0.0.0:3000 CONTRACTBOT_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:3000/healthz"]
ENTRYPOINT ["contractbot"]
CMD ["serve"]
