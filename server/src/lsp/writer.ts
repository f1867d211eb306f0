import type { Writable } from "node:stream";
import { AbstractMessageWriter, type Message, type MessageWriter } from "vscode-languageserver/node";

/**
 * Writes each message at once and whole. The library's writer waits a turn and sends the header apart, which wakes the
 * editor twice and takes longer than most edits do.
 */
export class PromptWriter extends AbstractMessageWriter implements MessageWriter {
  constructor(private readonly stream: Writable) {
    super();
    stream.on("error", (error) => this.fireError(error));
    stream.on("close", () => this.fireClose());
  }

  write(message: Message): Promise<void> {
    const body = JSON.stringify(message);
    const framed = `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
    // A failure reaches the connection through the stream's error event.
    return new Promise((resolve) => this.stream.write(framed, () => resolve()));
  }

  end(): void {
    this.stream.end();
  }
}
