# Root and its providers on PostgreSQL, behind Caddy. See docs/deploy.md.
name: rootdesk

x-origins: &origins
  ROOTDESK_ROOT_ORIGIN: https://${DOMAIN:?run deploy/make-env first}
  ROOTDESK_CUSTOMERS_ORIGIN: https://customers.${DOMAIN}
  ROOTDESK_CATALOG_ORIGIN: https://catalog.${DOMAIN}
  ROOTDESK_CASES_ORIGIN: https://cases.${DOMAIN}
  ROOTDESK_LAB_ORIGIN: https://lab.${DOMAIN}

x-databases:
  - &root-database postgresql://rootdesk_root:${ROOT_PASSWORD:?}@postgres/rootdesk_root
  - &customers-database postgresql://rootdesk_customers:${CUSTOMERS_PASSWORD:?}@postgres/rootdesk_customers
  - &catalog-database postgresql://rootdesk_catalog:${CATALOG_PASSWORD:?}@postgres/rootdesk_catalog
  - &cases-database postgresql://rootdesk_cases:${CASES_PASSWORD:?}@postgres/rootdesk_cases
  - &lab-database postgresql://rootdesk_lab:${LAB_PASSWORD:?}@postgres/rootdesk_lab

x-image: &image
  build: { context: .., dockerfile: deploy/Dockerfile }
  # The apps write only to their database.
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-app: &app
  <<: *image
  tmpfs: [/tmp]
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    upkeep: { condition: service_completed_successfully }

x-settings: &settings
  <<: *origins
  # Only Caddy can send an app a request, since each has a network of its own.
  FORWARDED_ALLOW_IPS: "*"

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [upkeep, root, customers, catalog, cases, lab]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30

  # Creates the roles and databases, then ends. It also runs `backup` and `restore`.
  upkeep:
    <<: *image
    command: [provision]
    environment:
      <<: *origins
      TMPDIR: /backups
      ROOTDESK_ADMIN_DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD}@postgres/postgres
      ROOTDESK_ROOT_DATABASE_URL: *root-database
      ROOTDESK_CUSTOMERS_DATABASE_URL: *customers-database
      ROOTDESK_CATALOG_DATABASE_URL: *catalog-database
      ROOTDESK_CASES_DATABASE_URL: *cases-database
      ROOTDESK_LAB_DATABASE_URL: *lab-database
    volumes: ["backups:/backups"]
    networks: [upkeep]
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  root:
    <<: *app
    command: [serve, root, --host, 0.0.0.0, --port, "8000"]
    networks: [root]
    environment:
      <<: *settings
      ROOTDESK_PROVIDERS: customers,catalog,cases,lab
      ROOTDESK_ROOT_DATABASE_URL: *root-database
      ROOTDESK_ROOT_KEYS: ${ROOT_KEYS:?}
      ROOTDESK_CUSTOMERS_KEYS: ${CUSTOMERS_KEYS:?}
      ROOTDESK_CATALOG_KEYS: ${CATALOG_KEYS:?}
      ROOTDESK_CASES_KEYS: ${CASES_KEYS:?}
      ROOTDESK_LAB_KEYS: ${LAB_KEYS:?}

  customers:
    <<: *app
    command: [serve, customers, --host, 0.0.0.0, --port, "8000"]
    networks: [customers]
    environment:
      <<: *settings
      ROOTDESK_CUSTOMERS_DATABASE_URL: *customers-database
      ROOTDESK_CUSTOMERS_KEYS: ${CUSTOMERS_KEYS:?}

  catalog:
    <<: *app
    command: [serve, catalog, --host, 0.0.0.0, --port, "8000"]
    networks: [catalog]
    environment:
      <<: *settings
      ROOTDESK_CATALOG_DATABASE_URL: *catalog-database
      ROOTDESK_CATALOG_KEYS: ${CATALOG_KEYS:?}

  cases:
    <<: *app
    command: [serve, cases, --host, 0.0.0.0, --port, "8000"]
    networks: [cases]
    environment:
      <<: *settings
      ROOTDESK_CASES_DATABASE_URL: *cases-database
      ROOTDESK_CASES_KEYS: ${CASES_KEYS:?}

  lab:
    <<: *app
    command: [serve, lab, --host, 0.0.0.0, --port, "8000"]
    networks: [lab]
    environment:
      <<: *settings
      ROOTDESK_LAB_DATABASE_URL: *lab-database
      ROOTDESK_LAB_KEYS: ${LAB_KEYS:?}

  caddy:
    image: caddy:2.11
    restart: unless-stopped
    environment: *origins
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks: [root, customers, catalog, cases, lab]

networks:
  upkeep:
  root:
  customers:
  catalog:
  cases:
  lab:

volumes:
  postgres:
  backups:
  certificates:
