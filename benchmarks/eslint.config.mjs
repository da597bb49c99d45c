// The peer's configuration: the recommended Jest and Testing Library rules, and nothing else.
import jest from "eslint-plugin-jest";
import testingLibrary from "eslint-plugin-testing-library";
import typescript from "typescript-eslint";

const files = ["**/*.{spec,test}.{js,jsx,ts,tsx}"];

export default [
  { files, languageOptions: { parser: typescript.parser }, settings: { jest: { version: 29 } } },
  { files, ...jest.configs["flat/recommended"] },
  { files, ...testingLibrary.configs["flat/react"] },
];
