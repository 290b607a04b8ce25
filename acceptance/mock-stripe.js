// Uses the official Stripe client against the mock at the URL in the first argument.
import assert from "node:assert/strict";
import Stripe from "stripe";

const { hostname, port } = new URL(process.argv[2]);
const stripe = new Stripe("sk_test_placeholder", { host: hostname, port, protocol: "http", telemetry: false });

const ada = await stripe.customers.create({ email: "ada@example.com", metadata: { user: "007", plan: "free" }, address: { city: "Leeds" }, preferred_locales: ["en", "fr"] });
assert.equal(ada.object, "customer");
assert.deepEqual([ada.metadata.user, ada.address.city, ada.preferred_locales, ada.name], ["007", "Leeds", ["en", "fr"], null]);
assert.deepEqual(await stripe.customers.retrieve(ada.id), ada);

const updated = await stripe.customers.update(ada.id, { name: "Ada", balance: -500, metadata: { plan: "" } });
assert.deepEqual([updated.name, updated.email, updated.balance, updated.metadata], ["Ada", ada.email, -500, { user: "007" }]);

const again = { idempotencyKey: "once" };
const bob = await stripe.customers.create({ email: "bob@example.com" }, again);
assert.equal((await stripe.customers.create({ email: "bob@example.com" }, again)).id, bob.id);
const ids = (list) => list.map((item) => item.id);
assert.deepEqual(ids(await stripe.customers.list({ limit: 1 }).autoPagingToArray({ limit: 10 })), [bob.id, ada.id]);
assert.deepEqual(ids((await stripe.customers.list({ email: ada.email })).data), [ada.id]);
assert.deepEqual(ids((await stripe.customers.search({ query: "email:'bob@example.com'" })).data), [bob.id]);

const intent = await stripe.paymentIntents.create({ amount: 1999, currency: "gbp", customer: ada.id, automatic_payment_methods: { enabled: true } });
assert.deepEqual([intent.amount, intent.currency, intent.customer, intent.status], [1999, "gbp", ada.id, "requires_payment_method"]);
assert.ok(intent.client_secret.startsWith(`${intent.id}_secret_`));
assert.equal((await stripe.paymentIntents.confirm(intent.id, { payment_method: "pm_card_visa" })).status, "succeeded");
const paid = await stripe.paymentIntents.retrieve(intent.id, { expand: ["customer"] });
assert.deepEqual([paid.status, paid.customer.name], ["succeeded", "Ada"]);
assert.equal((await stripe.paymentIntents.create({ amount: 5, currency: "gbp", confirm: true })).status, "succeeded");

const price = await stripe.prices.create({ currency: "gbp", unit_amount: 900, product_data: { name: "Pro" } });
const session = await stripe.checkout.sessions.create({ mode: "payment", success_url: "https://shop.example/thanks", line_items: [{ price: price.id, quantity: 2 }] });
assert.deepEqual([session.object, session.mode, session.status, session.payment_status], ["checkout.session", "payment", "open", "unpaid"]);
assert.equal(new URL(session.url).protocol, "https:");
assert.ok(session.expires_at > session.created);
assert.equal((await stripe.checkout.sessions.expire(session.id)).status, "expired");

const subscription = await stripe.subscriptions.create({ customer: ada.id, items: [{ price: price.id }], expand: ["latest_invoice.payment_intent"] });
assert.deepEqual([subscription.status, subscription.items.data[0].price.unit_amount], ["active", 900]);
assert.ok(subscription.latest_invoice.payment_intent.client_secret);
assert.equal((await stripe.subscriptions.cancel(subscription.id)).status, "canceled");

assert.deepEqual({ ...(await stripe.customers.del(ada.id)) }, { id: ada.id, object: "customer", deleted: true });
await assert.rejects(stripe.customers.retrieve(ada.id), { type: "StripeInvalidRequestError", statusCode: 404 });
