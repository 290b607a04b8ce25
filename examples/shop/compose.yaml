services:
  web:
    build: .
    ports: ["127.0.0.1:8080:8080"]
    environment:
      HOST: 0.0.0.0
      DATABASE_URL: postgres://shop:shop@db:5432/shop
      REDIS_URL: redis://cache:6379
    depends_on:
      db: {condition: service_healthy}
      cache: {condition: service_healthy}
  db:
    image: postgres:15
    environment: {POSTGRES_USER: shop, POSTGRES_PASSWORD: shop}
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, shop], interval: 1s}
  cache:
    image: redis:7
    healthcheck: {test: [CMD, redis-cli, ping], interval: 1s}
