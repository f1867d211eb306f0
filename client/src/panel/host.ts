/** The panel's line to the extension. */
import { useEffect, useState } from "preact/hooks";
import type { CallName, PanelCalls, ToExtension, ToPanel } from "../messages";

declare function acquireVsCodeApi(): {
  postMessage(message: ToExtension): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const editor = acquireVsCodeApi();
const waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
let lastId = 0;

function listen(listener: (message: ToPanel) => void): () => void {
  const onMessage = (event: MessageEvent<ToPanel>): void => listener(event.data);
  window.addEventListener("message", onMessage);
  return () => window.removeEventListener("message", onMessage);
}

listen((message) => {
  if (message.type !== "answer") return;
  const caller = waiting.get(message.id);
  waiting.delete(message.id);
  if (message.error === undefined) caller?.resolve(message.result as never);
  else caller?.reject(new Error(message.error));
});

export function call<Name extends CallName>(
  name: Name,
  params: PanelCalls[Name]["params"],
): Promise<PanelCalls[Name]["result"]> {
  const id = ++lastId;
  editor.postMessage({ type: "call", id, name, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

export function useMessages(listener: (message: ToPanel) => void): void {
  useEffect(() => {
    const stop = listen(listener);
    editor.postMessage({ type: "ready" });
    return stop;
  }, []);
}

export interface Answer<T> {
  /** The last answer stays while the next is on its way, so the view does not flicker as the user types. */
  readonly result?: T;
  readonly error?: string;
}

/** Asks again whenever `dependencies` change. */
export function useAnswer<Name extends CallName>(
  name: Name,
  params: PanelCalls[Name]["params"],
  dependencies: readonly unknown[],
): Answer<PanelCalls[Name]["result"]> {
  const [answer, setAnswer] = useState<Answer<PanelCalls[Name]["result"]>>({});
  useEffect(() => {
    let wanted = true;
    call(name, params).then(
      (result) => wanted && setAnswer({ result }),
      (error: Error) => wanted && setAnswer({ error: error.message }),
    );
    return () => void (wanted = false);
  }, dependencies);
  return answer;
}

/** State that outlives the view, the panel being hidden, and a reload of the window. */
export function useSaved<T extends object>(name: string, initial: T): [T, (change: Partial<T>) => void] {
  const [value, setValue] = useState<T>(() => ({
    ...initial,
    ...(editor.getState()?.[name] as Partial<T> | undefined),
  }));
  useEffect(() => editor.setState({ ...editor.getState(), [name]: value }), [value]);
  return [value, (change) => setValue((current) => ({ ...current, ...change }))];
}
