/** Reading INI files as `configparser` does by default. */
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyDict, Sequence } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { type ClassValue, NativeObject, type Value } from "../values";
import { readFile } from "./files";
import { kindAt, pathText } from "./paths";
import { allowOnly, documentText, errorClass, libraryError, list, tuple, unmodelled } from "./support";

const DEFAULTS = "DEFAULT";
const noSection = once(() => errorClass("configparser.NoSectionError", "Exception"));
const noOption = once(() => errorClass("configparser.NoOptionError", "Exception"));

type Methods<Self> = Record<string, (self: Self, call: Call) => Value>;
type Sections = Map<string, Map<string, string>>;

function parseInto(runtime: Runtime, sections: Sections, text: string): void {
  let section: Map<string, string> | undefined;
  let last: { name: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/)) {
    const content = line.trim();
    if (/^[#;]/.test(content)) continue;
    const indent = line.search(/\S/);
    const header = /^\[(.+)\]/.exec(content)?.[1];
    const separator = content.search(/[=:]/);
    if (section && last && (content === "" || indent > last.indent)) {
      section.set(last.name, `${section.get(last.name)}\n${content}`);
    } else if (header !== undefined) {
      sections.set(header, (section = sections.get(header) ?? new Map()));
      last = undefined;
    } else if (section && separator > 0) {
      last = { name: content.slice(0, separator).trimEnd().toLowerCase(), indent };
      section.set(last.name, content.slice(separator + 1).trim());
    } else if (content !== "") unmodelled(runtime, "an irregular INI file");
  }
}

class Parser extends NativeObject {
  readonly sections: Sections = new Map([[DEFAULTS, new Map()]]);
  /** Set when something was read that could not be followed. */
  isLost = false;

  get cls(): ClassValue {
    return parserClass();
  }

  read(runtime: Runtime, texts: () => string[]): void {
    this.willChange();
    const wasLost = this.isLost || runtime.conditions.length > 0;
    this.isLost = true;
    for (const text of texts()) parseInto(runtime, this.sections, text);
    this.isLost = wasLost;
  }

  names(runtime: Runtime): string[] {
    if (this.isLost) throw runtime.unknown("what this ConfigParser has read is not known");
    return [...this.sections.keys()];
  }

  options(runtime: Runtime, name: string): Map<string, Value> | undefined {
    if (!this.names(runtime).includes(name)) return undefined;
    const entries = [name, DEFAULTS, name].flatMap((each) => [...(this.sections.get(each) ?? [])]);
    const valueOf = (text: string): Value =>
      text.includes("%") ? runtime.unknown("interpolation in an INI file is not modelled") : text.trimEnd();
    return new Map(entries.map(([option, text]) => [option, valueOf(text)]));
  }
}

class Section extends NativeObject {
  constructor(
    readonly parser: Parser,
    private readonly name: string,
  ) {
    super();
  }

  options({ runtime }: Call): Map<string, Value> {
    return this.parser.options(runtime, this.name) ?? new Map();
  }

  get cls(): ClassValue {
    return sectionClass();
  }
}

const BOOLEANS: Readonly<Record<string, boolean>> = {
  ...{ 1: true, yes: true, true: true, on: true },
  ...{ 0: false, no: false, false: false, off: false },
};

/** `get` and its typed forms. `absent` answers for an option that `find` does not find. */
function getters<Self>(
  find: (self: Self, call: Call) => Value | undefined,
  absent: (self: Self, call: Call) => Value,
): Methods<Self> {
  const getter = (convert: (runtime: Runtime, value: Value) => Value) => (self: Self, call: Call) => {
    const value = find(self, call);
    return value === undefined ? absent(self, call) : convert(call.runtime, value);
  };
  return {
    get: getter((_, value) => value),
    getint: getter((runtime, value) => runtime.call(typeClass("int"), [value])),
    getfloat: getter((runtime, value) => runtime.call(typeClass("float"), [value])),
    getboolean: getter((runtime, value) => {
      const word = runtime.text(value).toLowerCase();
      if (!Object.hasOwn(BOOLEANS, word)) throw pyError("ValueError", `Not a boolean: ${word}`);
      return BOOLEANS[word] ?? false;
    }),
  };
}

/** Methods that change a parser, after which nothing is known of it. */
function changing<Self>(names: string, parserOf: (self: Self) => Parser): Methods<Self> {
  const lose = (self: Self, { runtime }: Call): Value => {
    parserOf(self).read(runtime, () => unmodelled(runtime, "changing a ConfigParser"));
    return null;
  };
  return Object.fromEntries(names.split(" ").map((name) => [name, lose]));
}

const sectionClass = once((): ClassValue => {
  const find = (self: Section, call: Call): Value | undefined =>
    self.options(call).get(call.text(0, "option").toLowerCase());
  return nativeClass("configparser.SectionProxy", Section, {
    methods: {
      ...getters(find, (_, call) => call.optional(1, "fallback") ?? null),
      __getitem__: (self, call) => find(self, call) ?? call.runtime.getItem(new PyDict(), call.arg(0)),
      __contains__: (self, call) => find(self, call) !== undefined,
      __iter__: (self, call) => list(self.options(call).keys()),
      keys: (self, call) => list(self.options(call).keys()),
      items: (self, call) => list(Array.from(self.options(call), (entry) => tuple(...entry))),
      ...changing("update setdefault pop __setitem__ __delitem__", (self: Section) => self.parser),
    },
  });
});

function readFiles(self: Parser, call: Call): Value {
  const { runtime } = call;
  const given = call.arg(0, "filenames");
  let found: string[] = [];
  self.read(runtime, () => {
    const paths = (given instanceof Sequence ? given.items : [given]).map((each) => pathText(runtime, each));
    found = paths.filter((path) => kindAt(runtime, path) === "file");
    // Such a file is usually there in production, though not in the repository.
    if (found.length === 0) throw runtime.unknown(`${paths.join(", ")} is not in the workspace`);
    return found.map((path) => documentText(runtime, readFile(runtime, path, "r")));
  });
  return list(found);
}

const parserClass = once((): ClassValue => {
  const optionsOf = (self: Parser, call: Call): Map<string, Value> | undefined =>
    self.options(call.runtime, call.text(0, "section"));
  const required = (self: Parser, call: Call): Map<string, Value> => {
    const options = optionsOf(self, call);
    if (!options) throw libraryError(noSection(), `No section: '${call.text(0, "section")}'`);
    return options;
  };
  const find = (self: Parser, call: Call): Value | undefined =>
    optionsOf(self, call)?.get(call.text(1, "option").toLowerCase());
  const absent = (self: Parser, call: Call): Value => {
    const fallback = call.kwargs.get("fallback");
    if (fallback !== undefined) return fallback;
    required(self, call);
    throw libraryError(noOption(), `No option '${call.text(1, "option")}'`);
  };
  const readDocument = (self: Parser, call: Call): Value => {
    self.read(call.runtime, () => [documentText(call.runtime, call.arg(0))]);
    return null;
  };
  return nativeClass("configparser.ConfigParser", Parser, {
    construct(call) {
      allowOnly(call, 0, "interpolation");
      return new Parser();
    },
    methods: {
      ...getters(find, absent),
      ...changing(
        "set add_section read_dict remove_option remove_section __setitem__ __setattr__",
        (self: Parser) => self,
      ),
      read: readFiles,
      read_file: readDocument,
      read_string: readDocument,
      sections: (self, call) => list(self.names(call.runtime).slice(1)),
      options: (self, call) => list(required(self, call).keys()),
      has_section: (self, call) => self.names(call.runtime).includes(call.text(0, "section"), 1),
      has_option: (self, call) => find(self, call) !== undefined,
      __contains__: (self, call) => optionsOf(self, call) !== undefined,
      __iter__: (self, call) => list(self.names(call.runtime)),
      __getitem__(self, call) {
        return optionsOf(self, call)
          ? new Section(self, call.text(0))
          : call.runtime.getItem(new PyDict(), call.arg(0));
      },
    },
  });
});

export function configparser(): Members {
  return { ConfigParser: parserClass(), NoSectionError: noSection(), NoOptionError: noOption() };
}
