openapi: 3.1.0
info:
  title: Shop
  version: 1.0.0
  description: A small shop with a fixed catalogue. Prices are in cents.
servers:
  - url: http://127.0.0.1:8080
tags:
  - {name: products, description: What the shop sells.}
  - {name: orders, description: What has been ordered.}
  - {name: service, description: The service itself.}

paths:
  /products:
    get:
      operationId: listProducts
      tags: [products]
      summary: List or search products
      parameters:
        - name: q
          in: query
          description: Text to find in a name or description, in any letter case.
          schema: {type: string}
          example: mug
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of products, by SKU.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ProductList"}
          links:
            first:
              operationId: getProduct
              parameters: {sku: "$response.body#/items/0/sku"}
        "400": {$ref: "#/components/responses/Malformed"}

  /products/{sku}:
    get:
      operationId: getProduct
      tags: [products]
      summary: Get a product
      parameters:
        - {name: sku, in: path, required: true, schema: {type: string}, example: A1}
      responses:
        "200":
          description: The product.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "404": {$ref: "#/components/responses/NotFound"}

  /orders:
    post:
      operationId: createOrder
      tags: [orders]
      summary: Place an order
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
            example: {sku: A1, quantity: 2}
      responses:
        "201":
          description: The order, in the state `new`.
          headers:
            Location:
              description: The order's path.
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
          links:
            get:
              operationId: getOrder
              parameters: {id: "$response.body#/id"}
            cancel:
              operationId: deleteOrder
              parameters: {id: "$response.body#/id"}
        "400": {$ref: "#/components/responses/Malformed"}
        "422": {$ref: "#/components/responses/Invalid"}
    get:
      operationId: listOrders
      tags: [orders]
      summary: List orders
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of orders, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OrderList"}
        "400": {$ref: "#/components/responses/Malformed"}

  /orders/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer, format: int64}, example: 1}
    get:
      operationId: getOrder
      tags: [orders]
      summary: Get an order
      responses:
        "200":
          description: The order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
          links:
            product:
              operationId: getProduct
              parameters: {sku: "$response.body#/sku"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      operationId: deleteOrder
      tags: [orders]
      summary: Cancel an order
      description: Removes the order, and tells watchers that it was cancelled.
      responses:
        "204": {description: The order is gone.}
        "404": {$ref: "#/components/responses/NotFound"}

  /orders/events:
    get:
      operationId: watchOrders
      tags: [orders]
      summary: Stream order events
      description: Sends the last 100 events, then each new one. The stream stays open.
      parameters:
        - name: Last-Event-ID
          in: header
          description: Start after this event.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: Events named `order.created` and `order.cancelled`. The data of each is an Order.
          content:
            text/event-stream:
              schema: {type: string}
              example: |+
                id: 1
                event: order.created
                data: {"id":1,"sku":"A1","quantity":2,"totalCents":2400,"state":"new","createdAt":"2026-01-15T09:30:00Z"}

        "400": {$ref: "#/components/responses/Malformed"}

  /users/{id}/orders:
    get:
      operationId: listUserOrders
      tags: [orders]
      summary: List one customer's purchases
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer, format: int64}, example: 1}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of their orders, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OrderList"}
        "400": {$ref: "#/components/responses/Malformed"}
        "404": {$ref: "#/components/responses/NotFound"}

  /healthz:
    get:
      operationId: health
      tags: [service]
      summary: Check that the shop is up
      responses:
        "200":
          description: The shop is up.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, const: ok}

components:
  parameters:
    limit:
      name: limit
      in: query
      description: The most items to return.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
    offset:
      name: offset
      in: query
      description: How many items to skip.
      schema: {type: integer, minimum: 0, default: 0}

  responses:
    Malformed:
      description: A parameter or the body cannot be read.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {code: malformed, message: limit must be a whole number from 1 to 100, field: limit}
    Invalid:
      description: A field has a value that the shop does not accept.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {code: invalid, message: quantity must be from 1 to 100, field: quantity}
    NotFound:
      description: There is no such product or order.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
          example: {code: not_found, message: "order 7: not found"}

  schemas:
    Product:
      type: object
      required: [sku, name, description, priceCents]
      properties:
        sku: {type: string}
        name: {type: string}
        description: {type: string}
        priceCents: {type: integer, minimum: 0}
      examples:
        - {sku: A1, name: Enamel mug, description: Holds 350 ml of tea or coffee., priceCents: 1200}
    ProductList:
      type: object
      required: [items, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Product"}}
        total: {type: integer, description: The count across all pages.}
    NewOrder:
      type: object
      required: [sku]
      additionalProperties: false
      properties:
        sku: {type: string, description: The product to order., examples: [A1]}
        quantity: {type: integer, minimum: 1, maximum: 100, default: 1}
    Order:
      type: object
      required: [id, sku, quantity, totalCents, state, createdAt]
      properties:
        id: {type: integer, format: int64}
        sku: {type: string}
        quantity: {type: integer}
        totalCents: {type: integer}
        state: {type: string, enum: [new, paid, shipped, delivered, cancelled], description: Only an event shows a cancelled order.}
        createdAt: {type: string, format: date-time}
      examples:
        - {id: 1, sku: A1, quantity: 2, totalCents: 2400, state: new, createdAt: "2026-01-15T09:30:00Z"}
    OrderList:
      type: object
      required: [items, total]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Order"}}
        total: {type: integer, description: The count across all pages.}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string, enum: [malformed, invalid, not_found, internal]}
        message: {type: string}
        field: {type: string, description: The parameter or field at fault.}
