// Sends through each provider's own client to the loopback addresses in HTTP and SMTP, and checks what the client makes of the answers.
// The first segment of a path says whose API it is.
import assert from "node:assert/strict";
import * as v1 from "@aws-sdk/client-ses";
import * as v2 from "@aws-sdk/client-sesv2";
import sendgridClient from "@sendgrid/client";
import sendgrid from "@sendgrid/mail";
import { WebClient } from "@slack/web-api";
import { IncomingWebhook } from "@slack/webhook";
import Mailgun from "mailgun.js";
import nodemailer from "nodemailer";
import { ServerClient } from "postmark";
import { Resend } from "resend";
import twilio from "twilio";

const { HTTP, SMTP, KEY } = process.env;
const at = (provider) => `http://${HTTP}/${provider}`;
const from = "Shop <shop@example.test>";
const to = (name) => `${name}@example.test`;
const subject = "Bestätigen";
const link = "https://shop.example/verify?a=1&b=2";
const html = `<a href="${link.replace("&", "&amp;")}">Verify</a><p>Your code is 481516.</p>`;
const values = { code: "481516", link };
const raw = Buffer.from(`From: ${from}\r\nTo: ${to("header")}\r\nSubject: Raw\r\nContent-Type: text/html\r\n\r\n${html}`);

for (const authMethod of ["PLAIN", "LOGIN", "CRAM-MD5"]) {
  const transport = nodemailer.createTransport({ host: "127.0.0.1", port: SMTP, requireTLS: true, authMethod, auth: { user: "u", pass: KEY } });
  const sent = await transport.sendMail({ from, to: to("shown"), bcc: to(authMethod), subject, html, attachments: [{ filename: "a.pdf", content: "x" }] });
  assert.equal(sent.accepted.length, 2);
}

const resend = new Resend(KEY, { baseUrl: at("resend") });
assert.ok((await resend.emails.send({ from, to: to("resend"), subject, html })).data.id);
assert.ok((await resend.emails.send({ to: to("resend-template"), template: { id: "welcome", variables: values } })).data.id);
const batch = await resend.batch.send([{ from, to: [to("resend-batch")], subject, html }, { from, to: "nobody", subject, html }], { batchValidation: "permissive" });
assert.deepEqual([batch.data.data.length, batch.data.errors[0].index], [1, 1]);
assert.equal((await resend.emails.send({ from, subject, html })).error.name, "missing_required_field");

sendgrid.setClient(sendgridClient);
sendgrid.setApiKey(`SG.${KEY}`);
sendgridClient.setDefaultRequest("baseUrl", at("sendgrid"));
const [accepted] = await sendgrid.send({ from, to: to("sendgrid"), subject, html: html.replace("481516", "{{code}}"), substitutions: values });
assert.ok(accepted.statusCode === 202 && accepted.headers["x-message-id"]);
await sendgrid.sendMultiple({ from, to: [to("sendgrid-1"), to("sendgrid-2")], templateId: "d-1", dynamicTemplateData: values });
await assert.rejects(sendgrid.send({ from, to: "nobody", subject, html }), (e) => e.code === 400 && e.response.body.errors[0].field === "personalizations.0.to.0.email");

const postmark = new ServerClient(KEY, { useHttps: false, requestHost: `${HTTP}/postmark` });
assert.equal((await postmark.sendEmail({ From: from, To: `"Doe, Jo" <${to("postmark")}>`, Subject: subject, HtmlBody: html })).Message, "OK");
await postmark.sendEmailWithTemplate({ From: from, To: to("postmark-template"), TemplateId: 7, TemplateModel: values });
await postmark.sendEmailBatchWithTemplates([{ From: from, To: to("postmark-templates"), TemplateAlias: "welcome", TemplateModel: values }]);
const results = await postmark.sendEmailBatch([{ From: from, To: to("postmark-batch"), HtmlBody: html }, { From: from, To: to("empty") }]);
assert.deepEqual(results.map((result) => result.ErrorCode), [0, 300]);
await assert.rejects(postmark.sendEmail({ From: from, To: "nobody", TextBody: "x" }), { code: 300, statusCode: 422 });

