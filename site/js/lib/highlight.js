// A line-by-line highlighter for the few formats that configure a node. It only
// cuts text into pieces: joined again, they are always the line itself.

/** @typedef {{text: string, kind?: string}} Token */
/** @typedef {[kind: string, pattern: RegExp][]} Grammar */

const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/;
const COMMENT = /(?<=^|\s)#.*/;
const LITERAL = /(?<=[\s[,:=])(?:true|false|null|-?\d+(?:\.\d+)?)(?=\s*(?:$|[,\]}#]))/;
const VARIABLE = /\$(?:\w+|\{[^}]*\})/;
const FLAG = /(?<=^|[\s"=])--?[A-Za-z][\w-]*/;

/** @type {Record<string, Grammar>} */
const GRAMMARS = {
  yaml: [
    ["comment", COMMENT],
    ["section", /^---/],
    ["key", /(?<=^ *(?:- +)*)(?:[\w./][\w./-]*|"[^"]*")(?=:(?:\s|$))/],
    ["string", new RegExp(`(?<=[\\s[,{])(?:${QUOTED.source})`)],
    ["literal", LITERAL],
  ],
  toml: [
    ["comment", COMMENT],
    ["section", /(?<=^\s*)\[[^#]*\](?=\s*(?:#|$))/],
    ["key", /(?<=^\s*)[\w.-]+(?=\s*=)/],
    ["string", QUOTED],
    ["literal", LITERAL],
    ["variable", VARIABLE],
    ["flag", FLAG],
  ],
  json: [
    ["key", /"(?:[^"\\]|\\.)*"(?=\s*:)/],
    ["string", QUOTED],
    ["literal", LITERAL],
  ],
  shell: [
    ["comment", COMMENT],
    ["string", QUOTED],
    ["variable", VARIABLE],
    ["key", /(?<=^\s*)\w+(?==)/],
    ["section", /(?<=^\s*|; )(?:if|then|elif|else|fi|for|while|until|do|done|case|esac)(?=[\s;]|$)/],
    ["flag", FLAG],
  ],
  diff: [
    ["section", /^(?:---|\+\+\+) .*/],
    ["comment", /^@@.*/],
    ["added", /^\+.*/],
    ["removed", /^-.*/],
  ],
};

/** @type {Record<string, string>} */
const ALIASES = { yml: "yaml", ini: "toml", systemd: "toml", sh: "shell", bash: "shell", console: "shell" };

// Longer lines are dumps that nobody reads in colour, and patterns are slow on them.
const LONGEST_HIGHLIGHTED_LINE = 600;

/** @type {Map<Grammar, RegExp>} */
const scanners = new Map();

/**
 * Cuts a line into tokens. A language without a grammar gives one plain token.
 * @param {string} line
 * @param {string} language
 * @returns {Token[]}
 */
export function tokenize(line, language) {
  const name = Object.hasOwn(ALIASES, language) ? ALIASES[language] : language;
  if (!Object.hasOwn(GRAMMARS, name) || line.length > LONGEST_HIGHLIGHTED_LINE) return [{ text: line }];
  const grammar = GRAMMARS[name];
  const scanner = scanners.get(grammar) ?? new RegExp(grammar.map(([, part]) => `(${part.source})`).join("|"), "g");
  scanners.set(grammar, scanner);

  /** @type {Token[]} */
  const tokens = [];
  let end = 0;
  for (const match of line.matchAll(scanner)) {
    if (match.index > end) tokens.push({ text: line.slice(end, match.index) });
    tokens.push({ text: match[0], kind: grammar[match.indexOf(match[0], 1) - 1][0] });
    end = match.index + match[0].length;
  }
  if (end < line.length) tokens.push({ text: line.slice(end) });
  return tokens;
}

/**
 * Guesses a file's language from its name, or else from how it starts.
 * @param {string} name
 * @param {string} text
 * @returns {string}
 */
export function languageOf(name, text) {
  const extension = /\.(ya?ml|toml|json|sh|diff)$/.exec(name);
  if (extension) return extension[1];
  const start = text.slice(0, 2000);
  if (start.startsWith("#!")) return "shell";
  if (/^\s*\{/.test(start)) return "json";
  if (/^\s*\[[\w"]|^[\w.]+ = /m.test(start)) return "toml";
  return /^\w+:(?: |$)/m.test(start) ? "yaml" : "shell";
}
