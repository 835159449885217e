# Settings and passwords come from deploy/.env. See docs/deployment.md.
name: greenroom

x-greenroom: &greenroom
  image: greenroom
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 45s
  env_file: .env
  environment:
    DATABASE_URL: postgres://greenroom:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/greenroom
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env}@redis
  volumes:
    - data:/data
  cap_drop: [ALL]
  # Bubblewrap makes namespaces and mounts its own /proc, and Docker's defaults forbid both.
  security_opt:
    - no-new-privileges
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *greenroom
    build: ..
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]
      start_period: 60s

  worker:
    <<: *greenroom
    command: worker
    scale: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: greenroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=greenroom]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in deploy/.env}"]

volumes:
  data:
  postgres:
