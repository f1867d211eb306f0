/** Reading files of the workspace. Nothing is ever written. */
import type { Call } from "../call";
import { PyIterator } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { Bytes, type ClassValue, NativeObject, type Value } from "../values";
import { kindAt, missing, pathArgument } from "./paths";
import { integerOr, list, textOr, toBytes, unmodelled } from "./support";

class OpenFile extends NativeObject {
  private position = 0;

  constructor(
    readonly name: string,
    /** One character a byte, if it is binary. */
    private readonly content: string,
    private readonly isBinary: boolean,
  ) {
    super();
  }

  get cls(): ClassValue {
    return fileClass();
  }

  read(count = -1): Value {
    const rest = this.content.slice(this.position);
    return this.take(count < 0 ? rest.length : [...rest.slice(0, 2 * count)].slice(0, count).join("").length);
  }

  /** Undefined at the end. */
  readLine(): Value | undefined {
    if (this.position >= this.content.length) return undefined;
    return this.take((this.content.indexOf("\n", this.position) + 1 || this.content.length) - this.position);
  }

  private take(length: number): Value {
    this.willChange();
    const text = this.content.slice(this.position, (this.position += length));
    return this.isBinary ? new Bytes(text) : text;
  }
}

const fileClass = once((): ClassValue =>
  nativeClass("io.IOBase", OpenFile, {
    properties: { name: (self) => self.name },
    methods: {
      __enter__: (self) => self,
      __exit__: () => null,
      __iter__: (self) => new PyIterator(() => self.readLine()),
      __next__: (self) => {
        const line = self.readLine();
        if (line === undefined) throw pyError("StopIteration", "");
        return line;
      },
      close: () => null,
      read: (self, call) => self.read(integerOr(call, 0, "size", -1)),
      readline: (self) => self.readLine() ?? self.read(),
      readlines: (self, call) => list(call.runtime.list(self)),
    },
  }),
);

/** The host decodes UTF-8, so a file in any other encoding is known only if it is plain ASCII. */
export function readFile(
  runtime: Runtime,
  path: string,
  mode: string,
  encoding = "utf-8",
  keepsLineEnds = false,
): OpenFile {
  if (/[wax+]/.test(mode)) unmodelled(runtime, "writing a file");
  if ((kindAt(runtime, path) ?? missing(path)) === "directory")
    throw pyError("IsADirectoryError", `[Errno 21] Is a directory: '${path}'`);
  const text = runtime.readText(path);
  if (text === undefined) throw runtime.unknown(`${path} could not be read`);
  if (text.includes("\uFFFD") || (!/^utf[-_]?8/i.test(encoding) && /[^\t-~]/.test(text)))
    throw runtime.unknown(`${path} is not read as UTF-8`);
  if (mode.includes("b")) return new OpenFile(path, toBytes(text).latin1, true);
  return new OpenFile(path, keepsLineEnds ? text : text.replace(/\r\n?/g, "\n"), false);
}

/** The arguments of `open` that follow the path. */
export function openFile(path: string, call: Call): OpenFile {
  const keepsLineEnds = (call.optional(4, "newline") ?? null) !== null;
  return readFile(
    call.runtime,
    path,
    textOr(call, 0, "mode", "r"),
    textOr(call, 2, "encoding", "utf-8"),
    keepsLineEnds,
  );
}

export function fileBuiltins(): Members {
  return { open: (call) => openFile(pathArgument(call, 0, "file"), call.shift()) };
}
