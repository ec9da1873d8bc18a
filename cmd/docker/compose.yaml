# Start with: DB_PASS=... docker compose up --build
# Clients must trust the local CA: docker compose cp gateway:/data/ca.pem .
services:
  gateway:
    build: .
    restart: unless-stopped
    stop_grace_period: 45s # running calls get 30 s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports:
      - "127.0.0.1:8443:8443" # to serve other machines, drop the address and set "hosts" in the gateway block
    volumes:
      - state:/data # certificates and the audit trail
    environment:
      DB_PASS_FILE: /run/secrets/db_password
      # In here, localhost is the container. A database on the host is at host.docker.internal,
      # and needs ?sslmode=prefer in its URL unless it has a certificate for that name.
      MCPDB_DATABASE_URL: "${MCPDB_DATABASE_URL:-}"
    extra_hosts: ["host.docker.internal:host-gateway"]
    secrets: [db_password]

secrets:
  db_password:
    environment: DB_PASS

volumes:
  state:
