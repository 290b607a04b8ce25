openapi: 3.0.3
servers: [{url: /api}]
paths:
  /products:
    get:
      parameters:
        - {name: sort, in: query, required: true, schema: {enum: [new, cheap]}}
        - {name: X-Shop, in: header, required: true, example: main}
  /products/{sku}: {get: {}}
  /products/export: {get: {}}
  /orders:
    get:
      parameters: [{name: user_id, in: query, required: true}]
    post:
      requestBody: {content: {application/json: {example: {sku: A1, buyer: 1, note: "{{gift}}"}}}}
  /orders/{id}: {get: {}, delete: {}}
  /orders/{orderId}/items/{line}: {get: {}}
  /users/{id}:
    get:
      parameters: [{name: id, in: path, required: true, schema: {type: string, format: uuid}}]
  /users/{email}/orders/{id}.pdf: {get: {}}
  /users/{userId}/categories/{id}: {get: {}}
  /coupons/{code}: {get: {}}
  /events:
    get:
      responses: {"200": {content: {text/event-stream: {}}}}
