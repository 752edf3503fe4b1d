import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import js from "@eslint/js";
import ts from "typescript";
import typescript from "typescript-eslint";

/** Imports run one way, down this list. Folders on one line do not import each other. */
const LAYERS = [
  ["aws", "grid", "testing"],
  ["ssh"],
  ["system"],
  ["commands"],
  ["files", "cloud-init"],
  ["runs"],
  ["steps"],
  ["hosts"],
  ["clients"],
  ["provisioners"],
  ["content"],
  ["shell"],
  ["props"],
  ["terraform"],
];

const providerIndex = {
  regex: "^@cdktf/provider-[a-z]+$",
  message: "Import from /lib/...: the index takes seconds to load.",
};
const expressionSource = {
  regex: "/terraform/expression$",
  importNames: ["hcl", "raw", "quoted"],
  message: "Only terraform/ writes the source of an expression. Use or add a function in terraform/functions.",
};

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const forbidden = [...LAYERS.slice(0, depth + 1).flat(), "kinds"].join("|");
    const patterns = [
      { regex: `^(\\.\\./)+(${forbidden})/|/(index|public)$|^\\.\\./?$`, message: "Import only from a lower layer." },
      providerIndex,
      expressionSource,
    ];
    if (folder !== "aws") {
      patterns.push({ regex: "^@cdktf/provider-aws", message: "Only aws/ may need the AWS provider." });
    }
    return { files: [`lib/${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
  }),
);

/** The kinds that prove the public contract get nothing that a user's own kind does not. */
const onlyPublic = { regex: "^\\.(?!\\./public$)", message: "Import only the public API, from ../public." };

const importsByFile = new Map();

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"));
    importsByFile.set(
      file,
      importedFiles.map(({ fileName }) => resolve(dirname(file), `${fileName}.ts`)).filter(existsSync),
    );
  }
  return importsByFile.get(file);
}

/** Imports of types count too: they tie two files together for a reader as much as any. */
const noCircles = {
  create: (context) => ({
    Program(node) {
      const ways = new Map([[context.filename, []]]);
      for (const [file, way] of ways) {
        const further = [...way, basename(file)];
        if (importsOf(file).includes(context.filename)) {
          return context.report({ node: node.body[0], message: `Imports run in a circle: ${further.join(" -> ")}.` });
        }
        for (const next of importsOf(file)) if (!ways.has(next)) ways.set(next, further);
      }
    },
  }),
};

export default typescript.config(
  { ignores: ["dist", "dist-cdktn", ".tools", "**/cdktf.out"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["lib/**"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/explicit-member-accessibility": "error",
    },
  },
  { rules: { curly: ["error", "multi-line"] } },
  layerRules,
  { files: ["lib/kinds/**"], rules: { "no-restricted-imports": ["error", { patterns: [onlyPublic] }] } },
  {
    files: ["lib/**"],
    plugins: { local: { rules: { "no-circles": noCircles } } },
    rules: { "local/no-circles": "error" },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["**/*.js", "**/*.mjs", "**/*.cjs"],
    languageOptions: {
      globals: {
        __dirname: "readonly",
        console: "readonly",
        module: "readonly",
        process: "readonly",
        require: "readonly",
        URL: "readonly",
      },
    },
  },
);
