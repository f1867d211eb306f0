import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** Each folder of server/src may import from itself and from the folders before it. */
const LAYERS = [
  ["settings", "time", "python"],
  ["dagster", "airflow"],
  ["plan"],
  ["emit", "simulate"],
  ["rules"],
  ["report"],
  ["workspace"],
  ["lsp"],
  ["cli"],
  ["launch"],
];

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const later = [...layer.filter((other) => other !== folder), ...LAYERS.slice(depth + 1).flat()];
    const patterns = [
      ...(later.length > 0
        ? [{ regex: `^(\\.\\./)+(${later.join("|")})/`, message: "Imports point one way: see docs/architecture.md." }]
        : []),
      ...(folder === "lsp" ? [] : [{ regex: "^vscode-languageserver", message: "Only lsp/ knows the protocol." }]),
    ];
    return { files: [`server/src/${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
  }),
);

export default typescript.config(
  { ignores: ["**/dist/", "test-results/"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["server/src/**", "client/src/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "max-lines": ["error", { max: 500 }],
    },
  },
  {
    files: ["client/src/**"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          patterns: [
            { regex: "server/src/", allowTypeImports: true, message: "The client holds no knowledge of the engines." },
          ],
        },
      ],
    },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  layerRules,
);
