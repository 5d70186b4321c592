/** Whether someone is there to answer. Questions go to stderr, so stdout may be redirected. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Keeps a server's escape sequences from reaching a terminal. A pipe gets the text unchanged. */
export function withoutControlCharacters(text: string, stream: NodeJS.WriteStream): string {
  return stream.isTTY ? text.replace(/(?!\n|\t|\r\n)\p{Cc}/gu, "\ufffd") : text;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

/** One word of a command that the user may paste into their shell. */
export function shellQuote(text: string, platform: NodeJS.Platform = process.platform): string {
  if (/^[\p{L}\p{N}_./:=@+-]+$/u.test(text)) return text;
  return platform === "win32"
    ? `"${text.replaceAll('"', '""')}"`
    : `'${text.replaceAll("'", "'\\''")}'`;
}
