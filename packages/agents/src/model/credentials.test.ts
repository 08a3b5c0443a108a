import { expect, test } from "vitest";
import { MASK, maskCredentials, maskedOpening } from "./credentials.ts";

const RANDOM = "q7Xk2Lw9Zr4Tb8Vn3Hs6Jd1Fg5Mc0Pa7Ye2U";

test.each([
  ...["ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "AIza", "mu_", "whsec_"].map(
    (prefix) => [`use ${prefix}${RANDOM} for now`, RANDOM],
  ),
  [`the id is AKIA${"Q7XK2LW9".repeat(2)}`, "Q7XK2LW9"],
  [`eyJ${RANDOM}.${RANDOM}.${RANDOM}`, RANDOM],
  [`-----BEGIN RSA PRIVATE KEY-----\n${RANDOM}\n${RANDOM}`, RANDOM],
  ["redis://:p@ssw0rd@cache-1:6379", "ssw0rd"],
  [`https://${RANDOM}@git.example.com/shop.git`, RANDOM],
  [`https://hooks.slack.com/services/T01/B02/${RANDOM}`, RANDOM],
  [`https://files.example.com/a?sig=${RANDOM}&x=1`, RANDOM],
  [`curl -H "Authorization: Bearer ${RANDOM}"`, RANDOM],
  ["Authorization: Basic dXNlcjpwYXNzd29yZA==", "dXNlcjpw"],
  ["curl -u admin:letmein https://example.com", "letmein"],
  ["DB_PASSWORD=letmein", "letmein"],
  ['{"password": "correct horse battery"}', "horse"],
  ["**Password:** letmein", "letmein"],
  [`AWS_SECRET_ACCESS_KEY = ${RANDOM}`, RANDOM],
  [`x-api-key: ${RANDOM}`, RANDOM],
  ["the password for the staging box is Winter!sComing", "Winter"],
  ["log in as admin with password hunter22", "hunter22"],
])("the credential in %j is masked", (text, secret) => {
  const masked = maskCredentials(text);
  expect(masked).toContain(MASK);
  expect(masked).not.toContain(secret);
  expect(maskCredentials(masked)).toBe(masked);
});

test.each([
  "The password reset mail is not sent, and the token is expired.",
  "Rotate the API key for billing by Friday",
  "Token: expired. See https://example.com:8443/users/@mina",
  "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 for task-runner-configuration-2",
  "Tests pass: 14 of 20, and passed: true",
])("ordinary text such as %j is left alone", (text) => {
  expect(maskCredentials(text)).toBe(text);
});

test("a key that straddles the end of an opening is not half sent", () => {
  expect(maskedOpening(`see ghp_${RANDOM}`, 18)).toBe(`see ${MASK}`);
});