const mailgun = new Mailgun(FormData).client({ username: "api", key: KEY, url: at("mailgun") }).messages;
assert.match((await mailgun.create("mg.example", { from, to: to("mailgun"), subject, html, attachment: { filename: "a.pdf", data: Buffer.from("x") } })).id, /@mg\.example>$/);
await mailgun.create("mg.example", { from, to: to("mailgun-template"), template: "welcome", "t:variables": JSON.stringify(values) });
await mailgun.create("mg.example", { to: to("mailgun-mime"), message: raw });
await mailgun.create("mg.example", {
  from, to: [to("mailgun-1"), to("mailgun-2")], html: html.replace("481516", "%recipient.code%"),
  "recipient-variables": JSON.stringify({ [to("mailgun-1")]: values, [to("mailgun-2")]: values }),
});
await assert.rejects(mailgun.create("mg.example", { from, text: "x" }), { status: 400 });

const aws = { region: "eu-west-1", endpoint: at("ses"), credentials: { accessKeyId: KEY, secretAccessKey: KEY } };
const [ses, sesv2] = [new v1.SES(aws), new v2.SESv2(aws)];
const Destination = (name) => ({ BccAddresses: [to(name)] });
const Message = { Subject: { Data: subject }, Body: { Html: { Data: html } } };
const TemplateData = JSON.stringify(values);
assert.ok((await ses.sendEmail({ Source: from, Destination: Destination("ses"), Message })).MessageId);
await ses.sendRawEmail({ Destinations: [to("ses-raw")], RawMessage: { Data: raw } });
await ses.sendTemplatedEmail({ Source: from, Destination: Destination("ses-template"), Template: "welcome", TemplateData });
const bulk = await ses.sendBulkTemplatedEmail({
  Source: from, Template: "welcome", DefaultTemplateData: "{}", Destinations: [{ Destination: Destination("ses-bulk"), ReplacementTemplateData: TemplateData }],
});
assert.equal(bulk.Status[0].Status, "Success");
await assert.rejects(ses.sendEmail({ Source: from, Destination: {}, Message }), { name: "InvalidParameterValue" });
assert.ok((await sesv2.sendEmail({ FromEmailAddress: from, Destination: Destination("sesv2"), Content: { Simple: Message } })).MessageId);
await sesv2.sendEmail({ Content: { Raw: { Data: raw } } });
const bulk2 = await sesv2.sendBulkEmail({
  FromEmailAddress: from, BulkEmailEntries: [{ Destination: Destination("sesv2-bulk") }],
  DefaultContent: { Template: { TemplateContent: { Html: html.replace("481516", "{{code}}") }, TemplateData } },
});
assert.equal(bulk2.BulkEmailEntryResults[0].Status, "SUCCESS");
await assert.rejects(sesv2.sendEmail({ FromEmailAddress: from, Content: { Simple: Message } }), v2.BadRequestException);

const phone = twilio("AC0", KEY);
phone.api.baseUrl = phone.verify.baseUrl = at("twilio");
const sms = await phone.messages.create({ from: "+15005550006", to: "+15005550001", body: `Your code is 481516, or open ${link}.` });
assert.ok(/^SM[0-9a-f]{32}$/.test(sms.sid) && sms.status === "queued" && sms.dateCreated.getTime() > 0);
await assert.rejects(phone.messages.create({ from: "+15005550006", to: "nobody", body: "x" }), { code: 21211, status: 400 });
const service = phone.verify.v2.services("VA0");
const check = (code) => service.verificationChecks.create({ to: "+15005550002", code });
assert.equal((await service.verifications.create({ to: "+15005550002", channel: "sms", customCode: "481516" })).status, "pending");
assert.deepEqual([(await check("000000")).status, (await check("481516")).status], ["pending", "approved"]);
await assert.rejects(check("481516"), { status: 404 });

const slack = new WebClient(KEY, { slackApiUrl: `${at("slack")}/api/` });
const blocks = [
  { type: "section", text: { type: "mrkdwn", text: "Your code is *481516*" } },
  { type: "actions", elements: [{ type: "button", text: { type: "plain_text", text: "Verify" }, url: link }] },
];
const posted = await slack.chat.postMessage({ channel: "#sales", text: "Sign in", blocks });
assert.ok(posted.ts && posted.message.blocks.length === 2);
await assert.rejects(slack.chat.postMessage({ channel: "#sales", text: "" }), (e) => e.data.error === "no_text");
const hook = new IncomingWebhook(`${at("slack")}/services/T0/B0/${KEY}`);
assert.equal((await hook.send({ text: `Code: 481516 <${link.replace("&", "&amp;")}|Verify>` })).text, "ok");
