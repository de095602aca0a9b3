# A server, its database, NATS, workers and a proxy on one machine. docs/deploying.md has the steps.
name: warpschool

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-confined: &confined
  <<: *service
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

x-worker: &worker
  <<: *confined
  pull_policy: build
  build:
    context: ..
    dockerfile: deploy/Containerfile
  environment:
    WARPSCHOOL_NATS_URL: nats://worker:${NATS_WORKER_PASSWORD:?}@nats:4222
  # The jail makes namespaces, mounts in them, and mounts a /proc of its own. It needs no capability.
  security_opt: [no-new-privileges, seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
  stop_grace_period: 150s
  depends_on: [nats]
  networks: [jobs]

services:
  proxy:
    <<: *service
    image: caddy:2
    environment:
      SITE: ${SITE:?}
      SERVERS: server:8080
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks: [front]

  server:
    <<: *confined
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Containerfile
      target: server
    environment:
      WARPSCHOOL_PUBLIC_URL: https://${SITE:?}
      WARPSCHOOL_TRUSTED_PROXIES: &front 172.30.80.0/24
      WARPSCHOOL_DATABASE_URL: postgres://warpschool:${POSTGRES_PASSWORD:?}@postgres/warpschool
      WARPSCHOOL_NATS_URL: nats://server:${NATS_SERVER_PASSWORD:?}@nats:4222
      WARPSCHOOL_NO_ANONYMOUS_RUNS: "true"
    volumes: ["data:/var/lib/warpschool"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
      interval: 10s
    stop_grace_period: 60s
    depends_on:
      postgres: { condition: service_healthy }
      nats: { condition: service_started }
    networks: [front, database, dispatch]

  worker:
    <<: *worker
    command: [worker, --jobs, "2"]
    deploy:
      replicas: 2

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [worker, --jobs, "0"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu, compute, graphics, utility] }]

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: warpschool
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, warpschool]
      interval: 5s
    networks: [database]

  nats:
    <<: *service
    image: nats:2
    command: [--config, /etc/nats/nats.conf, --store_dir, /data]
    environment:
      WARPSCHOOL_NATS_SERVER_PASSWORD: ${NATS_SERVER_PASSWORD:?}
      WARPSCHOOL_NATS_WORKER_PASSWORD: ${NATS_WORKER_PASSWORD:?}
    volumes: ["./nats.conf:/etc/nats/nats.conf:ro", "jobs:/data"]
    networks: [dispatch, jobs]

# Workers share a network with NATS alone, and it leads nowhere else.
networks:
  front:
    ipam:
      config: [{ subnet: *front }]
  database: { internal: true }
  dispatch: { internal: true }
  jobs: { internal: true }

volumes:
  certificates:
  data:
  database:
  jobs:
