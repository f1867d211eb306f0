/** Changes to the bundle's text that keep its meaning and make it faster. */
import ts from "typescript";

/**
 * In Node 22, which VS Code brings, each object that `{ ...a, b }` makes gets a hidden class of its own, which slows every later
 * read of it. After an empty spread, V8 builds the object in the ordinary way.
 */
export function withSharedClasses(code) {
  const places = [];
  const visit = (node) => {
    const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : [];
    if (second && ts.isSpreadAssignment(first)) places.push(first.pos);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile("bundle.js", code, ts.ScriptTarget.Latest));
  return [0, ...places].map((from, index) => code.slice(from, places[index])).join("...null,");
}

/** The launcher needs ASCII, and esbuild escapes everything but regular expressions. */
export function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
