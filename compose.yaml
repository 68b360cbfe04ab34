# One server, two workers and their queue. docs/deployment.md lists the variables to put in .env.
x-tester: &tester
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    CHATBOT_QUEUE: postgres://tester@database/tester
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  depends_on:
    database:
      condition: service_healthy

services:
  server:
    <<: *tester
    command: [serve, --listen, "0.0.0.0:8787", --jobs, "0"]
    ports: ["127.0.0.1:8787:8787"]

  worker:
    <<: *tester
    command: [worker]
    deploy:
      replicas: 2
    # Docker's default profile keeps Chromium from making the namespaces of its sandbox.
    cap_add: [SYS_ADMIN]
    # A little longer than --drain.
    stop_grace_period: 11m
    volumes: ["cache:/data"]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tester
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tester]
      interval: 5s
      retries: 12
    volumes: ["queue:/var/lib/postgresql/data"]

volumes:
  cache:
  queue:
