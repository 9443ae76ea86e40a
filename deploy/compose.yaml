# One server on PostgreSQL. docs/deploy.md says how to make the files in secrets/.
name: contractbot

services:
  contractbot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      CONTRACTBOT_PUBLIC_URL: ${CONTRACTBOT_PUBLIC_URL:-}
      CONTRACTBOT_GITHUB_URL: ${CONTRACTBOT_GITHUB_URL:-}
      CONTRACTBOT_DATABASE_URL_FILE: /run/secrets/database-url
      CONTRACTBOT_SLACK_TOKEN_FILE: /run/secrets/slack-token
      CONTRACTBOT_INGEST_TOKEN_FILE: /run/secrets/ingest-token
    secrets: [database-url, slack-token, ingest-token]
    # For this machine alone: put something that does HTTPS in front.
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - data:/data # what the set-up page saves
      - /tmp # large fetches, which a tmpfs would hold in memory
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The server gives running work 20 seconds.
    stop_grace_period: 40s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: contractbot
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first fills the volume answers on the socket too early.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=contractbot]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

secrets:
  postgres-password: {file: secrets/postgres-password}
  database-url: {file: secrets/database-url}
  slack-token: {file: secrets/slack-token}
  ingest-token: {file: secrets/ingest-token}

volumes:
  data:
  postgres:
