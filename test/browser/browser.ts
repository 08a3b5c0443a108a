import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import type { Client } from "@muster/schema/client";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { test as anyTest, expect, onTestFinished } from "vitest";
import { eventually } from "../support/muster.ts";

const wanted = process.env.MUSTER_CHROMIUM
  ? [process.env.MUSTER_CHROMIUM]
  : ["chromium", "chromium-browser", "google-chrome"];
const executablePath = wanted
  .map((name) => spawnSync("sh", ["-c", 'command -v "$1"', "sh", name], { encoding: "utf8" }).stdout.trim())
  .find(Boolean);

if (!executablePath) {
  const advice = "No Chromium is on the PATH. Install it, or set MUSTER_CHROMIUM to a Chrome or Chromium.";
  if (process.env.CI) throw new Error(advice);
  console.warn(`${advice} The browser tests are skipped.`);
}

export const test = anyTest.skipIf(!executablePath);

const PATIENCE = 30_000;
let launched: Promise<Browser> | undefined;

export async function closeBrowser() {
  await (await launched)?.close();
  launched = undefined;
}

/** A tab with no cookie. Its test fails if it throws, breaks its security policy, or asks anything of another host. */
export async function newTab(url: string, options: BrowserContextOptions = {}) {
  launched ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  // With no GPU, one spinner keeps a core busy.
  const defaults = { viewport: { width: 1280, height: 860 }, reducedMotion: "reduce" } as const;
  const context = await (await launched).newContext({ ...defaults, ...options });
  context.setDefaultTimeout(PATIENCE);
  const faults: string[] = [];
  await context.exposeFunction("reportFault", (fault: string) => faults.push(fault));
  await context.addInitScript(
    "addEventListener('securitypolicyviolation', (event) => reportFault(event.violatedDirective + ' ' + event.blockedURI))",
  );
  context.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function show(page: Page, route: string) {
  await page.goto(new URL(`#/${route}`, page.url()).href);
}

/** The page, signed in as the client's member by a one-time link. */
export async function signIn(api: Client, route = "today", options: BrowserContextOptions = {}) {
  const { url } = await api("sign_in_create", {});
  const page = await newTab(url, options);
  await page.goto(url);
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  await show(page, route);
  return page;
}

export function says(locator: Locator, text: string | RegExp) {
  return locator.filter({ hasText: text }).waitFor();
}

export function told(page: Page, text: string | RegExp) {
  return says(page.locator(".toast"), text);
}

export function holds(check: () => Promise<unknown>) {
  return eventually(check, PATIENCE);
}

export function rows(page: Page) {
  return page.getByRole("list", { name: "Tasks" }).getByRole("listitem");
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Picks from the list that a key has opened. */
export async function pick(page: Page, text: string) {
  await page.keyboard.type(text);
  await press(page, "Enter");
}

const axe: { source: string } = createRequire(import.meta.url)("axe-core");

/** What axe rates as serious or critical, once all on screen has been read. */
export async function seriousFaults(page: Page) {
  await page.getByRole("heading", { level: 1, includeHidden: true }).waitFor();
  await holds(async () => expect(await page.locator(".loading").count()).toBe(0));
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
