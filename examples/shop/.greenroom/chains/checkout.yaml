name: checkout
inputs: {sku: A1}
nodes:
  - {id: browse, endpointId: "shop:listProducts"}
  - id: order
    endpointId: shop:createOrder
    overrides: {body: {sku: "{{sku}}", quantity: 2}}
    extract: {orderId: .id}
  - id: read
    endpointId: shop:getOrder
    overrides: {pathVars: {id: "{{orderId}}"}}
    expect: {.state: new}
  - {id: list, endpointId: "shop:listOrders"}
  - {id: history, endpointId: "shop:listUserOrders", overrides: {pathVars: {id: 2}}}
