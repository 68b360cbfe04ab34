import js from "@eslint/js";
import react from "eslint-plugin-react";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { files: ["**/*.{mjs,cjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.js", "**/*.jsx", "zoo/widgets/*/reference.mjs"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  { files: ["tests/referees/{panel,html-report}.mjs"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.jsx"], plugins: { react }, rules: { "react/jsx-uses-vars": "error" } },
  {
    // These files are joined into one scope, so only the type checker can tell which names exist.
    files: ["src/widget/page/*.js", "src/harness/{script,tools,xopat}/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
