import { FlatCompat } from "@eslint/eslintrc";
import eslintPlugin from "eslint-plugin-eslint-plugin";
import * as regexp from "eslint-plugin-regexp";
import config from "./.eslintrc.cjs";

export default [
  // These are ES modules, which eslintrc's loader cannot load.
  { plugins: { "eslint-plugin": eslintPlugin, regexp } },
  ...new FlatCompat({ baseDirectory: import.meta.dirname }).config(config),
];
