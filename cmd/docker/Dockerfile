# The gateway, with this project's accounts and its built release. Run "mcpdb build" first.
# Make the base image in a clone of mcpdb: docker build -t mcpdb .
ARG MCPDB_IMAGE=mcpdb
FROM ${MCPDB_IMAGE}

# .dockerignore lets in only what the gateway reads, and so no signing key.
COPY --chown=0:65532 --chmod=750 . /project
