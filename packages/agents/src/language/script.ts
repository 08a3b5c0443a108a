const DENSE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

/** For measuring a text: a Chinese, Japanese or Korean character says about as much as three Latin letters. */
export function spelledOut(text: string): string {
  return text.replace(DENSE_SCRIPT, "xxx");
}
