import js from "@eslint/js";
import globals from "globals";

const parsesHTML = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment"];

export default [
  { ignores: ["dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...parsesHTML.map((property) => ({ property, message: "Build elements with el(), so that text stays text." }))],
    },
  },
  { files: ["js/**", "not-found/**"], ignores: ["js/workers/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["js/workers/**"],
    languageOptions: { sourceType: "script", globals: { ...globals.worker, Go: "readonly", kgen: "readonly", DEPLOY: "readonly" } },
  },
  // Tests and benchmarks run in Node, and hand functions to the browser.
  { files: ["test/**", "bench/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
