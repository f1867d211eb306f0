/** PEP 263: a comment on the first line, or on the second if the first holds no code. */
const DECLARATION = /^(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)/;
const HEAD_LENGTH = 1024;
const UTF8 = new TextDecoder();

/** Python's names for encodings that the Encoding Standard calls something else. */
const LABELS: readonly (readonly [RegExp, string])[] = [
  [/^(?:utf-?8|u8)(?:-.*)?$/, "utf-8"],
  [/^(?:iso-)?latin-?(?:1(?:-.*)?)?$|^(?:l1|iso-?8859-1(?:-.*)?)$/, "latin1"],
  [/^latin-?9$/, "iso-8859-15"],
  [/^latin-(\d)$/, "latin$1"],
  [/^(?:cp932|shiftjis)$/, "shift_jis"],
  [/^cp936$/, "gbk"],
  [/^cp949$/, "euc-kr"],
  [/^cp950$/, "big5"],
  [/^cp874$/, "windows-874"],
  [/^euc(jp|kr)$/, "euc-$1"],
  [/^mac-?roman$/, "macintosh"],
];

/** A file's text, without any byte order mark. Throws a RangeError that names an encoding it does not know. */
export function decodePython(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const declared = DECLARATION.exec(buffer.toString("latin1", 0, HEAD_LENGTH))?.[1];
  if (declared === undefined) return UTF8.decode(buffer);
  const name = declared.toLowerCase().replaceAll("_", "-");
  const alias = LABELS.find(([pattern]) => pattern.test(name));
  const label = alias ? name.replace(...alias) : name;
  // To TextDecoder, Latin-1 means Windows-1252.
  if (label === "latin1") return buffer.toString("latin1");
  // Streaming avoids a shortcut in some Node releases that reads Windows-1252 as Latin-1.
  const decoder = new TextDecoder(label);
  return decoder.decode(buffer, { stream: true }) + decoder.decode();
}
