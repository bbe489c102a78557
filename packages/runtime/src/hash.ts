/**
 * Sixteen hex digits for the JSON of `value`: two 32-bit multiplicative hashes. Web Crypto is asynchronous, and absent
 * from insecure pages.
 */
export function hashJson(value: unknown): string {
  const text = JSON.stringify(value);
  let high = 0x811c9dc5;
  let low = text.length;
  for (let index = 0; index < text.length; index += 2) {
    const unit = text.charCodeAt(index) | (index + 1 < text.length ? text.charCodeAt(index + 1) << 16 : 0);
    high = Math.imul(high ^ unit, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low ^ unit, 0x85ebca6b);
    low ^= low >>> 13;
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
