import { findCheckout } from "@prompt-cache/analysis";

/** Code hosts resolve paths against the root of the checkout, not the working directory. */
export function getCheckoutRoot(): string {
  return findCheckout(process.cwd()) ?? process.cwd();
}
