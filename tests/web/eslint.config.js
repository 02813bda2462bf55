// Paths are from the repository's root, where `npm run lint` runs.

import js from "@eslint/js";

/** @param {string} names */
const readonly = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, "readonly"]));
const browser = `document history location matchMedia addEventListener ResizeObserver URLSearchParams localStorage
  innerHeight scrollBy getComputedStyle setTimeout clearTimeout`;
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "write", "writeln"];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error" } },
  {
    files: ["crates/report/src/html/**/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: readonly(`${browser} Node Element HTMLElement`),
    },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "A repository's text must stay text. Use `el`." })),
      ],
    },
  },
  { files: ["tests/web/*.js"], languageOptions: { globals: readonly("document getComputedStyle") } },
];
