# PostgreSQL and Valkey for a team's wellkept. See docs/deployment.md.
services:
  postgres:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_DB: wellkept
      POSTGRES_PASSWORD: ${POSTGRES_ADMIN_PASSWORD:?choose one}
      WELLKEPT_DB_PASSWORD: ${WELLKEPT_DB_PASSWORD:?choose one}
    configs:
      - source: first-start
        target: /docker-entrypoint-initdb.d/wellkept.sql
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=postgres"]
      interval: 5s
    restart: unless-stopped
  valkey:
    image: valkey/valkey:8
    # Nothing on disk, so that no snapshot can outlive an erasure.
    command: ["valkey-server", "--save", "", "--appendonly", "no"]
    ports: ["127.0.0.1:6379:6379"]
    restart: unless-stopped

configs:
  first-start:
    # An ordinary role, since a superuser bypasses row-level security.
    content: |
      \getenv password WELLKEPT_DB_PASSWORD
      CREATE EXTENSION vector;
      CREATE ROLE wellkept LOGIN PASSWORD :'password';
      ALTER DATABASE wellkept OWNER TO wellkept;

volumes:
  postgres:
