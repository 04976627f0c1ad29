# Spanlock in production. Copy deploy/env.example to .env, fill it in, and see docs/operations.md.
name: spanlock

x-service: &service
  restart: unless-stopped
  logging: {driver: local}

x-spanlock: &spanlock
  <<: *service
  image: spanlock
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    SPANLOCK_URL: ${SPANLOCK_URL:?give the public address in .env}
    SPANLOCK_SECRET_KEY: ${SPANLOCK_SECRET_KEY:?give a secret in .env}
    DATABASE_URL: postgres://spanlock:${POSTGRES_PASSWORD:?give a password in .env}@postgres:5432/spanlock
    REDIS_URL: redis://redis:6379/0
    CELERY_APP: spanlock_server.config.celery
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-probe: &probe
  interval: 15s
  timeout: 10s
  start_period: 60s

# A worker answers no probe in the middle of a job, so a stuck one ends itself instead. /readyz
# shows that the schedule's sweep gets through Redis to a worker of the checks.
x-sweep-probe: &sweep-probe
  <<: *probe
  test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://web:8000/readyz')"]

services:
  postgres:
    <<: *service
    image: postgres:17
    # The last three free the locks of a worker that died or whose machine vanished.
    command:
      - postgres
      - --max_connections=200
      - --client_connection_check_interval=10s
      - --tcp_keepalives_idle=30
      - --tcp_keepalives_interval=5
    shm_size: 256mb
    environment:
      POSTGRES_USER: spanlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?give a password in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *probe
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=spanlock]

  # Messages are only nudges, and the sweep sends them again, so Redis keeps nothing on disk.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *probe
      test: [CMD, redis-cli, -u, "redis://127.0.0.1:6379", ping]

  migrate:
    <<: *spanlock
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${SPANLOCK_EXTRAS:-}
    restart: "no"
    command:
      - sh
      - -c
      - spanlock-server check --deploy --tag=security --fail-level=WARNING && spanlock-server migrate
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *spanlock
    command: [gunicorn, "--config=python:spanlock_server.config.gunicorn", "--bind=0.0.0.0:8000"]
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  # On a busy machine, people come first, then their review rounds, then long jobs. Web has 1024.
  checks:
    <<: *spanlock
    cpu_shares: 256
    command: celery --quiet worker --queues=checks,schedule --without-gossip --without-mingle --without-heartbeat
    healthcheck: *sweep-probe

  bulk:
    <<: *spanlock
    cpu_shares: 32
    command: celery --quiet worker --queues=bulk --without-gossip --without-mingle --without-heartbeat

  models:
    <<: *spanlock
    cpu_shares: 32
    command: celery --quiet worker --queues=models --without-gossip --without-mingle --without-heartbeat
    volumes: ["models:/home/spanlock/.cache"]

  suggestions:
    <<: *spanlock
    cpu_shares: 128
    command: celery --quiet worker --queues=suggestions --without-gossip --without-mingle --without-heartbeat
    volumes: ["suggestions:/home/spanlock/.cache"]

  schedule:
    <<: *spanlock
    command: celery --quiet beat
    healthcheck: *sweep-probe

  proxy:
    <<: *service
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      SPANLOCK_URL: ${SPANLOCK_URL:?give the public address in .env}
      SPANLOCK_PROXY_OPTIONS: ${SPANLOCK_PROXY_OPTIONS:-}
    ports: ["80:80", "443:443"]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:2020/"]

volumes:
  database:
  certificates:
  models:
  suggestions:
