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

workflows:
  first_issue:
    steps:
      - goto: /user/sign_up
      - fill: {label: Username, with: "u{{unique}}"}
      - fill: {label: Email Address, with: "{{unique}}@example.test"}
      - fill: {label: Password, with: for-the-rehearsal}
      - fill: {label: Confirm Password, with: for-the-rehearsal}
      - click: Register Account
      - open_link: {to: "{{unique}}@example.test", containing: /user/activate}
      - fill: {label: Password, with: for-the-rehearsal}
      - click: Confirm Password
      - expect: Account has been activated
      - goto: /repo/create
      - fill: {label: Repository Name, with: notes}
      - click: Create Repository
      - expect: {url: /u*/notes}
      - click: {role: link, text: Issues, near: Code}
      - click: New Issue
      - fill: {label: Title, with: The first issue}
      - click: Create Issue
      - expect: {url: /u*/notes/issues/1}
      - expect: The first issue
