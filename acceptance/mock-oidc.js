// Has Auth0's middleware and jose verify tokens. The arguments are an issuer, a token of its own, and one of another's.
import assert from "node:assert/strict";
import { once } from "node:events";
import express from "express";
import { auth, requiredScopes } from "express-oauth2-jwt-bearer";
import { createRemoteJWKSet, jwtVerify } from "jose";

const [issuer, token, foreign] = process.argv.slice(2);
const audience = "https://api.shop.example";

const app = express();
app.get("/", auth({ issuerBaseURL: issuer, audience }), requiredScopes("read:orders"), (req, res) => res.send(req.auth.payload.sub));
const server = app.listen(0, "127.0.0.1");
await once(server, "listening");
const call = (bearer) => fetch(`http://127.0.0.1:${server.address().port}/`, { headers: { authorization: `Bearer ${bearer}` } });
assert.equal(await (await call(token)).text(), "auth0|alice");
assert.equal((await call(foreign)).status, 401);

const discovery = await (await fetch(`${issuer}.well-known/openid-configuration`)).json();
const body = new URLSearchParams({ grant_type: "client_credentials", client_id: "worker", client_secret: "any", audience, scope: "read:orders" });
const granted = await (await fetch(discovery.token_endpoint, { method: "POST", body })).json();
assert.equal(await (await call(granted.access_token)).text(), "worker");

const { payload } = await jwtVerify(token, createRemoteJWKSet(new URL(discovery.jwks_uri)), { issuer: discovery.issuer, audience });
assert.equal(payload.sub, "auth0|alice");
server.close();
server.closeAllConnections();
