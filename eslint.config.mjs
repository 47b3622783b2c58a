import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const SOURCE = ['{app,components,lib}/**/*.{ts,tsx}'];
const TESTS = ['**/*.test.{ts,tsx}'];

export default defineConfig(
  globalIgnores(['.next*/', 'dist/', 'lib/store/generated*/', 'next-env.d.ts', '.viewkeeper/', 'test-results/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  {
    files: SOURCE,
    ignores: TESTS,
    // The rules that need types are in .oxlintrc.json: there they take a tenth of the time.
    extends: [tseslint.configs.strict],
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'CallExpression[callee.property.name="$transaction"][arguments.0.type=/^(Array|Call)Expression$/]',
          message: 'Prisma keeps the plan of every such list in memory. Use writeTogether.',
        },
      ],
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  { files: ['{app,components}/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
);
