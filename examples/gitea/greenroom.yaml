name: gitea

providers:
  gitea: {kind: openapi, source: "{{baseUrl}}/swagger.v1.json", url: "{{baseUrl}}/api/v1", auth: users}

auth:
  users:
    kind: token
    config: {basic: {username: "{{sender}}", password: for-the-rehearsal}}
    senders: {rehearsal-admin: {}}

database:
  source: {secret: "env:PRODUCTION_DATABASE_URL"}
  migrations: {command: sh gitea.sh migrate}

masking:
  rules:
    public.repo_unit.config: keep    # settings, such as a merge style, which Gitea must be able to read

services:
  web:
    command: sh gitea.sh web
    port: 3000
    health: /api/healthz
    env: {DB_NAME: "{{database.name}}", DB_USER: "{{database.user}}", DB_PASSWORD: "{{database.password}}"}

egress:
  rules:
    - {host: smtp.example.com, mode: capture}
