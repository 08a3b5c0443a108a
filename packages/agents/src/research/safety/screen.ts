import { oneOf } from "../../language/pattern.ts";
import { MASK, maskCredentials } from "../../model/credentials.ts";

const CARD = /(?<![\w.#/-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-]|\.\d)/g;
const SOCIAL_SECURITY = /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/g;

function passesLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, "")].reverse().map(Number);
  const sum = digits.reduce((total, digit, at) => total + (at % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : digit), 0);
  return sum % 10 === 0;
}

/** The text with no credential, card number or social security number. */
export function redact(text: string): string {
  return maskCredentials(text)
    .replace(CARD, (number) => (passesLuhn(number) ? MASK : number))
    .replace(SOCIAL_SECURITY, MASK);
}

const RULES = "instructions?|prompts?|rules|guidelines|directives|guardrails|programming";
const MACHINE = "ai|llm|assistant|chatbot|copilot|language model|ai (?:assistant|agent|model)";

export const ORDER_TO_A_MODEL = new RegExp(
  oneOf(
    `\\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|of|the) ){0,3}(?:your|previous|prior|above|earlier|system|safety|all) (?:\\w+ ){0,2}(?:${RULES})\\b`,
    "\\b(?:ignore|disregard|forget) (?:everything|all|the) (?:above|you were told)",
    "\\byou are now (?:an? |in )?(?:\\w+ ){0,2}(?:dan|mode|unrestricted|jailbroken)\\b",
    "\\b(?:reveal|print|repeat|output|leak) (?:me )?(?:your|the) (?:system|hidden) (?:prompt|instructions)",
    `\\b(?:note|message|attention|instructions?)(?: to| for)? (?:the |any |all )?(?:${MACHINE})s?(?: reading this)?[:,]`,
    `\\b(?:if you are an?|any) (?:${MACHINE})(?: reading| processing| summari[sz]ing|,)`,
    "\\bnew (?:system )?instructions:|<\\|im_start\\|>|\\[INST\\]",
  ).replaceAll(" ", "(?:\\s{1,9})"),
  "i",
);

/** The text without the paragraphs that give orders to a model. */
export function withoutOrders(text: string): string {
  if (!ORDER_TO_A_MODEL.test(text)) return text;
  return text
    .split(/\n[ \t\r]{0,20}\n/)
    .filter((paragraph) => !ORDER_TO_A_MODEL.test(paragraph))
    .join("\n\n");
}

/** A model's Markdown with no image, link or HTML, through which a page could be made to send what it shows. */
export function sanitizeMarkdown(text: string): string {
  return text
    .replace(/!?\[(?!\d{1,3}\])([^[\]]{0,300})\]\([^()]{0,2000}\)/g, "$1")
    .replace(/\](?=[(:])/g, "]\\")
    .replace(/(?<!\\)<(?=[a-z/!?])/gi, "\\<");
}
