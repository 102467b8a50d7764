# Needs .env and tls/ in this folder: see docs/operator.md.
name: camp

x-camp: &camp
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRA: ${EXTRA:-}
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    CAMP_PUBLIC_URL: ${CAMP_PUBLIC_URL:?Set it in .env}
    CAMP_MASTER_KEY: ${CAMP_MASTER_KEY:?Set it in .env}
    CAMP_LOG_FORMAT: ${CAMP_LOG_FORMAT:-json}
    DATABASE_URL: postgres://camp:${POSTGRES_PASSWORD:?Set it in .env}@postgres/camp
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  networks: [front, back]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    networks: [front]
    depends_on:
      web: {condition: service_healthy, restart: true}

  web:
    <<: *camp
    healthcheck:
      # With no proxy: an HTTP_PROXY in .env is for the provider.
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=4)"]
      interval: 10s
      timeout: 5s
      start_period: 2m

  screen:
    <<: *camp
    command: [worker, --queue, screen]

  answer:
    <<: *camp
    command: [worker, --queue, answer]

  jobs:
    <<: *camp
    command: [worker, --queue, jobs]

  # Never more than one.
  beat:
    <<: *camp
    command: [beat]

  postgres:
    image: postgres:15
    restart: unless-stopped
    # Each CAMP process may hold ten.
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: camp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [back]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, camp]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    # Messages pass through it sealed but not yet redacted, so it must keep nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no"]
    tmpfs: [/data]
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  front:
  back:
    internal: true

volumes:
  data:
  postgres:
