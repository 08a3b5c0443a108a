# Muster for a team. No secret has a default: make them once, and keep the file with your backups.
#
#   cd infra
#   (umask 077; for name in POSTGRES_PASSWORD REDIS_PASSWORD MUSTER_SECRET_KEY; do
#      echo "$name=$(openssl rand -hex 32)"; done > .env)
#   docker compose up --detach --scale worker=2
#   docker compose logs init    # the first admin token
name: muster

x-settings: &settings # The passwords go into URLs as they are, so keep them to letters and digits.
  MUSTER_DATABASE_URL: postgres://muster:${POSTGRES_PASSWORD:?set it in infra/.env}@postgres/muster
  MUSTER_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in infra/.env}@redis
  MUSTER_SECRET_KEY: ${MUSTER_SECRET_KEY:?set it in infra/.env}
  MUSTER_PUBLIC_URL: ${MUSTER_PUBLIC_URL:-http://localhost:${MUSTER_PORT:-9501}}
  MUSTER_TZ: ${MUSTER_TZ:-UTC}
  MUSTER_MODEL: ${MUSTER_MODEL:-}
  MUSTER_REASONING_MODEL: ${MUSTER_REASONING_MODEL:-}
  MUSTER_MODEL_URL: ${MUSTER_MODEL_URL:-}
  MUSTER_MODEL_KEY: ${MUSTER_MODEL_KEY:-}
  MUSTER_MODEL_TIMEOUT: ${MUSTER_MODEL_TIMEOUT:-}
  MUSTER_MODEL_CONCURRENCY: ${MUSTER_MODEL_CONCURRENCY:-}
  MUSTER_MODEL_DAILY_TOKENS: ${MUSTER_MODEL_DAILY_TOKENS:-}
  MUSTER_MODEL_REPLY_TOKENS: ${MUSTER_MODEL_REPLY_TOKENS:-}
  MUSTER_MODEL_TEMPERATURE: ${MUSTER_MODEL_TEMPERATURE:-}

x-muster: &muster
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  environment: *settings
  logging: &logging
    driver: local

x-long-running: &long-running
  <<: *muster
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    init:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    command: [postgres, --jit=off, --max_connections=200, --shared_buffers=256MB]
    environment:
      POSTGRES_USER: muster
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # Over TCP, because the image first runs a temporary server on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=muster]
      interval: 5s
      start_period: 1m

  # No volume: Postgres holds the truth, and workers refill an empty Redis.
  redis:
    image: redis:8
    command:
      [
        redis-server,
        --save,
        "",
        --maxmemory-policy,
        noeviction,
        --requirepass,
        "${REDIS_PASSWORD:?set it in infra/.env}",
      ]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in infra/.env}
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  init:
    <<: *muster
    command: [init]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *long-running
    command: [api]
    environment:
      <<: *settings
      NODE_OPTIONS: --max-semi-space-size=8 --max-old-space-size=2000
    ports:
      # Tokens travel in the clear, so put a TLS proxy in front of this port.
      - 127.0.0.1:${MUSTER_PORT:-9501}:9501
    healthcheck:
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:9501/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *long-running
    command: [worker]
    environment:
      <<: *settings
      NODE_OPTIONS: --max-semi-space-size=32
    healthcheck:
      test: [CMD, muster, worker, --check]
      interval: 30s
      start_period: 30s

volumes:
  postgres:
