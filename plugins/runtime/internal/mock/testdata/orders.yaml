openapi: 3.0.3
info: {title: Orders, version: "1"}
servers: [{url: "https://api.example/v2"}]
paths:
  /orders:
    get:
      parameters: [{name: page, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema:
                type: object
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/Order"}}
                  total: {type: integer}
                  next: {type: string}
    post:
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses: {"201": {$ref: "#/components/responses/Order"}}
  /orders/{orderId}:
    get: {responses: {"200": {$ref: "#/components/responses/Order"}, "404": {$ref: "#/components/responses/Problem"}}}
    patch: {responses: {"200": {$ref: "#/components/responses/Order"}}}
    delete: {responses: {"204": {description: gone}}}
  /orders/{orderId}/cancel:
    post: {responses: {"200": {$ref: "#/components/responses/Order"}}}
  /orders/{orderId}/refund:
    post: {responses: {"200": {$ref: "#/components/responses/Note"}}}
  /orders/{orderId}:ship:
    post: {responses: {"204": {description: shipped}}}
  /orders/{orderId}/notes.json:
    get: {responses: {"200": {description: ok, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Note"}}}}}}}
    post: {responses: {"201": {$ref: "#/components/responses/Note"}}}
  /orders/{orderId}/notes/{slug}.json:
    get: {responses: {"200": {$ref: "#/components/responses/Note"}}}
  /settings:
    get: {responses: {"200": {$ref: "#/components/responses/Settings"}}}
    put: {responses: {"200": {$ref: "#/components/responses/Settings"}}}
  /countries/{code}:
    get:
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema: {properties: {code: {type: string}, name: {type: string}, people: {type: integer, minimum: 1}}}
              example: {code: FR, name: France, people: many}
    delete: {responses: {"204": {description: gone}}}
  /health:
    get: {responses: {"200": {description: ok, content: {text/plain: {example: fine}}}}}
components:
  responses:
    Order: {description: ok, content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
    Note: {description: ok, content: {application/json: {schema: {properties: {note: {$ref: "#/components/schemas/Note"}}}}}}
    Settings: {description: ok, content: {application/json: {schema: {properties: {theme: {type: string, default: light}}}}}}
    Problem:
      description: no
      content: {application/problem+json: {schema: {required: [status], properties: {status: {type: integer}, detail: {type: string}}}}}
  schemas:
    Note: {properties: {slug: {type: string}, text: {type: string}, orderId: {type: string}}}
    Order:
      type: object
      required: [id, status]
      properties:
        id: {type: string, example: ord_8f3}
        status: {type: string, enum: [cancelled, pending, shipped, refunded]}
        cents: {type: integer}
        gift: {type: boolean}
        code: {type: string, pattern: "^[A-Z]{3}-[0-9]{4}$"}
        pin: {type: string, writeOnly: true}
        tags: {type: array, items: {type: string}}
        lines: {type: array, items: {properties: {sku: {type: string}, count: {type: integer}}}}
        replaces: {$ref: "#/components/schemas/Order"}
        merges: {type: array, items: {$ref: "#/components/schemas/Order"}}
