# Images of mcpdb. None holds a project: "mcpdb init --docker" writes the Dockerfile that adds one.
#
#   docker build -t mcpdb .                                   the gateway, for PostgreSQL and SQLite
#   docker build -t mcpdb:oracle --target oracle .            the same, with Oracle Instant Client
#   docker build -t mcpdb:toolchain --target toolchain .      mcpdb with Go and a C compiler, to build releases

FROM golang:1.26-bookworm AS toolchain
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /usr/local/bin/mcpdb .
WORKDIR /project
ENTRYPOINT ["mcpdb"]

FROM toolchain AS static
WORKDIR /src
RUN CGO_ENABLED=0 go build -trimpath -tags grpcnotrace -ldflags=-s -o /out/mcpdb . && mkdir /out/data

# Servers built in the toolchain image need glibc 2.34, which this has.
FROM oraclelinux:9-slim AS oracle
RUN microdnf -y install oracle-instantclient-release-23ai-el9 && microdnf -y install oracle-instantclient-basic && microdnf clean all
COPY --from=static /out/mcpdb /usr/local/bin/mcpdb
COPY --from=static --chown=65532:65532 /out/data /data
USER 65532:65532
ENV MCPDB_LISTEN=:8443 MCPDB_STATE_DIR=/data
WORKDIR /project
VOLUME /data
EXPOSE 8443
HEALTHCHECK CMD ["mcpdb", "status"]
ENTRYPOINT ["mcpdb"]
CMD ["gateway"]

FROM gcr.io/distroless/static-debian12 AS gateway
COPY --from=static /out/mcpdb /usr/local/bin/mcpdb
COPY --from=static --chown=65532:65532 /out/data /data
USER 65532:65532
ENV MCPDB_LISTEN=:8443 MCPDB_STATE_DIR=/data
WORKDIR /project
VOLUME /data
EXPOSE 8443
HEALTHCHECK CMD ["mcpdb", "status"]
ENTRYPOINT ["mcpdb"]
CMD ["gateway"]
