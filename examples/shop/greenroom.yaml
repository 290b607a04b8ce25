name: shop

providers:
  shop:
    kind: openapi
    source: openapi.yaml
    url: "{{baseUrl}}"
    service: web

environments:
  local:
    vars: {baseUrl: "http://127.0.0.1:8080"}
    approval: never

database:
  source: {secret: "env:PRODUCTION_DATABASE_URL"}    # `make shop` prints the stand-in's
  golden: {retain: 3}
  migrations: {dir: db/migrations}
  production_rows: {orders: 50000000}                # the stand-in is small, so locks are scaled to this

masking:
  rules:                                             # text that no rule covers is masked too, by a guess
    public.users.email: email
    public.users.full_name: name
    public.users.phone: phone
    public.users.street: street
    public.users.city: city
    public.users.postcode: postal_code
    public.users.password_hash: {password: rehearsal}
    public.users.preferences: json
    public.users.preferences.theme: keep
    public.users.preferences.receipts.email: email
    public.users.preferences.receipts.sms: phone
    public.users.notes: text
    public.orders.note: text
    public.orders.state: keep
    public.products.*: keep

invariants:
  orders_have_a_user: SELECT o.id FROM orders o LEFT JOIN users u ON u.id = o.user_id WHERE u.id IS NULL
  totals_add_up: SELECT o.id FROM orders o JOIN products p USING (sku) WHERE o.total_cents <> o.quantity * p.price_cents

services:
  web:
    build: go build -o bin/shop .
    command: bin/shop
    health: /healthz
    env: {RESEND_API_KEY: re_placeholder}

egress:                                              # all else is blocked
  rules:
    - {host: api.resend.com, mode: capture}

load:
  routes: {"GET /products": 50, "GET /products/{sku}": 20, "GET /orders/{id}": 15, "GET /users/{id}/orders": 10, "GET /orders": 5}
  rate: 200
  duration: 20s
  safe_routes: ["GET /products/**", "* /orders/**", "GET /users/*/orders"]
  scenarios: [checkout]
  thresholds: {p95: 250ms}

oracle:
  probes: [checkout]
  fail_on: major

browser:
  hosts: {shop.example: web}                         # where its mail's links lead

personas:
  buyer:
    magic_link: {at: /signup, to: buyer@example.test, expect: You are signed in}

workflows:
  first_order:
    steps:
      - goto: /
      - click: Sign up
      - fill: {label: Email, with: "new-{{unique}}@example.test"}
      - click: Create account
      - expect: Check your inbox
      - open_link: "new-{{unique}}@example.test"
      - click: {text: Order, near: Enamel mug}
      - fill: {label: Quantity, with: "2"}
      - click: Place order
      - expect: Thank you
  another_order:
    persona: buyer
    steps:
      - goto: /checkout/B1
      - click: Place order
      - expect: Thank you

explore:
  buy: {persona: buyer, goal: Place an order, until: Thank you}
