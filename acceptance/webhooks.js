// An application that checks each webhook with its provider's own library, and answers with the event's name.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { verify } from "@octokit/webhooks-methods";
import { Resend } from "resend";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

const { PORT, SECRET } = process.env;

const checks = {
  stripe: (body, headers, secret) => Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret).type,
  standard: (body, headers, secret) => new Webhook(secret).verify(body, headers).type,
  svix: (payload, headers, webhookSecret) =>
    new Resend("re_unused").webhooks.verify({
      payload,
      webhookSecret,
      headers: { id: headers["svix-id"], timestamp: headers["svix-timestamp"], signature: headers["svix-signature"] },
    }).type,
  github: async (body, headers, secret) => {
    if (!(await verify(secret, body, headers["x-hub-signature-256"]))) throw new Error("bad signature");
    return [headers["x-github-event"], JSON.parse(body).action].filter(Boolean).join(".");
  },
};

createServer(async (request, response) => {
  try {
    response.end(await checks[request.url.slice(1)](await text(request), request.headers, SECRET));
  } catch (error) {
    response.writeHead(400).end(error.message);
  }
}).listen(PORT, "127.0.0.1");
