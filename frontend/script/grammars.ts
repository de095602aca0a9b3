import { languages } from "monaco-editor/editor.js";
import * as cpp from "monaco-editor/languages/definitions/cpp/cpp.js";
import * as wgsl from "monaco-editor/languages/definitions/wgsl/wgsl.js";

const VECTOR_TYPE = /(?:u?(?:char|short|int|long)|float|double|half)(?:2|3|4|8|16)\b/;

export const SCRIPT_OPENING = /\/\* HOST SCRIPT/;

/** Colours the comment that holds a host script as the code that it is. */
function withHostScript(grammar: languages.IMonarchLanguage): languages.IMonarchLanguage {
  const root: languages.IMonarchLanguageRule[] = [[SCRIPT_OPENING, "annotation", "@script"], ...(grammar.tokenizer.root ?? [])];
  const script: languages.IMonarchLanguageRule[] = [
    [/\*\//, "annotation", "@pop"],
    [/\/\/(?:(?!\*\/).)*/, "comment"],
    [/"(?:(?!\*\/)[^"])*"/, "string"],
    [/(?:let|const|if|else|switch|for|in|while|loop|do|until|break|continue|return|fn|true|false)\b/, "keyword"],
    [/[A-Za-z_]\w*(?=\()/, "variable.predefined"],
    [/[A-Za-z_]\w*/, "identifier"],
    [/\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?/, "number"],
    [/[{}()[\]]/, "@brackets"],
    [/./, ""],
  ];
  return { ...grammar, tokenizer: { ...grammar.tokenizer, root, script } };
}

/** C++, with a dialect's own qualifiers and built-in names picked out. */
function dialect(qualifiers: RegExp, builtIns: RegExp): languages.IMonarchLanguage {
  const { tokenizer } = cpp.language;
  const root: languages.IMonarchLanguageRule[] = [
    [qualifiers, "annotation"],
    [builtIns, "variable.predefined"],
    [VECTOR_TYPE, "keyword"],
    ...(tokenizer.root ?? []),
  ];
  return { ...cpp.language, tokenizer: { ...tokenizer, root } };
}

const cuda = dialect(
  /__(?:global|device|host|shared|constant|managed|restrict|forceinline|launch_bounds)__\b|<<<|>>>/,
  /(?:threadIdx|blockIdx|blockDim|gridDim|warpSize|dim3|atomic[A-Z]\w*|cuda[A-Z]\w*|__[a-z]\w*)\b/,
);

const opencl = dialect(
  /(?:__)?(?:kernel|global|local|constant|private|restrict)\b/,
  /(?:get_(?:global|local|group|num|work)_\w+|barrier|mem_fence|atomic_\w+|CLK?_\w+|cl[A-Z]\w*)\b/,
);

const ptx: languages.IMonarchLanguage = {
  tokenizer: {
    root: [
      [/\/\/.*$/, "comment"],
      [/"[^"]*"/, "string"],
      [/^\s*\.(?:loc|file)\b.*$/, "comment"],
      [/^[$\w]+:/, "annotation"],
      [/^\s+[a-z][\w.:]*(?=[\s;])/, "keyword"],
      [/\.\w+/, "annotation"],
      [/%(?:n?tid|n?ctaid|laneid)[\w.]*/, "variable.predefined"],
      [/[%$a-zA-Z_][\w$]*/, "identifier"],
      [/\d\w*/, "number"],
    ],
  },
};

export function registerGrammars(): void {
  const grammars: [string, languages.IMonarchLanguage, languages.LanguageConfiguration][] = [
    ["cuda", withHostScript(cuda), cpp.conf],
    ["opencl", withHostScript(opencl), cpp.conf],
    ["wgsl", withHostScript(wgsl.language), wgsl.conf],
    ["ptx", ptx, {}],
  ];
  for (const [id, grammar, configuration] of grammars) {
    languages.register({ id });
    languages.setMonarchTokensProvider(id, grammar);
    languages.setLanguageConfiguration(id, configuration);
  }
}
