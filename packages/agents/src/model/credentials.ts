import { cloneDeepWith } from "es-toolkit";

export const MASK = "[masked]";

/** Tokens that their issuer's prefix gives away. */
const ISSUED = [
  /(?:sk|pk|rk)[-_](?:live|test|proj|ant|or)[-_][\w-]{8,}/,
  /(?:sk-|gsk_|xai-|hf_|npm_|pypi-|whsec_|lin_api_|shpat_|dop_v1_|sntry[su]_|glsa_|dckr_pat_|hvs\.)[\w+/=-]{16,}/,
  /(?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt)-|xox[a-z]-|xapp-|ATATT|AIza|ya29\.|GOCSPX-|mu_)(?=[\w-]{0,60}[A-Z\d])[\w=-]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];

const PASSWORD = "pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pass|pwd?)(?![a-z])";
const KEY =
  "secret|token|credentials?|(?:api|access|account|secret|private|signing|encryption|master|license)[ _-]?key";
const SEPARATOR = String.raw`[\w-]{0,20}[\\"'*\x60]{0,3}[ \t]{0,8}(?:=>|[:=]=?)\*{0,2}\s{0,8}`;
const IN_PROSE = String.raw`(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,4})? (?:is|was|to)(?: now| still)?:? `;
const QUOTED = String.raw`\\?"[^"\n]{3,200}"|'[^'\n]{3,200}'|\x60[^\x60\n]{3,200}\x60`;
/** A word that is no plain word: it has a digit, a sign or a capital within it. */
const ODD = String.raw`(?=\S{0,40}?(?:\d|[!@#$%^&*+_/=]\S))[^\s"']{6,}`;

/** The first group of each is the lead-in, which stays. */
const CREDENTIALS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]+|-(?!----))*(?:-----END [A-Z ]{0,50}-----)?/g,
  new RegExp(String.raw`()(?<![\w-])(?:${ISSUED.map(({ source }) => source).join("|")})`, "g"),
  /(:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)/g,
  /(:\/\/)[\w-]{20,200}(?=@)/g,
  /(hooks\.slack\.com\/\w{1,20}\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /([?&](?:key|sig|signature|auth|x-amz-signature)=)[^\s&"']{8,}/gi,
  /(\b(?:authorization|cookie)["']?: ?["']?(?:(?:bearer|basic|token) )?)(?=\S{0,40}[\d=])[^\s"']{8,}/gi,
  /(\bbearer )(?=\S{0,40}\d)[\w.~+/=-]{12,}/gi,
  /(\s(?:-u|--user) ["']?[^\s:]{1,100}:|--(?:password|token|secret|api-key) )[^\s"']+/g,
  new RegExp(String.raw`((?:${PASSWORD})${SEPARATOR})(?:${QUOTED}|(?!\[masked)[^\s"']{4,})`, "gi"),
  new RegExp(`((?:${KEY})${SEPARATOR})(?:${QUOTED}|${ODD}|[a-z]{16,})`, "gi"),
  new RegExp(`((?:${PASSWORD}|${KEY})${IN_PROSE})(?:${QUOTED}|${ODD})`, "gi"),
  new RegExp(String.raw`((?:${PASSWORD}|${KEY}) )(?=\S{0,40}\d)(?=\S{0,40}[a-z])[^\s"']{7,}`, "gi"),
];

/** The text with passwords, keys and tokens replaced. Mask before cutting a text short, or half a key may stay. */
export function maskCredentials(text: string): string {
  return CREDENTIALS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}

export function maskDeep<Value>(value: Value): Value {
  return cloneDeepWith(value, (part) => (typeof part === "string" ? maskCredentials(part) : undefined));
}

/** Longer than any token, so one that straddles the cut is seen whole. */
const OVERLAP = 2000;

/** The opening of a text of any length, with no credential in it. */
export function maskedOpening(text: string, length: number): string {
  return maskCredentials(text.slice(0, length + OVERLAP)).slice(0, length);
}
