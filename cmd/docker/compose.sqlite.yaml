# Start with: DB_DIR=./db DB_FILE=app.db docker compose up --build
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
      - "${DB_DIR:?set it to the folder of the database, which user 65532 must be able to use}:/db"
    environment:
      MCPDB_DATABASE_URL: "sqlite:/db/${DB_FILE:?set it to the name of the database file}"

volumes:
  state:
